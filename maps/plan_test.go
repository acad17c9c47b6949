package maps

import (
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/flowhall/flowhall/maps/internal/mapfile"
)

func TestBuiltInMap(t *testing.T) {
	plan, err := Load(Default)
	if err != nil {
		t.Fatal(err)
	}
	for name, brushes := range map[string]int{"lobby": 9, "subnet": 12, "host": 12} {
		floor := plan.Floor(name)
		if len(floor.Solids) != brushes || len(floor.Lights) != 1 || (len(floor.Exits) == 0) != (name == "lobby") {
			t.Errorf("%s has %d brushes, %d lights and exit %v", name, len(floor.Solids), len(floor.Lights), floor.Exits)
		}
		if floor.Spawn != (Spawn{Vector{0, -1152, 0}, 90}) || floor.Grid.Place(15, 15) != (Vector{960, -960, 0}) {
			t.Errorf("%s has spawn %v and grid %v", name, floor.Spawn, floor.Grid)
		}
		if got, want := floor.Solids[0].Box, (Box{Vector{-1312, -1312, -16}, Vector{1312, 1312, 0}}); got != want {
			t.Errorf("the floor of %s is %v, want %v", name, got, want)
		}
	}
}

func TestFacesOfAWedgePointOutwards(t *testing.T) {
	entities, err := mapfile.Parse(`{ {
		( 0 0 0 ) ( 0 1 0 ) ( 0 0 1 ) {west [ 0 1 0 0 ] [ 0 0 -1 0 ] 0 1 1
		( 0 0 0 ) ( 0 0 1 ) ( 1 0 0 ) "south side" 0 0 0 1 1
		( 0 0 0 ) ( 1 0 0 ) ( 0 1 0 ) bottom 0 0 0 1 1 0 0 0
		( 0 20 0 ) ( 1 20 0 ) ( 0 20 1 ) north 0 0 0 1 1
		( 30 0 0 ) ( 0 0 40 ) ( 30 1 0 ) slope 0 0 0 1 1
		( 0 0 99 ) ( 0 1 99 ) ( 1 0 99 ) unused 0 0 0 1 1
	} }`)
	if err != nil {
		t.Fatal(err)
	}
	brush, err := newBrush(entities[0].Brushes[0], Vector{})
	if err != nil {
		t.Fatal(err)
	}
	areas := map[string]float64{}
	for _, face := range brush.Faces {
		for i, point := range face.Points {
			areas[face.Texture] += point.cross(face.Points[(i+1)%len(face.Points)]).dot(face.Normal) / 2
		}
		areas[face.Texture] = math.Round(areas[face.Texture])
	}
	if want := map[string]float64{"{west": 800, "south side": 600, "bottom": 600, "north": 600, "slope": 1000}; !reflect.DeepEqual(areas, want) {
		t.Errorf("signed areas %v, want %v", areas, want)
	}
}

func TestAMapReadsTheSameHoweverItWasSaved(t *testing.T) {
	want, _ := Load(Default)
	for name, text := range map[string]string{
		"CRLF and a BOM":  "\ufeff" + strings.ReplaceAll(hall, "\n", "\r\n"),
		"upper case":      strings.NewReplacer(`"classname" "func_room"`, `"ClassName" "FUNC_ROOM"`, `"host"`, `"Host"`).Replace(hall),
		"no last newline": strings.TrimSpace(hall) + " // end",
	} {
		path := filepath.Join(t.TempDir(), "saved.map")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if got, err := Load(path); err != nil || !reflect.DeepEqual([]*Floor{got.Lobby, got.Subnet, got.Host}, []*Floor{want.Lobby, want.Subnet, want.Host}) {
			t.Errorf("%s: differs (%v)", name, err)
		}
	}
}

func TestMistakesAreNamedWithTheirLine(t *testing.T) {
	edited := func(old, replacement string) string { return strings.Replace(hall, old, replacement, 1) }
	for text, want := range map[string]string{
		"":                          "line 1: a map must begin with its worldspawn",
		"{\n\"classname\" \"x\n}":   "line 2: a quote is not closed",
		"{\n\"classname\"\n}":       `line 3: found "}" where the quoted value of "classname" should be`,
		"{\n{\n( 1 2 nan )":         `line 3: found "nan" where a coordinate`,
		"{\n{\npatchDef2":           "line 3: patchDef2 is not supported",
		"{\n\n":                     `line 3: the file ends where "}" should be`,
		edited(`"host"`, `"hots"`):  `line 1: there is no func_room with "level" "host"`,
		edited(`"host"`, `"lobby"`): `there is a func_room with "level" "lobby" already, at line`,
		edited("info_grid", "grid"): "there is no info_grid in the lobby's func_room",
		edited(`"16"`, `"many"`):    `"columns" of info_grid is "many", but should be like "16"`,
		edited(`"16"`, `"0"`):       `"columns" of info_grid is 0, but should be from 1 to 64`,
		edited(`"16"`, `"64"`):      "the info_grid does not fit",
		edited("( -1312 -1312 -16 ) ( -1312 -1311 -16 )", "( -1312 -1311 -16 ) ( -1312 -1312 -16 )"): "line 7: a brush's faces enclose no volume",
	} {
		if _, err := Parse("my.map", text); err == nil || !strings.HasPrefix(err.Error(), "my.map, line ") || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	if _, err := Load("hal"); err == nil || !strings.Contains(err.Error(), "the built-in map is called hall") {
		t.Errorf("a wrong name gave %v", err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(hall)
	f.Fuzz(func(t *testing.T, text string) {
		if plan, err := Parse("fuzz", text); err == nil && plan.Host.Grid.Columns < 1 {
			t.Error("a grid without places")
		}
	})
}
