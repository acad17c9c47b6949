package maps

import (
	"errors"
	"strings"
	"testing"
)

// An edit replaces the first old in a map. It must cause exactly the faults in
// want, each "TEXT ON ITS LINE => part of its message", with "warning " before a warning's.
type edit struct {
	old, replacement string
	want             []string
}

func change(old, replacement string, want ...string) edit { return edit{old, replacement, want} }

func checkEdits(t *testing.T, text string, edits ...edit) {
	t.Helper()
	for _, e := range edits {
		if !strings.Contains(text, e.old) {
			t.Fatalf("the map has no %q", e.old)
		}
		edited := strings.Replace(text, e.old, e.replacement, 1)
		_, report := examine("my.map", edited)
		var got []string
		for i, fault := range append(report.Errors, report.Warnings...) {
			if got = append(got, strings.Split(edited, "\n")[fault.Line-1]+" => "+fault.Message); i >= len(report.Errors) {
				got[i] = strings.Replace(got[i], "=> ", "=> warning ", 1)
			}
		}
		matches := len(got) == len(e.want)
		for i := 0; matches && i < len(got); i++ {
			line, message, _ := strings.Cut(e.want[i], " => ")
			matches = strings.HasPrefix(got[i], line) && strings.Contains(got[i], message) && strings.Contains(got[i], "; ") &&
				strings.Contains(got[i], "=> warning") == strings.HasPrefix(message, "warning")
		}
		if !matches {
			t.Errorf("%q for %q gave\n\t%s\nwant %q", e.replacement, e.old, strings.Join(got, "\n\t"), e.want)
		}
	}
}

func TestEachMistakeIsNamedOnceWithItsLineAndRemedy(t *testing.T) {
	checkEdits(t, Starter{2, 2, 2, 3}.Text(),
		change(`Ents" "6"`, `Ents" "7"`, `"numStaticEnts" => is 7, but the map has 6 host entities outside reusable rooms; make it 6`),
		change(`LevelRoom" "2"`, `LevelRoom" "3"`, `"numEntsPerMiddleLevelRoom" => is 3, but each such room has 2`),
		change(`ReusableRoom" "2"`, `ReusableRoom" "1"`, `"numEntsPerReusableRoom" => is 1, but each such room has 2`),
		change(`Rooms" "3"`, `Rooms" "4"`, `"numReusableRooms" => is 4, but the map has 3`),
		change(`Rooms" "3"`, `Rooms" "three"`, `"numReusableRooms" => make it a whole number`),
		change(`"roomReuse" "1"`, ``, `"target" "L3DGE" => set "roomReuse" "1"`),
		change(`"roomNo" "3"`, ``, `{ => no "roomNo"; add "roomNo" "3"`),
		change(`"roomNo" "3"`, `"roomNo" "2"`, `"roomNo" "2" => used twice`),
		change(`"roomNo" "3"`, `"roomNo" "9"`, `"roomNo" "9" => "roomNo" 3 is missing`),
		change(`"roomNo" "3"`, `"roomNo" "0"`, `"roomNo" "0" => from 1`),
		change(`"reuseid" "2"`, ``, `{ => add "reuseid" "2"`),
		change(`"reuseid" "2"`, `"reuseid" "1"`, `"reuseid" "1" => make one of them 2`),
		change(`"reuseid" "2"`, `"reuseid" "5"`, `"reuseid" "5" => "reuseid" 2 is missing`),
		change(`"room" "2"`, ``, `{ => add "room" "2"`),
		change(`"room" "2"`, `"room" "1"`, `"room" "1" => stands in reusable room 2`),
		change(`"target" "middle2"`, `"target" "middle9"`, `"target" "middle9" => leads nowhere`),
		change(`"target" "L3DGE"`, `"target" "L3DEG"`, `"target" "L3DEG" => did you mean "L3DGE"?`),
		change(`"target" "middle"`, `"target" "midle"`, `"target" "midle" => did you mean "middle"?`),
		change(`"target" "top"`, `"target" "outside"`, `"target" "outside" => leads nowhere`),
		change(`"targetname" "room2"`, `"targetname" "elsewhere"`, `"room" "2" => reusable room 2 has no entry point`),
		change(`"targetname" "room2"`, `"targetname" "room1"`, `"room" "2" => no entry point`, `"targetname" "room1" => named "room1" too`),
		change(`"targetname" "middle2"`, `"targetname" "elsewhere"`, `"target" "middle2" => leads nowhere`),
		change(`"trigger_teleport"`, `"trigger_hurt"`, `{ => middle room 1 has no exit`),
		change(`"info_player_start"`, `"info_null"`, `{ => the lobby has no spawn point`),
		change(`"origin" "-688 0 24"`, `"origin" "-688 32 24"`, `"origin" "-688 32 24" => move it to "-688 0 24"`),
		change(`"origin" "80 0 24"`, `"origin" "80 0"`, `"origin" "80 0" => three numbers`),
		change(`"roomReuse"`, `"roomResue"`, `"roomResue" => did you mean "roomReuse"?`),
		change(`"numStaticEnts"`, `"numStaticEntities"`, `"numStaticEntities" => did you mean "numStaticEnts"?`),
		change(`"roomNo"`, `"room_no"`, `"room_no" => did you mean "roomNo"?`),
		change(`"roomNo"`, `"roomNum"`, `"roomNum" => did you mean "roomNo"?`),
		change(`"target" "middle1"`, `"tagret" "middle1"`, `"tagret" => did you mean "target"?`),
		change(`"targetname" "room1"`, `"targetnmae" "room1"`, `"targetnmae" => did you mean "targetname"?`),
		change(`"info_host"`, `"info_hots"`, `"classname" "info_hots" => did you mean "info_host"?`),
		change(`"info_host"`, `"l3dge_node"`, `"classname" "l3dge_node" => add "hostClass" "l3dge_node"`),
		change(`"roomNo" "1"`, `"roomNo" "1" "address" "10.0.0.256"`, `"roomNo" => make it an address`),
		change(`"roomNo" "1"`, `"roomNo" "1" "subnet" "10.0.0.0/24"`, `"roomNo" => move it to a host entity of the lobby`),
		change(`"roomReuse" "1"`, `"roomReuse" "1" "sizeMetric" "bitrate"`, `"roomReuse" => make it one of connections`),
		change(`"roomReuse" "1"`, `"roomReuse" "1" "timeOfDay" "25"`, `"roomReuse" => give a time`),
		change(`"roomReuse" "1"`, `"roomReuse" "1" "message" "x" "music" "y" "_color" "1 1 1" "gridsize" "64" "mapversion" "220"`),
		change(`"roomNo" "1"`, `"roomNo" "1" "targetname" "a" "target2" "b" "angle" "90" "model" "c" "spawnflags" "1"`),
		change(`"reuseid" "1"`, `"reuseid" "1" "address" "10.0.0.1"`, `"reuseid" => warning reusable room 1 shows flows`),
		change("// Reusable room 3\n", block(Vector{0, 0, 0}, Vector{8, 8, 8}, "crate"), `{ => warning reusable room 2 differs from reusable room 1 in its brushes`),
		change("// Reusable room 3\n", block(Vector{8, 8, 8}, Vector{0, 0, 0}, "crate"), `{ => warning this brush encloses no volume`),
	)
}

