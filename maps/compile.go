package maps

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/flowhall/flowhall/maps/internal/mapfile"
)

const (
	// playerOriginHeight is how far editors put a player's origin above the feet.
	playerOriginHeight = 24
	// maxReach keeps a room, and a camera around it, within 16-bit positions.
	maxReach = 16384
)

func compile(parsed []mapfile.Entity) (*Plan, error) {
	entities := make([]*entity, len(parsed))
	for i := range parsed {
		entities[i] = &entity{Entity: parsed[i]}
	}
	if len(entities) == 0 || entities[0].class() != "worldspawn" {
		return nil, mistake(1, "a map must begin with its worldspawn entity")
	}
	plan := Plan{Reuse: true}
	for _, level := range []struct {
		name  string
		floor **Floor
	}{{"lobby", &plan.Lobby}, {"subnet", &plan.Subnet}, {"host", &plan.Host}} {
		floor, err := compileFloor(level.name, entities)
		for _, e := range entities {
			if e.err != nil {
				return nil, e.err // it may be the cause of err
			}
		}
		if err != nil {
			return nil, err
		}
		*level.floor, plan.Floors = floor, append(plan.Floors, floor)
	}
	return &plan, nil
}

// only returns the one entity of a class that matches. What describes it to a
// map maker, and line is where to say that there is none.
func only(entities []*entity, class string, matches func(*entity) bool, what string, line int) (*entity, error) {
	var found *entity
	for _, e := range entities {
		if e.class() != class || !matches(e) {
			continue
		}
		if found != nil {
			return nil, mistake(e.Line, "there is a %s %s already, at line %d", class, what, found.Line)
		}
		found = e
	}
	if found == nil {
		return nil, mistake(line, "there is no %s %s", class, what)
	}
	return found, nil
}

// compileFloor gathers all that lies within a level's func_room.
func compileFloor(level string, entities []*entity) (*Floor, error) {
	isLevel := func(e *entity) bool { return strings.EqualFold(e.Keys["level"], level) }
	room, err := only(entities, "func_room", isLevel, `with "level" "`+level+`"`, 1)
	if err != nil {
		return nil, err
	}
	space := room.box()
	inside := func(e *entity) bool { return space.contains(e.box().centre()) }
	find := func(class string) (*entity, error) {
		return only(entities, class, inside, "in the "+level+"'s func_room", room.Line)
	}

	grid, err := find("info_grid")
	if err != nil {
		return nil, err
	}
	origin := grid.origin()
	floor := &Floor{Name: level, Box: space.minus(origin), Grid: new(readGrid(grid)), Lights: []Light{}, Origin: origin, Exits: []Box{}, Teleports: []Teleport{}}
	for i := range floor.Grid.Rows * floor.Grid.Columns {
		floor.Places = append(floor.Places, Place{Position: floor.Grid.Place(float64(i%floor.Grid.Columns), float64(i/floor.Grid.Columns))})
	}
	slices.SortStableFunc(floor.Places, func(a, b Place) int { return cmp.Compare(a.Position.length(), b.Position.length()) })
	floor.Places = floor.Places[:min(len(floor.Places), MaxPlaces)]
	floor.Spacing, floor.Others = floor.Grid.Spacing, floor.Grid.Place(float64(floor.Grid.Columns), float64(floor.Grid.Rows-1)/2)
	if max(floor.Min.length(), floor.Max.length()) > maxReach {
		return nil, mistake(room.Line, "the func_room reaches more than %d units from its info_grid", maxReach)
	}
	if !floor.contains(floor.Grid.First) || !floor.contains(floor.Grid.First.times(-1)) {
		return nil, mistake(grid.Line, "the info_grid does not fit in its func_room")
	}

	spawn, err := find("info_player_start")
	if err != nil {
		return nil, err
	}
	floor.Spawn = Spawn{
		Position: spawn.origin().minus(origin).minus(Vector{0, 0, playerOriginHeight}),
		Yaw:      spawn.number("angle", 0, -360, 360),
	}
	if level != "lobby" {
		exit, err := find("trigger_teleport")
		if err != nil {
			return nil, err
		}
		floor.Exits = []Box{exit.box().minus(origin)}
	}
	for _, e := range entities {
		floor.furnish(e, origin)
	}
	return floor, nil
}

func readGrid(e *entity) Grid {
	columns, rows := math.Round(e.number("columns", 16, 1, 64)), math.Round(e.number("rows", 16, 1, 64))
	spacing := e.number("spacing", 128, 32, 1024)
	return Grid{
		First:   Vector{1 - columns, rows - 1, 0}.times(spacing / 2),
		Columns: int(columns), Rows: int(rows), Spacing: spacing,
	}
}

// furnish adds an entity's solid brushes or light, if they are on this floor.
func (f *Floor) furnish(e *entity, origin Vector) {
	switch e.class() {
	case "worldspawn", "func_group", "func_detail":
		for _, drawn := range e.Brushes {
			if brush := e.brush(drawn, origin); f.contains(bounds(brush).centre()) {
				f.add(brush)
			}
		}
	case "light":
		if position := e.origin().minus(origin); f.contains(position) {
			f.Lights = append(f.Lights, Light{position, Vector(e.numbers("_color", 1, 1, 1)), e.number("light", 300, 0, 100000)})
		}
	}
}

func (f *Floor) add(brush Brush) {
	solid := Solid{Box: bounds(brush)}
	for _, face := range brush.Faces {
		solid.Planes = append(solid.Planes, [4]float64{face.Normal[0], face.Normal[1], face.Normal[2], face.Distance})
		if strings.HasPrefix(face.Texture, "common/") {
			continue
		}
		i := slices.IndexFunc(f.Meshes, func(m Mesh) bool { return m.Texture == face.Texture })
		if i < 0 {
			i, f.Meshes = len(f.Meshes), append(f.Meshes, Mesh{Texture: face.Texture})
		}
		mesh := &f.Meshes[i]
		first := uint32(len(mesh.Positions) / 3)
		for n, point := range face.Points {
			for axis := range point {
				mesh.Positions, mesh.Normals = append(mesh.Positions, float32(point[axis])), append(mesh.Normals, float32(face.Normal[axis]))
			}
			if n >= 2 {
				mesh.Triangles = append(mesh.Triangles, first, first+uint32(n)-1, first+uint32(n))
			}
		}
	}
	f.Solids = append(f.Solids, solid)
}
