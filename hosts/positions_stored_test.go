package hosts_test

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/flowhall/flowhall/hierarchy"
	"github.com/flowhall/flowhall/hosts"
)

// The first release saved these files. Every later one must read them, so they are never remade.
func TestThePositionsOfTheFirstRelease(t *testing.T) {
	canonical := func(ref string) (string, error) {
		id, err := hierarchy.ParseID(ref)
		return id.String(), err
	}
	for name, want := range map[string][]hosts.Position{
		"hall-r": {
			{Object: "flow/6/10.1.0.20/50000/192.0.2.1/443", At: [3]int32{0, 0, 48}},
			{Object: "host/10.1.0.20", At: [3]int32{64, -32, 0}},
			{Object: "host/192.168.1.5@9f3c1a2b", At: [3]int32{-128, 256, 16}},
			{Object: "host/2001:db8::1", At: [3]int32{-5, 0, 7}},
			{Object: "subnet/AS64500", At: [3]int32{1, 2, 3}},
			{Object: "subnet/fd00:1::/64", At: [3]int32{-640, -640, 0}},
		},
		"office": {
			{Object: "subnet/10.1.0.0/24", At: [3]int32{262144, -262144, 24}},
		},
	} {
		folder := hosts.PositionFolder{Path: filepath.Join("testdata", "positions-1", name), Offsets: name == "hall-r", Canonical: canonical}
		if got, problems := folder.Load(); !slices.Equal(got, want) || problems != nil {
			t.Errorf("%s: got %v and %v", name, got, problems)
		}
	}
}
