package rooms

import (
	"net/netip"
	"slices"
	"testing"

	"github.com/flowhall/flowhall/hierarchy"
	"github.com/flowhall/flowhall/ingest/flow"
	floors "github.com/flowhall/flowhall/maps"
)

func TestAPinHoldsAtItsSite(t *testing.T) {
	own, theirs := netip.MustParsePrefix("192.168.1.5/32"), netip.MustParsePrefix("192.168.1.6/32")
	floor := &floors.Floor{Places: []floors.Place{{Pin: own}, {Pin: theirs, PinSite: "annex"}}}
	subnet := func(site flow.Site) hierarchy.ID {
		return hierarchy.SubnetID(site, netip.MustParsePrefix("192.168.1.0/24"))
	}
	annex := flow.SiteOf("annex")
	for room, want := range map[hierarchy.ID][]hierarchy.ID{
		{}: {subnet(0), subnet(annex)}, subnet(flow.SiteOf("lab")): nil,
		subnet(0): {hierarchy.HostID(0, own.Addr())}, subnet(annex): {hierarchy.HostID(annex, theirs.Addr())},
	} {
		if got := NewLayout(floor, Virtual{Subject: room}).Pin(nil); !slices.Equal(got, want) {
			t.Errorf("%v pins %v, want %v", room, got, want)
		}
	}
}
