package maps

import (
	"cmp"
	"slices"
)

const (
	wallMargin   = 32   // how much of a shared wall or slab a closed room keeps
	openMargin   = 256  // how much ground an open room keeps around its core
	surroundings = 1024 // how far from a room its walls and scenery may stand
	maxLights    = 256  // of one room
)

// A structure is pieces that touch one another.
type structure struct {
	Box
	pieces []*piece
	owner  *room // nil if several rooms stand on it, or none is near
	shared bool
}

// shareGeometry gives each room its pieces. A structure that only one room
// stands in is that room's. Of a shared one, each room gets the part around it.
func (c *compiler) shareGeometry() {
	if len(c.rooms) == 1 && c.lobby.bounds == nil {
		c.lobby.pieces, c.lobby.box = c.pieces, c.space.union(c.lobby.core)
		return
	}
	structureOf := c.findStructures()
	onShared := map[*room]bool{}
	for _, p := range c.pieces {
		if s := structureOf[p]; s.pieces[0] == p {
			c.findOwner(s, onShared)
		}
	}
	order := make(map[*piece]int, len(c.pieces))
	for i, p := range c.pieces {
		order[p] = i
		if r := structureOf[p].owner; r != nil && r.bounds == nil {
			r.pieces, r.own = append(r.pieces, p), append(r.own, p)
		}
	}
	for _, r := range c.rooms {
		inside, outside := c.extent(r, onShared[r])
		var near []*piece
		c.space.each(&inside, func(p *piece) {
			if r.bounds != nil || structureOf[p].shared && !c.isNeighbours(p, r) {
				near = append(near, p)
			}
		})
		slices.SortFunc(near, func(a, b *piece) int { return order[a] - order[b] })
		for _, p := range near {
			if part := p.within(outside, &c.work); part != nil {
				r.pieces = append(r.pieces, part)
			}
			if r.closed() && inside.holds(p.Box) {
				r.own = append(r.own, p)
			}
		}
		r.box = r.core
		for _, p := range r.pieces {
			r.box = r.box.union(p.Box)
		}
	}
}

func (c *compiler) findStructures() map[*piece]*structure {
	structureOf := make(map[*piece]*structure, len(c.pieces))
	for _, first := range c.pieces {
		if structureOf[first] != nil {
			continue
		}
		s := &structure{Box: first.Box, pieces: []*piece{first}}
		structureOf[first] = s
		for i := 0; i < len(s.pieces); i++ {
			c.space.each(new(s.pieces[i].grown(1)), func(p *piece) {
				if c.work.spend(2) && structureOf[p] == nil {
					structureOf[p], s.pieces, s.Box = s, append(s.pieces, p), s.union(p.Box)
				}
			})
		}
	}
	return structureOf
}

func (c *compiler) findOwner(s *structure, onShared map[*room]bool) {
	if !c.work.spend(3 * len(c.rooms)) {
		return
	}
	standing := those(c.rooms, func(r *room) bool { return r.core.padded(0, 128, 0).overlaps(s.Box) })
	if s.shared = len(standing) > 1; s.shared {
		for _, r := range standing {
			onShared[r] = true
		}
	} else if len(standing) == 1 {
		s.owner = standing[0]
	} else if s.owner = c.roomWith(s.centre(), c.rooms); s.owner == nil {
		nearest := slices.MinFunc(c.rooms, func(a, b *room) int { return cmp.Compare(a.core.gap(s.Box), b.core.gap(s.Box)) })
		if s.shared = !nearest.core.grown(2 * surroundings).holds(s.Box); !s.shared {
			s.owner = nearest
		}
	}
}

// extent returns the Box that a shared piece must touch to be part of a room,
// and the Box to which it is then cut.
func (c *compiler) extent(r *room, onShared bool) (inside, outside Box) {
	if r.bounds != nil {
		return r.bounds.box.grown(1), r.bounds.box.grown(wallMargin)
	}
	inside = r.core
	for _, f := range r.floods {
		inside = inside.union(f.Box)
	}
	if r.floods != nil {
		return inside.grown(1), inside.grown(wallMargin)
	}
	inside = inside.padded(openMargin, 128, openMargin)
	for _, from := range []Vector{r.anchor.up(probeHeight), r.core.centre().up(probeHeight)} {
		for _, direction := range compass {
			if wall, hit := c.space.trace(from, from.plus(direction.times(surroundings))); hit && (onShared || direction[2] < 0) {
				inside = inside.including(wall)
			}
		}
	}
	return inside.grown(1), inside.grown(wallMargin)
}

// isNeighbours says whether a piece within a closed room's bounds stands in
// another room, such as one in the corner of an L.
func (c *compiler) isNeighbours(p *piece, r *room) bool {
	above := p.centre()
	above[2] = p.Max[2]
	if r.floods == nil || r.has(above) {
		return false
	}
	other := c.roomWith(above, c.rooms)
	return other != nil && other.floods != nil && other.floods[0].holds(p.Box)
}

// shareLights gives each light to the room that it stands in or above.
func (c *compiler) shareLights() {
	for _, e := range those(c.entities, (*entity).isLight) {
		light := e.light()
		if light.Intensity <= 0 || c.work.spent() {
			continue
		}
		if r := c.roomWith(e.origin, c.rooms); r != nil {
			r.lights = append(r.lights, light)
			continue
		}
		// Rooms without walls share the lights between them.
		nearest := c.nearest(e.origin, c.rooms)
		for _, r := range c.rooms {
			if c.work.spend(1) && (r == nearest && r.box.gap(e.box) < surroundings || !r.closed() && r.box.contains(e.origin)) {
				c.work.spend(10)
				r.lights = append(r.lights, light)
			}
		}
	}
	for _, r := range c.rooms {
		if len(r.lights) > maxLights {
			slices.SortStableFunc(r.lights, func(a, b Light) int { return cmp.Compare(b.Intensity, a.Intensity) })
			r.lights = r.lights[:maxLights]
		}
	}
}
