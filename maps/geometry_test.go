package maps

import (
	"fmt"
	"math"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/flowhall/flowhall/internal/corpus"
)

// yard returns the lobby of a map with ground, more brushes and more entities.
func yard(t *testing.T, brushes, entities string) *Floor {
	t.Helper()
	return parsed(t, thing("worldspawn", block(Vector{-512, -512, -16}, Vector{512, 512, 0}, "common/caulk")+brushes)+
		thing("info_player_start", "origin", "0 -400 24")+thing("info_host", "origin", "0 0 24")+entities).Lobby
}

func TestFacesOfAWedgePointOutwards(t *testing.T) {
	f := yard(t, `{
		( 0 0 0 ) ( 0 1 0 ) ( 0 0 1 ) {west [ 0 1 0 0 ] [ 0 0 -1 0 ] 0 1 1
		( 0 0 0 ) ( 0 0 1 ) ( 1 0 0 ) "South side" 0 0 0 1 1
		( 0 0 0 ) ( 1 0 0 ) ( 0 1 0 ) bottom 0 0 0 1 1 0 0 0
		( 0 0 0 ) ( 2 0 0 ) ( 0 2 0 ) again 0 0 0 1 1 0 0 0
		( 0 20 0 ) ( 1 20 0 ) ( 0 20 1 ) north 0 0 0 1 1
		( 30 0 0 ) ( 0 0 40 ) ( 30 1 0 ) slope 0 0 0 1 1
		( 0 0 99 ) ( 0 1 99 ) ( 1 0 99 ) unused 0 0 0 1 1
	}`, "")
	if want := map[string]float64{"{west": 800, "south side": 600, "bottom": 600, "north": 600, "slope": 1000}; !reflect.DeepEqual(areas(f), want) {
		t.Errorf("signed areas %v, want %v", areas(f), want)
	}
	if !solidAt(f, Vector{10, 10, 20}) || solidAt(f, Vector{20, 10, 20}) {
		t.Error("the slope is not where it is drawn")
	}
}

func TestWhatIsSeenAndWhatIsSolid(t *testing.T) {
	for want, kinds := range map[[2]bool]string{
		{true, true}:   "base_wall/metal __TB_empty skyscraper/wall gothic/origin func_rotating: func_group: func_wall:",
		{false, true}:  "common/caulk textures/common/player_clip CLIP NULL common/weapclip common/slick skies/night sky4 oajg_sky/dm1",
		{false, false}: "common/hint common/nodraw common/botclip common/trigger AAATRIGGER origin skip textures/editor/visportal common/watercaulk trigger_hurt: func_ladder:",
		{true, false}:  "*water1 !toxic liquids/lava func_door: func_illusionary:",
	} {
		for kind := range strings.FieldsSeq(kinds) {
			brush, entity := block(Vector{64, 64, 0}, Vector{96, 96, 32}, kind), ""
			if class, ok := strings.CutSuffix(kind, ":"); ok {
				brush, entity = "", thing(class, "origin", "80 80 16", brush)
			}
			f := yard(t, brush, entity)
			if got := [2]bool{len(f.Meshes) > 0, solidAt(f, Vector{80, 80, 16})}; got != want {
				t.Errorf("%s is seen and solid: %v, want %v", kind, got, want)
			}
		}
	}
}

func TestDoom3BrushesAreMeasuredFromTheirEntity(t *testing.T) {
	brush := "{ brushDef3 {\n"
	for _, normal := range compass {
		brush += fmt.Sprintf("( %s -8 ) ( ( 1 0 0 ) ( 0 1 0 ) ) \"textures/crate\" 0 0 0\n", spelt(normal))
	}
	f := yard(t, "", thing("func_static", "origin", "200 100 8", brush+"} }"))
	if !solidAt(f, Vector{207, 107, 15}) || areas(f)["crate"] != 6*16*16 {
		t.Errorf("the crate is at %v, with areas %v", f.Solids[1].Box, areas(f))
	}
}

