package maps

import (
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"testing"
)

func spelt(v Vector) string { return fmt.Sprint(v[0], v[1], v[2]) }

// block returns the text of a brush.
func block(low, high Vector, texture string) string {
	x, y, z := compass[0], compass[1], compass[5]
	text := "{\n"
	for _, face := range [][3]Vector{{low, y, z}, {low, z, x}, {low, x, y}, {high, y, x}, {high, x, z}, {high, z, y}} {
		text += fmt.Sprintf("( %s ) ( %s ) ( %s ) %s 0 0 0 1 1\n", spelt(face[0]), spelt(face[0].plus(face[1])), spelt(face[0].plus(face[2])), texture)
	}
	return text + "}\n"
}

// hollow returns six brushes around a Box.
func hollow(inside Box) string {
	var text strings.Builder
	for axis := range 3 {
		low, high := inside.grown(8), inside.grown(8)
		low.Max[axis], high.Min[axis] = inside.Min[axis], inside.Max[axis]
		text.WriteString(block(low.Min, low.Max, "wall") + block(high.Min, high.Max, "wall"))
	}
	return text.String()
}

// thing returns the text of an entity with keys and values in turn, and then perhaps brushes.
func thing(class string, parts ...any) string {
	text := fmt.Sprintf("{\n\"classname\" %q\n", class)
	for ; len(parts) > 1; parts = parts[2:] {
		if v, ok := parts[1].(Vector); ok {
			parts[1] = spelt(v)
		}
		text += fmt.Sprintf("\"%v\" \"%v\"\n", parts[0], parts[1])
	}
	return text + fmt.Sprint(parts...) + "}\n"
}

// parsed returns the Plan of a map that must have no errors, and checks what every Plan promises.
func parsed(t *testing.T, text string) *Plan {
	t.Helper()
	plan, err := Parse("my.map", text)
	if err != nil {
		t.Fatal(err)
	}
	checkPromises(t, plan)
	return plan
}

func checkPromises(t *testing.T, plan *Plan) {
	t.Helper()
	if plan.Lobby != plan.Floors[0] || plan.Subnet == nil || plan.Host == nil {
		t.Fatal("a level has no floor")
	}
	for _, f := range plan.Floors {
		if plan.Floor(f.Name) != f || strings.Contains(f.Name, ".") || len(f.Places) < 1 || len(f.Places) > MaxPlaces {
			t.Errorf("%q has %d places, or a bad name", f.Name, len(f.Places))
		}
		if f.Meshes == nil || f.Solids == nil || f.Lights == nil || f.Exits == nil || f.Teleports == nil {
			t.Errorf("%s has a nil list", f.Name)
		}
		if !boxOf(Vector{}).grown(maxReach+1).holds(f.Box) || !f.contains(f.Spawn.Position) || !f.contains(f.Others) {
			t.Errorf("%s is %v, with spawn %v and others %v", f.Name, f.Box, f.Spawn, f.Others)
		}
		for _, place := range f.Places {
			if !f.contains(place.Position) {
				t.Errorf("%s is %v, with a place at %v", f.Name, f.Box, place.Position)
			}
		}
	}
	if _, err := json.Marshal(plan.Lobby); err != nil {
		t.Error(err)
	}
}

// eachTriangle gives the centre, the front scaled by the area, and the corners' normals.
func eachTriangle(f *Floor, visit func(texture string, centre, front Vector, normals [3]Vector)) {
	at := func(list []float32, i uint32) Vector {
		return Vector{float64(list[3*i]), float64(list[3*i+1]), float64(list[3*i+2])}
	}
	for _, m := range f.Meshes {
		for i := 0; i < len(m.Triangles); i += 3 {
			var p, normals [3]Vector
			for j := range 3 {
				p[j], normals[j] = at(m.Positions, m.Triangles[i+j]), at(m.Normals, m.Triangles[i+j])
			}
			visit(m.Texture, p[0].plus(p[1]).plus(p[2]).times(1.0/3), p[1].minus(p[0]).cross(p[2].minus(p[0])).times(0.5), normals)
		}
	}
}

func areas(f *Floor) map[string]float64 {
	areas := map[string]float64{}
	eachTriangle(f, func(texture string, _, front Vector, normals [3]Vector) { areas[texture] += front.dot(normals[0]) })
	for texture, area := range areas {
		areas[texture] = math.Round(area)
	}
	return areas
}

// solidAt takes a point in the map's coordinates.
func solidAt(f *Floor, point Vector) bool {
	point = point.minus(f.Origin)
	for _, solid := range f.Solids {
		inside := solid.contains(point)
		for _, p := range solid.Planes {
			inside = inside && Vector(p[:3]).dot(point) <= p[3]
		}
		if inside {
			return true
		}
	}
	return false
}

func ids(f *Floor) string {
	var ids []int
	for _, place := range f.Places {
		ids = append(ids, place.hostID)
	}
	return fmt.Sprint(ids)
}
