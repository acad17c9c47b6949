package maps

import (
	"fmt"
	"testing"
)

// An openRoom has its arrival point at its corner, and a row of places to the east.
type openRoom struct {
	name         string
	corner, exit Vector // the exit is measured from the corner
	places       int
}

// openMap draws rooms without walls as the paper asks, with the exits in reverse order.
func openMap(brushes string, rooms ...openRoom) string {
	text, exits, roomNo := thing("worldspawn", "roomReuse", 1, brushes), "", 0
	for _, r := range rooms {
		text += thing("misc_teleporter_dest", "targetname", r.name, "origin", r.corner.up(24))
		for i := range r.places {
			keys := []any{"target", fmt.Sprint("middle", i+1)}
			if number := numbered(r.name, reusablePrefix); number > 0 {
				keys = []any{"room", number, "reuseid", i + 1}
			} else if r.name != "top" {
				roomNo++
				keys = []any{"target", "L3DGE", "roomNo", roomNo}
			}
			text += thing("info_host", append(keys, "origin", r.corner.plus(Vector{96 * float64(i), 96, 24}))...)
		}
		if r.name == "top" {
			text += thing("info_player_start", "origin", r.corner.up(24))
		} else if target := "top"; r.exit != (Vector{}) {
			if numbered(r.name, reusablePrefix) > 0 {
				target = "middle"
			}
			exits = thing("trigger_teleport", "target", target, "origin", r.corner.plus(r.exit).up(24)) + exits
		}
	}
	return text + exits
}

func TestOpenRoomsKeepTheirOwnExitsAndPlaces(t *testing.T) {
	east, north := Vector{400, 0, 0}, Vector{0, 400, 0}
	sky, platform := hollow(Box{Vector{-512, -512, 0}, Vector{4096, 512, 1024}}), func(x float64) string {
		return block(Vector{x - 64, -64, 496}, Vector{x + 512, 256, 512}, "floor")
	}
	for name, c := range map[string]struct {
		brushes string
		rooms   []openRoom
	}{
		"one middle room": {"", []openRoom{{"top", Vector{}, east, 1}, {"middle1", Vector{512}, east, 2}, {"room1", Vector{1024}, east, 2}}},
		"exits nearer to the next room": {"", []openRoom{
			{"top", Vector{}, east, 2}, {"middle1", Vector{512}, east, 2}, {"middle2", Vector{1024}, east, 2},
			{"room1", Vector{1536}, east, 2}, {"room2", Vector{2048}, east, 2},
		}},
		"exits nearer to the next level": {"", []openRoom{
			{"top", Vector{}, north, 2}, {"middle1", Vector{0, 512}, north, 2}, {"middle2", Vector{1024, 512}, north, 2},
			{"room1", Vector{0, 1024}, north, 2}, {"room2", Vector{1024, 1024}, north, 2},
		}},
		"platforms above the lobby": {sky + platform(1024) + platform(2048), []openRoom{
			{"top", Vector{}, east, 1}, {"middle1", Vector{1024, 0, 512}, east, 2}, {"room1", Vector{2048, 0, 512}, east, 2},
		}},
	} {
		t.Run(name, func(t *testing.T) { checkOpenRooms(t, c.brushes, c.rooms...) })
	}
}

func checkOpenRooms(t *testing.T, brushes string, rooms ...openRoom) {
	t.Helper()
	plan := parsed(t, openMap(brushes, rooms...))
	for _, r := range rooms[1:] {
		f := plan.Floor(r.name)
		if len(f.Places) != r.places || len(f.Exits) != 1 || f.Exits[0].centre().plus(f.Origin).distance(r.corner.plus(r.exit)) > 64 {
			t.Errorf("%s is at %v, with places %s and exits %v", r.name, f.Origin, ids(f), f.Exits)
		}
	}
}

func TestASecondExitOfOneOpenRoomIsNotTakenForAnothers(t *testing.T) {
	checkEdits(t, openMap("", openRoom{"top", Vector{}, Vector{}, 2}, openRoom{"middle1", Vector{2048}, Vector{128}, 1},
		openRoom{"middle2", Vector{4096}, Vector{128}, 1}, openRoom{"room1", Vector{6144}, Vector{128}, 1}),
		change(`"4224 0 24"`, `"2304 0 24"`, `{ => middle room 2 has no exit`))
}

func TestALongRowOfPlacesStaysInItsOpenRoom(t *testing.T) {
	exit := Vector{0, -128, 0}
	checkOpenRooms(t, "", openRoom{"top", Vector{}, exit, 2}, openRoom{"middle1", Vector{1024}, exit, 9},
		openRoom{"middle2", Vector{2048}, exit, 3}, openRoom{"room1", Vector{3072}, exit, 2})
}

func TestTheOnlyMiddleRoomLosesItsNameWithoutACascade(t *testing.T) {
	var walls string
	for _, x := range []float64{0, 2048, 2560} {
		walls += hollow(Box{Vector{x - 64, -256, 0}, Vector{x + 256, 256, 256}})
	}
	exit := Vector{0, -128, 0}
	checkEdits(t, openMap(walls, openRoom{"top", Vector{}, exit, 1}, openRoom{"middle1", Vector{2048}, exit, 2}, openRoom{"room1", Vector{2560}, exit, 2}),
		change(`"targetname" "middle1"`, ``, `"target" "middle1" => leads nowhere`))
}
