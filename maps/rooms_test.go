package maps

import (
	"fmt"
	"net/netip"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func TestHall(t *testing.T) {
	plan, err := Load(Default)
	if err != nil || len(plan.Warnings) > 0 || !plan.Reuse || len(plan.Reusable) > 0 {
		t.Fatal(plan, err)
	}
	checkPromises(t, plan)
	for name, f := range map[string]*Floor{"lobby": plan.Lobby, "subnet": plan.Subnet, "host": plan.Host} {
		if gates := min(1, strings.Index("lobby subnet host", name)); f.Name != name || len(f.Solids) != map[string]int{"lobby": 9, "subnet": 16, "host": 12}[name] || len(f.Lights) != 1 || len(f.Exits) != gates {
			t.Errorf("%s is %s, with %d brushes, %d lights and exits %v", name, f.Name, len(f.Solids), len(f.Lights), f.Exits)
		}
		if f.Spawn != (Spawn{Vector{0, -1152, 0}, 90}) || f.Grid.Place(15, 15) != (Vector{960, -960, 0}) || f.Places[0].Position != (Vector{-64, 64, 0}) {
			t.Errorf("%s has spawn %v, grid %v and first place %v", name, f.Spawn, f.Grid, f.Places[0])
		}
	}
}

func TestHierarchyDemo(t *testing.T) {
	report, err := Check("hierarchy-demo")
	if err != nil || report.HostEntities != 66 || report.ReusableRooms != 4 || report.VirtualRooms != 36 || len(report.Errors)+len(report.Warnings) > 0 {
		t.Fatal(report, err)
	}
	plan, _ := Load("hierarchy-demo")
	checkPromises(t, plan)
	for i, place := range plan.Lobby.Places {
		if f := place.Room; place.hostID != i+1 || f.Name != fmt.Sprint("middle", i+1) || f.Places[0].hostID != 7+6*i || len(f.Places) != 6 || len(f.Exits) != 1 || len(f.Solids) != 13 {
			t.Errorf("place %d leads to %s, with places %s, %d exits and %d solids", place.hostID, f.Name, ids(f), len(f.Exits), len(f.Solids))
		}
	}
	for _, f := range plan.Reusable {
		if first := plan.Reusable[0]; !reflect.DeepEqual(f.Meshes, first.Meshes) || f.Places[5].Position != first.Places[5].Position || f.Others != first.Others {
			t.Errorf("%s differs from %s", f.Name, first.Name)
		}
	}
}

// A script lays a lobby, three middle rooms and two reusable rooms in a row, as section V of the paper asks.
type script struct {
	pitch   float64
	sizes   [3]int // of the middle rooms
	counted bool   // worldspawn declares the counts
	brushes func(rooms []Box) string
}

func (s script) text() string {
	var rooms []Box
	var hosts, rest string
	roomNo := 0
	for n, places := range slices.Concat([]int{3}, s.sizes[:], []int{2, 2}) {
		corner := Vector{float64(n) * s.pitch, 0, 0}
		rooms = append(rooms, Box{corner, corner.plus(Vector{504, 504, 256})})
		for i := range places {
			keys := []any{"Target", fmt.Sprint("Middle", i+1)}
			if n > 3 {
				keys = []any{"room", n - 3, "reuseid", places - i}
			} else if n > 0 {
				roomNo++
				keys = []any{"target", "L3DGE", "ROOMNO", roomNo}
			}
			hosts += thing("info_host", append(keys, "origin", corner.plus(Vector{64 + 120*float64(i), 256, 32}))...)
		}
		name := []string{"Upstairs", "middle1", "middle2", "middle3", "room1", "room2"}[n]
		rest += thing("misc_teleport_dest", "targetname", name, "origin", corner.plus(Vector{64, 64, 32})) + thing("light", "origin", corner.plus(Vector{200, 200, 200}))
		if exit := corner.plus(Vector{440, 440, 0}); n > 3 {
			rest += thing("trigger_teleport", "target", "middle", block(exit, exit.plus(Vector{32, 32, 64}), "common/trigger"))
		} else if n > 0 {
			rest += thing("trigger_teleport", "target", "upstairs", "origin", exit.up(24))
		}
	}
	keys := []any{"roomReuse", 1}
	if s.counted {
		keys = append(keys, "numStaticEnts", 3+roomNo, "numEntsPerMiddleLevelRoom", s.sizes[0], "numEntsPerReusableRoom", 2, "numReusableRooms", 2)
	}
	return thing("worldspawn", append(keys, s.brushes(rooms))...) + hosts + rest + thing("info_player_deathmatch", "origin", "128 64 32")
}

func eachRoom(draw func(Box) string) func([]Box) string {
	return func(rooms []Box) (text string) {
		for _, room := range rooms {
			text += draw(room)
		}
		return text
	}
}

func slab(b Box) string { return block(b.Min.up(-8), Vector{b.Max[0], b.Max[1], 0}, "floor") }

func partitions(rooms []Box) string {
	return hollow(rooms[0].union(rooms[5])) + eachRoom(func(b Box) string {
		return block(Vector{b.Max[0], 0, 0}, b.Max.plus(Vector{8, 0, 0}), "wall")
	})(rooms[:5])
}

func TestRoomsAreFoundHoweverTheyAreDrawn(t *testing.T) {
	even, uneven := [3]int{4, 4, 4}, [3]int{4, 1, 3}
	none := func([]Box) string { return "" }
	boxes := eachRoom(hollow)
	oneBox := func(rooms []Box) string { return hollow(rooms[0].union(rooms[5])) }
	oneSlab := func(rooms []Box) string { return slab(rooms[0].union(rooms[5])) }
	pens := func(rooms []Box) string {
		return oneSlab(rooms) + eachRoom(func(b Box) string {
			sides := strings.SplitAfter(hollow(b), "}\n")
			return strings.Join(sides[:4], "")
		})(rooms)
	}
	for name, s := range map[string]script{
		"no brushes":                {4096, uneven, false, none},
		"no brushes, close":         {512, even, true, none},
		"no brushes, close, no key": {512, even, false, none},
		"a slab each":               {1024, uneven, false, eachRoom(slab)},
		"one slab":                  {2048, uneven, false, oneSlab},
		"one box":                   {2048, even, true, oneBox},
		"one box, close":            {512, even, true, oneBox},
		"a box each":                {600, uneven, false, boxes},
		"boxes that share walls":    {512, uneven, false, boxes},
		"partitions":                {512, uneven, false, partitions},
		"pens on one slab":          {640, uneven, false, pens},
	} {
		t.Run(name, func(t *testing.T) {
			plan := parsed(t, s.text())
			if len(plan.Warnings) > 0 || len(plan.Floors) != 6 || len(plan.Reusable) != 2 {
				t.Fatalf("%d floors, and warnings %q", len(plan.Floors), plan.Warnings)
			}
			id := 4
			for i, place := range plan.Lobby.Places {
				if f := place.Room; len(f.Places) != s.sizes[i] || f.Places[0].hostID != id {
					t.Errorf("%s has places %s", f.Name, ids(f))
				}
				id += s.sizes[i]
			}
			if got := ids(plan.Reusable[0]); got != fmt.Sprint([]int{id + 1, id}) {
				t.Errorf("room1 has places %s, not in the order of reuseid", got)
			}
			for n, f := range plan.Floors {
				if len(f.Exits) != min(n, 1) || len(f.Lights) == 0 || f.size()[0] > 1600 || !solidAt(f, f.Spawn.Position.plus(f.Origin).up(-1)) {
					t.Errorf("%s is %v, with %d exits, %d lights and spawn %v", f.Name, f.Box, len(f.Exits), len(f.Lights), f.Spawn)
				}
				if n > 0 && int((f.Exits[0].centre()[0]+f.Origin[0])/s.pitch) != n {
					t.Errorf("%s has another room's exit", f.Name)
				}
			}
		})
	}
}

func TestAClosedRoomKeepsOnlyItsOwnWallsAndLights(t *testing.T) {
	f := parsed(t, script{512, [3]int{4, 4, 4}, true, partitions}.text()).Floor("middle2")
	if got := f.minus(f.Origin.times(-1)); len(f.Solids) != 6 || len(f.Lights) != 1 || got != (Box{Vector{992, -8, -8}, Vector{1560, 512, 264}}) {
		t.Errorf("%d solids and %d lights in %v", len(f.Solids), len(f.Lights), got)
	}
}

// cell returns the brushes and entities of a closed room.
func cell(n float64, name, exit string, hosts ...[]any) string {
	corner := Vector{0, 0, 300 * n}
	text := thing("func_group", hollow(Box{corner, corner.plus(Vector{512, 512, 256})})) +
		thing("misc_teleporter_dest", "targetname", name, "origin", corner.plus(Vector{64, 64, 24}))
	if exit != "" {
		text += thing("trigger_teleport", "target", exit, "origin", corner.plus(Vector{64, 448, 24}))
	}
	for i, keys := range hosts {
		text += thing("l3dge_host", append(keys, "origin", corner.plus(Vector{128 + 128*float64(i), 256, 24}))...)
	}
	return text
}

func TestStaticRoomsWithPins(t *testing.T) {
	plan := parsed(t, thing("worldspawn", "roomReuse", 0, "hostClass", "L3DGE_Host")+thing("info_player_start", "origin", "64 64 24")+
		cell(2, "web.1", "Office", nil, nil)+
		cell(1, "office", "home", []any{"address", "10.1.0.5", "target", "web.1"}, nil)+
		cell(0, "home", "", []any{"target", "office"}, []any{"subnet", "10.2.0.9/24"}))
	office := plan.Lobby.Places[0].Room
	if len(plan.Warnings) > 0 || plan.Reuse || office == nil || plan.Subnet != office || plan.Host != office.Places[0].Room || plan.Host.Name != "web_1" || ids(plan.Host) != "[1 2]" {
		t.Fatalf("warnings %q, office %v", plan.Warnings, office)
	}
	pins := []netip.Prefix{plan.Lobby.Places[0].Pin, plan.Lobby.Places[1].Pin, office.Places[0].Pin, office.Places[1].Pin}
	if got := fmt.Sprint(pins); got != "[10.1.0.5/32 10.2.0.0/24 10.1.0.5/32 invalid Prefix]" {
		t.Errorf("pins %s", got)
	}
}

func TestDrawnPlacesMixWithGridsAndTemplates(t *testing.T) {
	hall, _ := read(Default)
	plan := parsed(t, hall+thing("info_host", "origin", "1200 0 24", "subnet", "10.0.0.0/8"))
	if f := plan.Lobby; len(f.Places) != MaxPlaces || f.Places[0].hostID != 1 || !f.Places[0].Pin.IsValid() || f.Grid != nil || plan.Subnet.Grid == nil {
		t.Errorf("the lobby has %d places, the first %v", len(f.Places), f.Places[0])
	}
	plan = parsed(t, thing("worldspawn", "hostClass", "l3dge_host")+thing("info_player_start", "origin", "64 64 24")+
		cell(0, "home", "", []any{"target", "middle1"})+cell(1, "middle1", "home")+thing("info_grid", "origin", "256 256 300", "columns", 3, "rows", 2))
	if f := plan.Lobby.Places[0].Room; len(f.Places) != 6 || f.Grid == nil || len(plan.Warnings) > 0 {
		t.Errorf("middle1 has %d places; warnings %q", len(f.Places), plan.Warnings)
	}
}

func TestWorldspawnSetsWeatherAndChannels(t *testing.T) {
	plan := parsed(t, thing("worldspawn", "fogDistance", 2000, "fogcolor", "0 51 255", "timeOfDay", "18:30", "fog", "0.1 1 1 1", "_bounce", 8,
		"sizeMetric", "Bytes", "colorMetric", "cpu", "colourMax", 100, "spinMetric", "bit_rate", "spinMin", 1000, "spinMax", "1e9"))
	if want := (Show{Size: Channel{"bytes", 0, 0}, Colour: Channel{"cpu", 0, 100}, Spin: Channel{"bit_rate", 1000, 1e9}}); plan.Show != want {
		t.Errorf("show %v", plan.Show)
	}
	if want := (Weather{&Fog{&Vector{0, 0.2, 1}, 2000}, new(18.5)}); !reflect.DeepEqual(plan.Lobby.Weather, want) {
		t.Errorf("weather %v", plan.Lobby.Weather)
	}
}

func TestStartersHaveNoWarnings(t *testing.T) {
	for _, s := range []Starter{{1, 1, 1, 1}, {13, 2, 3, 17}, {2, 256, 7, 2}} {
		plan := parsed(t, s.Text())
		if got := (Starter{len(plan.Lobby.Places), len(plan.Subnet.Places), len(plan.Host.Places), len(plan.Reusable)}); got != s || len(plan.Warnings) > 0 {
			t.Errorf("%v gave %v, with warnings %q", s, got, plan.Warnings)
		}
	}
}
