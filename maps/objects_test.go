package maps

import (
	"encoding/json"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/flowhall/flowhall/maps/objects"
)

func TestADoorIsNoPartOfItsRoomAndWiringIsNotShown(t *testing.T) {
	plan, _ := Load(Default)
	f := plan.Subnet
	byID := func(id string) int { return slices.IndexFunc(f.Objects, func(o Object) bool { return o.ID == id }) }
	door, doorway := f.Objects[byID("alcove-door")], Vector{-408, -1184, 30}
	if solidAt(f, doorway) || !solidAt(&Floor{Solids: door.Solids}, doorway) || len(door.Meshes) != 1 || door.Position != (Vector{-408, -1184, 0}) {
		t.Errorf("the door is %+v", door)
	}
	if volume := f.Objects[byID("checkpoint")].Volume; *volume != (Box{Vector{-592, -1216, 0}, Vector{-528, -1152, 56}}) {
		t.Errorf("the trigger's volume is %v", volume)
	}
	text, _ := json.Marshal(f.Objects)
	if byID("mute") >= 0 || byID("beacon") > byID("beacon-vanes") || !strings.Contains(string(text), `"properties":{"keys":["on-call"]}`) || strings.Contains(string(text), `"idle":true`) {
		t.Errorf("clients get %s", text)
	}
}

func TestMistakesInObjects(t *testing.T) {
	plan, _ := Load(Default)
	const lobby = "// The lobby's objects\n"
	add := func(things string, want ...string) edit { return change(lobby, lobby+things, want...) }
	at := func(class string, pairs ...any) string {
		return thing(class, append([]any{"origin", "0 0 24"}, pairs...)...)
	}
	idle := func(class string) string {
		return `"classname" "` + class + `" => warning this ` + class + " is wired to nothing"
	}
	checkEdits(t, plan.Text,
		change(`"mute alcove-door"`, `"mute alcove-door cellar"`, `"target" => "cellar" names nothing in the subnet template`),
		change(`"mute alcove-door"`, `"mute alcove-door desk"`, `"target" => is an obj_destination, which takes no signal`),
		change(`"mute alcove-door"`, `"MUTE"`, idle("obj_door")),
		change(`"lock" "maintenance-lock"`, `"lock" "padlock"`, `"lock" => or name maintenance-lock`, idle("obj_lock")),
		change(`"keys" "on-call"`, `"keys" "on-call oncall"`, `"keys" => the key "oncall" is in no box`),
		change(`"keys" "on-call"`, `"keys" "admin"`, idle("obj_keybox")),
		change(`"parent" "beacon"`, `"parent" "bacon"`, `"parent" => names nothing in the lobby`),
		change(`"parent" "beacon"`, `"parent" "beacon-vanes"`, `"parent" => is itself nested`),
		change(`"target" "desk"`, `"target" "middle9"`, `"target" => names no destination`),
		change(`"duration" "1h"`, `"duration" "60"`, `"duration" => from 1s to 168h`),
		change(`"duration" "1h"`, `"duraton" "1h"`, `"duraton" => did you mean "duration"`),
		change(`"of" "alert"`, `"of" "alarm"`, `"of" => make it nearest`),
		change(`"radius" "32"`, `"role" "root"`, `"role" => one of viewer, operator, admin`),
		change(`"obj_switch"`, `"obj_swich"`, `"classname" => did you mean "obj_switch"`),
		change(`"to-alert"`, `"key-box"`, `"targetname" => is "key-box" too`),
		change(`"to-alert"`, `"to alert"`, `"targetname" => letters, digits`),
		add(at("obj_switch", "target", "vault")+at("obj_switch", "targetname", "vault", "target", "note", "lock", "guard")+
			at("obj_lock", "targetname", "guard", "keys", "admin")+at("obj_tag", "targetname", "note"), `"target" "vault" => warning this works "vault" without its key`),
		add(at("obj_beamer", "target", "attic")+at("obj_destination", "targetname", "attic", "disabled", 1), `"target" "attic" => warning the destination "attic" is disabled`),
		change(`"duration" "1h"`, `"lock" "maintenance-lock"`, `"lock" => an obj_maintenance has no "lock"`),
		change(`"radius" "32"`, `"url" "https://example.org/"`, `"url" => never holds a URL or a command`),
		add(at("obj_switch"), idle("obj_switch")),
		add(at("obj_door", "manual", 1), "{ => has no brush"),
		add(at("obj_webhook", "name", "https://example.org/"), `"name" => never by a URL`),
		add(at("obj_webhook", "name", "example.org/hooks/secret"), `"name" => never by a URL`),
		add(at("obj_webhook", "name", "date | wall"), `"name" => or a command`),
		add(at("obj_maintenance"), `{ => add a "subnet"`),
		add(at("obj_switch", "targetname", "a", "target", "b")+at("obj_trigger", "targetname", "b", "target", "a"), `"target" "b" => warning the targets go round in a loop, a → b → a`),
		add(strings.Repeat(at("obj_switch"), objects.MaxPerRoom), "{ => the lobby has more than 64 objects"),
		add(thing("func_door", "targetname", "x", "lock", "y", block(Vector{}, Vector{8, 8, 8}, "wood"))+at("func_button", "target", "z")+at("trigger_multiple", "target", "z")),
	)
	paper, _ := Load("hierarchy-demo")
	checkEdits(t, paper.Text, change(`"targetname" "flag"`, `"targetname" "banner"`,
		`{ => warning reusable room 2 has no obj_switch "banner"`, `{ => warning reusable room 1 has no obj_switch "flag"`))
}

func TestTheGuidesExampleWorksAndAnUnnamedObjectGoesByItsPosition(t *testing.T) {
	page, err := os.ReadFile("../docs/objects.md")
	if err != nil {
		t.Fatal(err)
	}
	hall, _ := Load(Default)
	example := strings.Join(regexp.MustCompile(`\{ "classname".*\n`).FindAllString(string(page), -1), "")
	example = regexp.MustCompile(`"origin" "(\d+)`).ReplaceAllString(strings.ReplaceAll(example, `"mute`, `"hush`), `"origin" "40$1`)
	plan := parsed(t, hall.Text+strings.ReplaceAll(example, `"400 `, `"4000 `))
	if len(plan.Warnings) > 0 || plan.Subnet.Wiring.Find("switch@-96,0,0") == nil {
		t.Error(plan.Warnings, plan.Subnet.Objects)
	}
}
