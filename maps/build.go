package maps

import (
	"math"
	"slices"
)

// maxReach keeps a room, and a camera around it, within 16-bit positions.
const maxReach = 10_240

// buildFloor makes a room's Floor: first in the map's coordinates, then moved to its origin.
func (c *compiler) buildFloor(r *room) {
	f := &Floor{Name: r.name, Level: int(r.level), Exits: slices.Clone(r.exits), Lights: r.lights}
	r.floor = f
	s := c.standUp(r, f)
	c.work.spend(len(f.Places) * len(f.Places))
	f.Spacing = spacingOf(f.Places)
	if len(r.grids) == 1 && len(r.hosts) == 0 {
		f.Grid, f.Origin = new(readGrid(r.grids[0])), r.grids[0].origin
		f.Spacing, f.Others = f.Grid.Spacing, f.Origin.plus(f.Grid.Place(float64(f.Grid.Columns), float64(f.Grid.Rows-1)/2))
	}
	spots := nothing
	for _, place := range f.Places {
		spots = spots.including(place.Position)
	}
	if f.Grid == nil {
		f.Origin = Vector{spots.centre()[0], spots.centre()[1], spots.Min[2]}.rounded()
	}
	if f.Grid == nil || !fits(s, f.Others, objectRadius) {
		f.Others = othersSpot(f, s)
	}
	reach := boxOf(f.Origin).grown(maxReach)
	for _, t := range r.teleports {
		if to := spawnAt(t.to, s); reach.contains(to.Position) {
			f.Teleports = append(f.Teleports, Teleport{t.Box, to})
		}
	}
	c.checkArrival(r, f, s)
	used := spots.including(f.Others).including(f.Spawn.Position)
	if !reach.holds(used) && !c.adrift {
		c.errors.add(r.line, "%s reaches more than %d units from the middle of its places; move its host entities and arrival point closer together", r.title(), maxReach)
	}
	f.Box = c.furnish(r, f, reach).union(used.padded(objectRadius, 0, 2*playerHeight))
	for _, exit := range f.Exits {
		f.Box = f.union(exit)
	}
	for _, fitting := range r.fittings {
		f.Box = f.union(c.fit(fitting, s, reach))
	}
	if r.bounds != nil {
		f.Box = r.bounds.box.union(used)
	}
	f.Box = f.intersection(reach)
	f.moveToOrigin()
}

// standUp sets a Floor's spawn and places, and sees to it that there is ground under them.
func (c *compiler) standUp(r *room, f *Floor) *space {
	s := c.space
	if len(c.rooms) > 1 || r.bounds != nil {
		c.work.spend(100 * len(r.pieces))
		s = newSpace(r.pieces, &c.work)
	}
	if r.arrival != nil {
		f.Spawn = spawnAt(r.arrival, s)
	} else if feet, found := inventSpawn(r.pieces, s); found {
		f.Spawn = Spawn{feet, 90}
	} else if len(r.pieces) > 0 {
		f.Spawn.Position = s.centre()
	}
	if r.arrival == nil && len(r.hosts)+len(r.grids) == 0 {
		r.box = s.including(f.Spawn.Position)
	}
	if f.Places = c.drawnPlaces(r, s); len(f.Places) == 0 {
		if len(c.rooms) > 1 && !c.adrift {
			c.warnings.add(r.line, "%s has no places, so objects stand around its arrival point; add info_host entities or an info_grid", r.title())
		}
		return c.improvise(r, f, s)
	}
	if _, grounded := s.ground(f.Spawn.Position, 1); !grounded {
		around := r.core.padded(openMargin, 0, 0)
		around.Min[2] = f.Spawn.Position[2]
		for _, place := range f.Places {
			around = around.including(place.Position)
		}
		s = c.layGround(r, around)
		f.Spawn.Position[2], f.Places = around.Min[2], c.drawnPlaces(r, s)
	}
	return s
}

func spawnAt(e *entity, s *space) Spawn {
	return Spawn{standing(s, e.origin, openHeight), e.yaw()}
}