func TestMistakesInTemplates(t *testing.T) {
	hall, _ := read(Default)
	checkEdits(t, hall,
		change(`"level" "host"`, `"level" "hots"`, `"level" "hots" => make it lobby, subnet or host`),
		change(`"level" "host"`, `"level" "subnet"`, `"level" "subnet" => keep one for each level`),
		change(`"columns" "16"`, `"columns" "0"`, `"columns" => from 1 to 64`),
		change(`"columns" "16"`, `"columns" "64"`, `{ => does not fit in the func_room of the lobby`),
		change(`"columns"`, `"colums"`, `"colums" => did you mean "columns"?`),
	)
}

func TestEntitiesInAnyOrderOnlyWarn(t *testing.T) {
	text := Starter{2, 2, 2, 2}.Text()
	lobby, middle := strings.Index(text, "// The lobby: places"), strings.Index(text, "// Middle room 1: places")
	plan := parsed(t, text[:lobby]+text[middle:]+text[lobby:middle])
	if len(plan.Warnings) != 1 || !strings.Contains(plan.Warnings[0], "out of order") || ids(plan.Lobby) != "[9 10]" {
		t.Errorf("the lobby has %s, and the warnings are %q", ids(plan.Lobby), plan.Warnings)
	}
}

func TestFaultsAreBoundedAndNameTheFile(t *testing.T) {
	_, err := Parse("dir/my.map", thing("worldspawn")+thing("info_player_start")+strings.Repeat(thing("info_host", "origin", "0 0 0", "target", "x"), 150))
	faults, ok := errors.AsType[*Faults](err)
	if !ok {
		t.Fatal(err)
	}
	if lines := faults.Lines(); len(lines) != maxFaults+1 || !strings.HasPrefix(lines[0], `dir/my.map:10: the target "x" leads nowhere; `) || !strings.Contains(lines[maxFaults], "50 more") {
		t.Errorf("%d lines: %q … %q", len(lines), lines[0], lines[len(lines)-1])
	}
}

func FuzzParse(f *testing.F) {
	hall, _ := read(Default)
	f.Add(hall)
	f.Add(script{512, [3]int{1, 1, 1}, true, func([]Box) string { return "" }}.text())
	f.Add(thing("worldspawn", "hostClass", "l3dge_host") + thing("info_player_start") + cell(1, "a", "parent", nil) + thing("info_host", "target", "a"))
	f.Fuzz(func(t *testing.T, text string) {
		if plan, err := Parse("fuzz", text); err == nil {
			checkPromises(t, plan)
		}
	})
}