func TestAnArchIsCurvedSolidAndFacesUp(t *testing.T) {
	arch := "{ patchDef2 { arch ( 3 3 0 0 0 ) (\n"
	for i, z := range []int{0, 200, 0} {
		arch += fmt.Sprintf("( ( %d 100 %d 0 0 ) ( %[1]d 150 %d 0 0 ) ( %[1]d 200 %d 0 0 ) )\n", i*100-100, z)
	}
	f := yard(t, arch+") } }", "")
	eachTriangle(f, func(_ string, centre, front Vector, normals [3]Vector) {
		if z := 100 - centre[0]*centre[0]/100; math.Abs(centre[2]-z) > 2 || front[2] <= 0 || front.unit().dot(normals[0]) < 0.95 {
			t.Errorf("the triangle at %v faces %v, with normal %v", centre, front.unit(), normals[0])
		}
	})
	if area := areas(f)["arch"]; area < 29_000 || area > 29_600 {
		t.Errorf("the arch has an area of %v, want nearly 29,579", area)
	}
	solid := false
	for z := 90.0; z <= 100; z++ {
		solid = solid || solidAt(f, Vector{1, 120, z})
	}
	if !solid || solidAt(f, Vector{1, 120, 50}) {
		t.Error("the arch should stop a walker, and have space under it")
	}
}

func TestLightsAndTeleportersOfAGame(t *testing.T) {
	f := yard(t, "", thing("light", "origin", "0 0 100", "color", "255 0 51")+thing("light_spot", "origin", "8 0 100", "_light", "0 255 0 150")+
		thing("trigger_teleport", "target", "Relay", block(Vector{64, 0, 0}, Vector{96, 32, 64}, "wood"))+
		thing("target_teleporter", "targetname", "relay", "target", "far")+thing("target_position", "targetname", "FAR", "origin", "300 300 80", "angles", "0 180 0"))
	if want := []Light{{Vector{0, 0, 100}, Vector{1, 0, 0.2}, 300}, {Vector{8, 0, 100}, Vector{0, 1, 0}, 150}}; !reflect.DeepEqual(f.Lights, want) {
		t.Errorf("lights %v", f.Lights)
	}
	if want := []Teleport{{Box{Vector{64, 0, 0}, Vector{96, 32, 64}}, Spawn{Vector{300, 300, 0}, 180}}}; !reflect.DeepEqual(f.Teleports, want) || len(f.Meshes) > 0 {
		t.Errorf("teleports %v, meshes %v", f.Teleports, f.Meshes)
	}
}

func TestALayerOmittedFromExportIsLeftOut(t *testing.T) {
	f := yard(t, "", thing("func_group", "_tb_type", "_tb_layer", "_tb_id", 1, "_tb_layer_omit_from_export", 1)+
		thing("func_group", "_tb_type", "_tb_group", "_tb_id", 2, "_tb_layer", 1, block(Vector{}, Vector{8, 8, 8}, "sketch"))+
		thing("info_host", "origin", "99 0 24", "_tb_group", 2))
	if len(f.Meshes) != 0 || len(f.Places) != 1 {
		t.Errorf("%d meshes and %d places", len(f.Meshes), len(f.Places))
	}
}

func TestCorpus(t *testing.T) {
	truth, err := os.ReadFile(corpus.Path(t, "maps", "truth.tsv"))
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range strings.Split(strings.TrimSpace(string(truth)), "\n")[1:] {
		fields := strings.Fields(row)
		t.Run(fields[0], func(t *testing.T) {
			text, err := read(corpus.Path(t, "maps", fields[0]))
			if err != nil {
				t.Fatal(err)
			}
			plan, report := examine(fields[0], text)
			if got := fmt.Sprint(report.Entities, report.Brushes, report.Patches); got != strings.Join(fields[1:4], " ") || len(report.Errors) > 0 {
				t.Fatalf("counts %s, want %v; errors %v", got, fields[1:4], report.Errors)
			}
			checkPromises(t, plan)
			f := plan.Lobby
			eachTriangle(f, func(texture string, centre, front Vector, normals [3]Vector) {
				if front.length() > 1 && min(front.dot(normals[0]), front.dot(normals[1]), front.dot(normals[2])) <= 0 {
					t.Errorf("the triangle of %s at %v is inverted", texture, centre)
				}
			})
			for _, place := range append(f.Places, Place{Position: f.Spawn.Position}) {
				if feet := place.Position.plus(f.Origin); !solidAt(f, feet.up(-0.25)) || solidAt(f, feet.up(24)) {
					t.Errorf("%v is not on the ground", feet)
				}
			}
			if len(f.Places) < 4 {
				t.Errorf("only %d places", len(f.Places))
			}
		})
	}
}
