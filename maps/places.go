package maps

import (
	"cmp"
	"math"
	"slices"
)

const (
	// playerOriginHeight is how far editors put the origin of a player, and of a
	// host entity, above its feet.
	playerOriginHeight = 24
	// hoverHeight is the height up to which a host entity stands on the ground below it.
	hoverHeight  = 64
	usualSpacing = 128
)

func readGrid(e *entity) Grid {
	columns, rows := e.count("columns"), e.count("rows")
	spacing, _ := e.number("spacing")
	return Grid{First: Vector{float64(1 - columns), float64(rows - 1), 0}.times(spacing / 2), Columns: columns, Rows: rows, Spacing: spacing}
}

// gridSpots returns the places of an info_grid, from the centre outwards.
func gridSpots(e *entity) []Vector {
	grid := readGrid(e)
	spots := make([]Vector, grid.Rows*grid.Columns)
	for i := range spots {
		spots[i] = grid.Place(float64(i%grid.Columns), float64(i/grid.Columns))
	}
	slices.SortStableFunc(spots, func(a, b Vector) int { return cmp.Compare(a.dot(a), b.dot(b)) })
	spots = spots[:min(len(spots), MaxPlaces)]
	for i := range spots {
		spots[i] = spots[i].plus(e.origin)
	}
	return spots
}

// drawnPlaces returns the places of a room's host entities, then those of its grids.
func (c *compiler) drawnPlaces(r *room, s *space) []Place {
	if len(r.hosts) > MaxPlaces {
		c.warnings.add(r.hosts[MaxPlaces].Line, "%s has %d host entities, and only %d are used; remove the rest", r.title(), len(r.hosts), MaxPlaces)
	}
	spots := r.spots()
	places := make([]Place, min(len(spots), MaxPlaces))
	for i := range places {
		if places[i].Position = spots[i]; i < len(r.hosts) {
			places[i] = Place{Position: standing(s, spots[i], hoverHeight), hostID: r.hosts[i].id}
		}
	}
	return places
}

// standing returns the feet of a point entity, which drop to ground that is within depth.
func standing(s *space, origin Vector, depth float64) Vector {
	if ground, ok := s.ground(origin, depth); ok {
		return ground
	}
	return origin.up(-playerOriginHeight)
}

// spacingOf returns the median distance from a place to the next.
func spacingOf(places []Place) float64 {
	if len(places) < 2 {
		return usualSpacing
	}
	gaps := slices.Repeat([]float64{farAway}, len(places))
	for i, a := range places {
		for j, b := range places[:i] {
			gap := a.Position.distance(b.Position)
			gaps[i], gaps[j] = min(gaps[i], gap), min(gaps[j], gap)
		}
	}
	slices.Sort(gaps)
	return math.Round(min(max(gaps[len(gaps)/2], 32), 1024))
}

// othersSpot returns a spot beside the last places that is in nobody's way.
func othersSpot(f *Floor, s *space) Vector {
	const candidates = 32
	crowded := func(spot Vector, step float64) bool {
		body := boxOf(spot).padded(step/2, 0, playerHeight)
		return spot.distance(f.Spawn.Position) < step || slices.ContainsFunc(f.Exits, body.overlaps) ||
			slices.ContainsFunc(f.Places, func(p Place) bool { return p.Position.distance(spot) < step*0.9 })
	}
	for _, step := range []float64{f.Spacing, f.Spacing / 2} {
		for i := len(f.Places) - 1; i >= max(0, len(f.Places)-candidates); i-- {
			from := f.Places[i].Position
			for _, direction := range compass[:4] {
				spot := from.plus(direction.times(step))
				if !crowded(spot, step) && s.sees(from.up(stepHeight), spot.up(stepHeight)) && fits(s, spot, objectRadius) {
					return spot
				}
			}
		}
	}
	return f.Places[len(f.Places)-1].Position.up(f.Spacing)
}
