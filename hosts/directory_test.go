package hosts

import (
	"net/netip"
	"testing"

	"github.com/flowhall/flowhall/ingest/flow"
)

func TestSubnetOf(t *testing.T) {
	directory := NewDirectory([]Entry{
		{Prefix: netip.MustParsePrefix("10.8.0.0/16"), Name: "Campus"},
		{Prefix: netip.MustParsePrefix("10.8.0.77/26"), Name: "Lab"},
		{Prefix: netip.MustParsePrefix("10.8.0.70/32"), Name: "scope"},
		{Prefix: netip.MustParsePrefix("203.0.113.0/24"), Name: "Public"},
	})
	for _, c := range []struct {
		addr, prefix, name string
		scope              Scope
	}{
		{"10.8.0.70", "10.8.0.64/26", "Lab", Local},
		{"10.8.9.1", "10.8.0.0/16", "Campus", Local},
		{"203.0.113.9", "203.0.113.0/24", "Public", Local},
		{"192.168.1.9", "192.168.1.0/24", "", Local},
		{"100.64.3.1", "100.64.3.0/24", "", Local},
		{"fd00:1:2:3::4", "fd00:1:2:3::/64", "", Local},
		{"fe80::1", "fe80::/10", "IPv6 link-local", Local},
		{"198.51.100.7", "198.51.0.0/16", "", Outside},
		{"2001:db8:1::1", "2001:db8::/32", "", Outside},
		{"0.0.0.9", "0.0.0.0/16", "", Outside},
		{"::ffff:10.0.0.1", "::/32", "", Outside},
		{"239.255.255.250", "224.0.0.0/4", "Multicast", Group},
		{"255.255.255.255", "255.255.255.255/32", "Broadcast", Group},
		{"0.0.0.0", "0.0.0.0/32", "No address yet", Group},
	} {
		want := Subnet{Prefix: netip.MustParsePrefix(c.prefix), Scope: c.scope}
		if got := directory.SubnetOf(netip.MustParseAddr(c.addr)); got != want || directory.SubnetName(got.Prefix) != c.name {
			t.Errorf("%s is in %v %q, want %v %q", c.addr, got, directory.SubnetName(got.Prefix), want, c.name)
		}
		if got, ok := directory.Subnet(want.Prefix); !ok || got != want {
			t.Errorf("%s is %v, %v", c.prefix, got, ok)
		}
	}
	if got := directory.HostName(netip.MustParseAddr("10.8.0.70")); got != "scope" {
		t.Errorf("host name %q", got)
	}
	if got, ok := directory.Subnet(netip.MustParsePrefix("192.168.0.0/16")); ok {
		t.Errorf("no address is counted in %v", got)
	}
}

func TestScopeOfAgreesWithSubnetOf(t *testing.T) {
	declared := NewDirectory([]Entry{{Prefix: netip.MustParsePrefix("203.0.0.0/16")}, {Prefix: netip.MustParsePrefix("2001:db8::/32")}})
	for _, directory := range []*Directory{nil, declared} {
		for i := range 1 << 16 {
			high, low := byte(i>>8), byte(i)
			v4 := netip.AddrFrom4([4]byte{high, low, low, low})
			for _, addr := range []netip.Addr{v4, netip.AddrFrom16(v4.As16()), netip.AddrFrom16([16]byte{high, low, 0x0d, 0xb8})} {
				if got, want := directory.ScopeOf(addr), directory.SubnetOf(addr).Scope; got != want {
					t.Fatalf("%s: got %d, want %d", addr, got, want)
				}
			}
		}
	}
}

func TestANilDirectoryDeclaresNothing(t *testing.T) {
	var d *Directory
	addr, learned := netip.MustParseAddr("10.0.0.1"), NewLearned()
	learned.AddName(0, flow.Name{Addr: addr, Text: "printer", Origin: flow.FromDNS}, 0)
	if d.Mentions(1) || d.HostName(addr) != "" || d.With(learned).HostName(addr) != "printer" {
		t.Error("it names a site or a host, or does not fall back on what is learned")
	}
}
