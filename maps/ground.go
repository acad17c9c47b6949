package maps

import (
	"cmp"
	"math"
	"slices"
)

const (
	playerRadius = 15
	playerHeight = 56
	stepHeight   = 18
	objectRadius = 28

	placeStrides = 3 // of the walk that looks for places, between two that it finds
	maxStrides   = 6000
	foundPlaces  = 64
	fewPlaces    = 12
	slabHeight   = 16
)

// fits says whether something as tall as a person can stand on a spot.
func fits(s *space, feet Vector, radius float64) bool {
	return s.free(boxOf(feet).padded(radius, -stepHeight, playerHeight))
}

// walkablePlaces returns places on the ground that a walker can reach, the nearest first.
// In a cramped room they stand closer together.
func walkablePlaces(s *space, start Vector) []Place {
	if places := walk(s, start, 32); len(places) >= fewPlaces {
		return places
	}
	return walk(s, start, 16)
}

func walk(s *space, start Vector, stride float64) []Place {
	type visit struct {
		x, y int
		feet Vector
	}
	var places []Place
	seen := map[[3]int]bool{}
	for queue := []visit{{feet: start}}; len(queue) > 0 && len(places) < foundPlaces && len(seen) < maxStrides; queue = queue[1:] {
		at := queue[0]
		if at.x%placeStrides == 0 && at.y%placeStrides == 0 && at.feet.distance(start) > 1.5*placeStrides*stride && fits(s, at.feet, stride*0.9) &&
			!slices.ContainsFunc(places, func(p Place) bool { return p.Position.distance(at.feet) < placeStrides*stride-1 }) {
			places = append(places, Place{Position: at.feet})
		}
		for _, direction := range compass[:4] {
			waist := at.feet.up(2 * stepHeight)
			ahead := waist.plus(direction.times(stride))
			feet, found := s.ground(ahead, 2*stepHeight+2*playerHeight)
			next := visit{at.x + int(direction[0]), at.y + int(direction[1]), feet}
			key := [3]int{next.x, next.y, int(math.Floor(feet[2] / playerHeight))}
			if found && !seen[key] && s.sees(waist, ahead) && s.sees(ahead, feet.up(playerHeight)) {
				seen[key], queue = true, append(queue, next)
			}
		}
	}
	return places
}

// inventSpawn returns a spot to stand on in the middle of one of the widest floors.
func inventSpawn(pieces []*piece, s *space) (feet Vector, found bool) {
	const candidates = 64
	var floors []Box
	for _, p := range pieces {
		for _, face := range p.surfaces {
			if p.solids != nil && face.normals[0][2] > 0.9 {
				floors = append(floors, boxOf(face.points...))
			}
		}
	}
	area := func(b Box) float64 { return b.size()[0] * b.size()[1] }
	slices.SortStableFunc(floors, func(a, b Box) int { return cmp.Compare(area(b), area(a)) })
	for _, floor := range floors[:min(len(floors), candidates)] {
		if ground, ok := s.ground(floor.centre().up(stepHeight), playerHeight); ok && fits(s, ground, playerRadius) {
			// The top of a roof has the sky above it, and so does a yard: take a floor indoors if there is one.
			if indoors := !s.sees(ground.up(1), ground.up(openHeight)); indoors {
				return ground, true
			} else if !found {
				feet, found = ground, true
			}
		}
	}
	return feet, found
}

// layGround puts a slab under a room that has nothing to walk on, and returns its new space.
func (c *compiler) layGround(r *room, around Box) *space {
	around.Max[2] = around.Min[2]
	slab := around.padded(0, slabHeight, 0)
	if p := newBrush(boxSides(slab, "flowhall/floor"), true, &c.work); p != nil {
		r.pieces = append(slices.Clip(r.pieces), p)
	}
	return newSpace(r.pieces, &c.work)
}

// improvise finds places in a room where none are drawn. If there is too little
// ground, as under a lone prop, it lays some.
func (c *compiler) improvise(r *room, f *Floor, s *space) *space {
	const margin = 640
	feet := f.Spawn.Position
	f.Places = walkablePlaces(s, feet)
	if indoors := !s.sees(feet.up(1), feet.up(openHeight)); len(f.Places) < fewPlaces && (!indoors || r.arrival == nil) && r.bounds == nil {
		around := r.box.including(feet).intersection(boxOf(feet).grown(maxReach / 2))
		s = c.layGround(r, around.padded(margin, 0, 0))
		f.Spawn = Spawn{Vector{math.Round(around.centre()[0]), around.Min[1] - margin/2, around.Min[2]}, 90}
		f.Places = walkablePlaces(s, f.Spawn.Position)
	}
	if len(f.Places) == 0 {
		f.Places = []Place{{Position: feet.up(playerHeight + stepHeight)}}
	}
	return s
}
