package detect

import (
	"fmt"
	"net/netip"
	"slices"
	"testing"

	"github.com/flowhall/flowhall/hosts"
	"github.com/flowhall/flowhall/ingest/flow"
)

const megabit = 1e6 / 8 // bytes

// upload sends so many Mbit/s in each second.
func (n *network) upload(from, to string, rates ...int) {
	for second, rate := range rates {
		b, i := n.send(second, second, flow.TCP, netip.AddrPortFrom(ip(from), 40000), netip.AddrPortFrom(ip(to), 22), []uint8{ack})
		for side := range b.Records[i].Sent {
			b.Records[i].Sent[side].Bytes *= uint64(rate) * megabit / 60
		}
	}
}

func lasting(seconds, rate int) []int { return slices.Repeat([]int{rate}, seconds) }

func TestSaturation(t *testing.T) {
	const inside, outside, uplink = "10.1.2.3", "198.18.0.1", "saturation uplink"
	for name, c := range map[string]struct {
		from, to   string
		rates      []int
		want, more string
	}{
		"full":     {inside, outside, slices.Concat(lasting(5, 10), lasting(20, 96), lasting(5, 10)), uplink, "5 24 out network"},
		"inbound":  {outside, inside, lasting(8, 96), uplink, "0 7 in network"},
		"busy":     {inside, outside, lasting(100, 84), "", ""},
		"a burst":  {inside, outside, slices.Concat(lasting(3, 960), lasting(20, 10)), "", ""},
		"wavering": {inside, outside, slices.Concat(lasting(10, 96), lasting(60, 84), lasting(20, 10), lasting(10, 96)), uplink, "0 99 out network"},
		"twice":    {inside, outside, slices.Concat(lasting(10, 96), lasting(60, 10), lasting(10, 96)), uplink + "; " + uplink, "0 9 out network"},
		"local":    {inside, "10.1.3.3", lasting(20, 960), "", ""},
		"a subnet": {inside, "10.5.0.1", lasting(20, 12), "saturation 10.5.0.0/16", "0 19 in subnet/10.5.0.0/16"},
		"a host":   {"10.5.0.9", "10.5.0.1", lasting(20, 960), "saturation 10.5.0.9", "0 19 out host/10.5.0.9"},
	} {
		inViews(t, name, []view{packets}, func(t *testing.T, n *network) {
			n.settings.Uplink = 100e6
			n.entries = []hosts.Entry{{Prefix: netip.MustParsePrefix("10.5.0.0/16"), Speed: 10e6}, {Prefix: netip.MustParsePrefix("10.5.0.9/32"), Speed: 1e9}}
			n.upload(c.from, c.to, c.rates...)
			a := n.expect(t, c.want)
			if got := fmt.Sprintln(a.Start.Unix()-epoch, a.End.Unix()-epoch, a.Evidence.Direction, a.Subject()); c.want != "" && got != c.more+"\n" {
				t.Errorf("got %s", got)
			}
		})
	}
}

func TestAnExportIsSpreadOverItsDuration(t *testing.T) {
	for rate, want := range map[uint64]string{20: "", 96: "saturation uplink"} {
		n := newNetwork(oneWay)
		n.settings.Uplink = 100e6
		for minute := 1; minute <= 5; minute++ {
			b, i := n.send(60*minute, 60*minute-1, flow.TCP, netip.MustParseAddrPort("10.1.2.3:40000"), netip.MustParseAddrPort("198.18.0.1:22"), []uint8{ack})
			b.Records[i].Sent[0].Bytes, b.Exports[i].Start = 60*rate*megabit, b.Exports[i].End-59
		}
		a := n.expect(t, want)
		if got := fmt.Sprintln(a.Start.Unix()-epoch, a.End.Unix()-epoch, a.Summary()); want != "" && got != "0 299 Up to 96 Mbit/s outbound, on a link of 100 Mbit/s.\n" {
			t.Errorf("got %s", got)
		}
	}
}
