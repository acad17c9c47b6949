package maps

import (
	"cmp"
	"slices"
)

// checkReusableRooms puts their places in the order of reuseid, and holds each
// room against the one that most are like.
func (c *compiler) checkReusableRooms() {
	var sound []*room
	for _, r := range c.roomsOf(reusableRoom) {
		if c.checkNumbering(r.hosts, "reuseid") {
			slices.SortStableFunc(r.hosts, func(a, b *entity) int { return a.count("reuseid") - b.count("reuseid") })
			sound = append(sound, r)
		}
	}
	if len(sound) == 0 || c.adrift {
		return
	}
	spots := map[*room][]Vector{}
	for _, r := range sound {
		spots[r] = r.spots()
	}
	model := commonest(sound, func(a, b *room) bool { return sameSpots(spots[a], spots[b]) })
	var matching []*room
	for _, r := range sound {
		switch last := len(r.hosts) - 1; {
		case len(spots[r]) != len(spots[model]):
			if len(r.hosts) == len(model.hosts) || !c.world.has("numEntsPerReusableRoom") {
				c.errors.add(r.line, "%s differs from %s: it has %s, not %d; make all reusable rooms alike",
					r.title(), model.title(), counted(len(spots[r]), "place", "places"), len(spots[model]))
			}
		case last >= 0 && r.hosts[last].count("reuseid") > len(r.hosts):
			reportGap(&c.errors, r.hosts[last], r.hosts, "reuseid")
		case !sameSpots(spots[r], spots[model]):
			c.reportMoved(r, model, spots[r], spots[model])
		case len(spots[r]) > 0 && len(r.exits) > 0:
			matching = append(matching, r)
		}
	}
	c.checkLooks(matching)
}

// spots returns where a room's host entities and grids put its places.
func (r *room) spots() []Vector {
	var spots []Vector
	for _, host := range r.hosts {
		spots = append(spots, host.origin)
	}
	for _, grid := range r.grids {
		if len(spots) < MaxPlaces {
			spots = append(spots, gridSpots(grid)...)
		}
	}
	return spots
}

func shifts(spots, model []Vector) []Vector {
	shifts := make([]Vector, len(spots))
	for i := range spots {
		shifts[i] = spots[i].minus(model[i])
	}
	return shifts
}

func sameSpots(a, b []Vector) bool { return len(a) == len(b) && alike(shifts(a, b)) }

// commonest returns a room that most of the first few are the same as.
func commonest(rooms []*room, same func(a, b *room) bool) *room {
	voters := rooms[:min(len(rooms), 5)]
	votes := func(r *room) int { return len(those(voters, func(other *room) bool { return same(r, other) })) }
	return slices.MaxFunc(voters, func(a, b *room) int { return votes(a) - votes(b) })
}

func (c *compiler) reportMoved(r, model *room, spots, modelSpots []Vector) {
	moves := shifts(spots, modelSpots)
	usual := r.anchor.minus(model.anchor)
	if !slices.ContainsFunc(moves, func(move Vector) bool { return move.distance(usual) <= 1 }) {
		usual = moves[len(moves)/2]
	}
	i := slices.IndexFunc(moves, func(move Vector) bool { return move.distance(usual) > 0.5 })
	if i < 0 || i >= len(r.hosts) {
		c.errors.add(r.line, "%s differs from %s in its grid; make all reusable rooms alike", r.title(), model.title())
		return
	}
	want := modelSpots[i].plus(usual).rounded()
	c.errors.add(r.hosts[i].lineOf("origin"), `%s differs from %s in where "reuseid" %d stands; move it to "%v %v %v"`,
		r.title(), model.title(), i+1, want[0], want[1], want[2])
}

// checkLooks warns of reusable rooms that people could tell apart.
func (c *compiler) checkLooks(rooms []*room) {
	if len(rooms) == 0 {
		return
	}
	looks := map[*room][]Box{}
	for _, r := range rooms {
		looks[r] = r.look()
	}
	same := func(a, b *room) bool {
		return slices.EqualFunc(looks[a], looks[b], func(x, y Box) bool { return x.Min.distance(y.Min)+x.Max.distance(y.Max) < 1 })
	}
	model := commonest(rooms, same)
	for _, r := range rooms {
		if !same(r, model) {
			c.warnings.add(r.line, "%s differs from %s in its brushes, entry point or exit; copy one over the other", r.title(), model.title())
		}
	}
}

// look returns the bounds of a room's parts, measured from its first place.
func (r *room) look() []Box {
	boxes := append([]Box{r.arrival.box}, r.exits...)
	for _, f := range r.floods {
		boxes = append(boxes, f.Box)
	}
	for _, p := range r.own {
		boxes = append(boxes, p.Box)
	}
	first := r.spots()[0]
	for i := range boxes {
		boxes[i] = boxes[i].minus(first).rounded()
	}
	slices.SortFunc(boxes, func(a, b Box) int {
		return cmp.Or(slices.Compare(a.Min[:], b.Min[:]), slices.Compare(a.Max[:], b.Max[:]))
	})
	return boxes
}