func (c *compiler) checkArrival(r *room, f *Floor, s *space) {
	if r.arrival == nil {
		return
	}
	body := boxOf(f.Spawn.Position).padded(playerRadius-1, -1, playerHeight-1)
	if slices.ContainsFunc(f.Exits, body.overlaps) {
		c.warnings.add(r.arrival.Line, "people arrive inside the exit of %s; move this away from the trigger_teleport", r.title())
	} else if !fits(s, f.Spawn.Position, playerRadius-1) {
		c.warnings.add(r.arrival.Line, "people arrive inside a brush of %s; move this into the open", r.title())
	}
}

// furnish adds the meshes and solids that are within reach, and returns the bounds of what is seen.
func (c *compiler) furnish(r *room, f *Floor, reach Box) Box {
	seen, meshes := nothing, map[string]int{}
	f.Meshes, f.Solids = []Mesh{}, []Solid{}
	for _, whole := range r.pieces {
		if !reach.holds(whole.Box) && len(whole.surfaces) > 0 {
			c.warnings.add(r.line, "%s is cut off %d units from the middle of its places; make it smaller", r.title(), maxReach)
		}
		p := whole.within(reach, &c.work)
		if p == nil {
			continue
		}
		if c.triangles += p.triangles() + 4*len(p.solids); c.triangles > maxTriangles {
			break
		}
		for _, s := range p.surfaces {
			i, known := meshes[s.texture]
			if !known {
				i, f.Meshes = len(f.Meshes), append(f.Meshes, Mesh{Texture: s.texture})
				meshes[s.texture] = i
			}
			f.Meshes[i].add(s, f.Origin)
			seen = seen.union(boxOf(s.points...))
		}
		for _, h := range p.solids {
			f.Solids = append(f.Solids, h.solid(f.Origin))
		}
	}
	return seen
}

func (m *Mesh) add(s surface, origin Vector) {
	first := uint32(len(m.Positions) / 3)
	for i := range s.points {
		point, normal := s.points[i].minus(origin).rounded(), s.normals[i].roundedTo(1000)
		for axis := range point {
			m.Positions, m.Normals = append(m.Positions, float32(point[axis])), append(m.Normals, float32(normal[axis]))
		}
	}
	for _, corner := range s.triangles {
		m.Triangles = append(m.Triangles, first+corner)
	}
}

func (h hull) solid(origin Vector) Solid {
	solid := Solid{Box: h.minus(origin).rounded(), Planes: make([][4]float64, len(h.planes))}
	for i, p := range h.planes {
		// The rounded plane turns about the solid rather than about the origin.
		normal, pivot := p.normal.roundedTo(10_000), h.centre().minus(p.normal.times(p.height(h.centre())))
		solid.Planes[i] = [4]float64{normal[0], normal[1], normal[2], round(normal.dot(pivot.minus(origin)), 100)}
	}
	return solid
}

// moveToOrigin measures all but the meshes, solids and grid from the Floor's
// origin, and leaves no list nil.
func (f *Floor) moveToOrigin() {
	move := func(v *Vector) { *v = v.minus(f.Origin).rounded() }
	moveBox := func(b *Box) { *b = b.minus(f.Origin).rounded() }
	f.Exits, f.Teleports, f.Lights = append([]Box{}, f.Exits...), append([]Teleport{}, f.Teleports...), append([]Light{}, f.Lights...)
	moveBox(&f.Box)
	move(&f.Others)
	move(&f.Spawn.Position)
	f.Spawn.Yaw = math.Round(f.Spawn.Yaw)
	for i := range f.Places {
		move(&f.Places[i].Position)
	}
	for i := range f.Lights {
		move(&f.Lights[i].Position)
	}
	for i := range f.Exits {
		moveBox(&f.Exits[i])
	}
	for i := range f.Teleports {
		moveBox(&f.Teleports[i].Box)
		move(&f.Teleports[i].To.Position)
	}
}
