package rooms

import (
	"math/rand/v2"
	"net/netip"
	"testing"

	"github.com/flowhall/flowhall/hierarchy"
	"github.com/flowhall/flowhall/hosts"
	"github.com/flowhall/flowhall/maps"
)

func gridOf(columns, rows int) *maps.Floor {
	floor := &maps.Floor{Grid: &maps.Grid{First: maps.Vector{-750, 750}, Columns: columns, Rows: rows, Spacing: 100}, Others: maps.Vector{850, 0}}
	for i := range min(columns*rows, MaxObjects) {
		floor.Places = append(floor.Places, maps.Place{Position: floor.Grid.Place(float64(i%columns), float64(i/columns))})
	}
	return floor
}

var grid = gridOf(16, 16)

func subnet(prefix string) hierarchy.ID { return hierarchy.SubnetID(0, netip.MustParsePrefix(prefix)) }

func TestTheLastOctetFixesThePlace(t *testing.T) {
	layout := NewLayout(grid, Virtual{Subject: subnet("10.0.0.0/24")})
	layout.Arrange([]hierarchy.Reading{{ID: host(255)}, {ID: host(0)}, {ID: host(18)}}, true)
	for id, want := range map[hierarchy.ID]maps.Vector{
		host(0): {-750, 750}, host(18): {-550, 650}, host(255): {750, -750}, OthersID: {850, 0},
	} {
		if spot, _ := layout.Spot(id); spot.Position != want {
			t.Errorf("%v stands at %v, want %v", id, spot.Position, want)
		}
	}
}

func TestLocalObjectsTakeTheFirstPlacesOfAGrid(t *testing.T) {
	var members []hierarchy.Reading
	for i := range 20 {
		members = append(members, hierarchy.Reading{ID: host(i)})
	}
	members[19].Scope = hosts.Local
	layout := NewLayout(grid, Virtual{})
	layout.Arrange(members, false)
	if spot, _ := layout.Spot(host(19)); spot.Position != grid.Places[0].Position {
		t.Errorf("the local object stands at %v", spot.Position)
	}
}

func TestObjectsKeepTheirSpotsAndShareNone(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 0))
	for _, grid := range []*maps.Floor{grid, gridOf(2, 3), {Places: grid.Places[:6], Others: grid.Others}} {
		layout, size := NewLayout(grid, Virtual{Subject: subnet("10.0.0.0/16")}), len(grid.Places)
		before := map[hierarchy.ID]Spot{}
		for range 100 {
			var members []hierarchy.Reading
			for _, i := range rng.Perm(size + size/2)[:min(size, rng.IntN(2*size))] {
				members = append(members, hierarchy.Reading{ID: host(i)})
			}
			others := rng.IntN(2) == 0
			layout.Arrange(members, others)
			if others {
				members = append(members, hierarchy.Reading{ID: OthersID})
			}
			after, taken := map[hierarchy.ID]Spot{}, map[any]bool{}
			for _, member := range members {
				spot, shown := layout.Spot(member.ID)
				if old, stayed := before[member.ID]; !shown || stayed && old != spot && member.ID != OthersID || taken[spot.Number] || taken[spot.Position] ||
					(spot.Number == MaxObjects) != (member.ID == OthersID) {
					t.Fatalf("%v has %+v, and had %+v", member.ID, spot, old)
				}
				after[member.ID], taken[spot.Number], taken[spot.Position] = spot, true, true
			}
			before = after
		}
	}
}
