package maps

import (
	"cmp"
	"slices"

	"github.com/flowhall/flowhall/maps/internal/schema"
)

// maxFloods is how many closed spaces one room may be made of.
const maxFloods = 16

// housePlaces puts each host entity and grid in a room. The paper's keys and
// the walls decide where they can, and nearness where they cannot.
func (c *compiler) housePlaces() {
	middles, reusables := c.roomsOf(middleRoom), c.roomsOf(reusableRoom)
	subnetRooms := c.roomsAt(subnetLevel)
	byArithmetic := c.paperArithmetic(middles)
	if byArithmetic == nil {
		byArithmetic = c.roomsByRuns(middles)
	}
	var rest []*entity
	for _, host := range c.hosts {
		switch {
		case c.work.spent():
			return
		case c.isReusable(host):
			host.room = c.reusableRoomOf(host, reusables)
		case numbered(host.name("target"), middlePrefix) > 0:
			host.room = c.lobby
		case c.isVirtual(host) && len(subnetRooms) > 0:
			if host.room = cmp.Or(c.roomWith(host.origin, subnetRooms), byArithmetic[host]); host.room == nil {
				host.room = c.nearest(host.origin, subnetRooms)
			}
		default:
			rest = append(rest, host)
		}
	}
	// In a map of the paper's, every reusable room's host entity says so itself.
	candidates := those(c.rooms, func(r *room) bool { return r.kind != reusableRoom || r.closed() })
	for _, host := range rest {
		if !c.work.spend(4 * len(candidates)) {
			return
		}
		own := c.named[host.name("target")]
		host.room = c.roomOf(host.origin, those(candidates, func(r *room) bool {
			return (own == nil || own.room != r || r == c.lobby) && (r.kind != reusableRoom || r.has(host.origin) || !c.isVirtual(host))
		}))
	}
	grids := c.all(schema.Grid)
	for _, grid := range grids {
		grid.room = c.roomOf(grid.origin, c.rooms)
	}
	for _, e := range slices.Concat(c.hosts, grids) {
		if e.room != nil {
			c.settle(e)
		}
	}
}

func (c *compiler) isReusable(host *entity) bool {
	return c.reuse && (host.has("room") || host.has("reuseid"))
}

// isVirtual says whether a host entity stands for a virtual room.
func (c *compiler) isVirtual(host *entity) bool {
	return c.reuse && !c.isReusable(host) && (host.name("target") == reuseTarget || host.has("roomNo"))
}

func (c *compiler) reusableRoomOf(host *entity, reusables []*room) *room {
	number, standsIn := host.count("room"), c.roomWith(host.origin, reusables)
	i := slices.IndexFunc(reusables, func(r *room) bool { return r.number == number })
	switch {
	case standsIn != nil && number > 0 && standsIn.number != number:
		host.wrong("room", "make it %d, as this host entity stands in %s", standsIn.number, standsIn.title())
	case i >= 0:
		return reusables[i]
	case c.missingRooms[number]:
	case number > 0:
		c.missingRooms[number] = true
		c.errors.add(host.lineOf("room"), `reusable room %d has no entry point; put a misc_teleporter_dest with "targetname" "room%[1]d" in it`, number)
		c.adrift = true
	case len(reusables) > 0:
		if standsIn = c.roomOf(host.origin, reusables); !host.has("room") {
			c.errors.add(host.Line, `this host entity has a "reuseid" but no "room"; add "room" "%d"`, standsIn.number)
		}
	case !host.has("room"):
		c.errors.add(host.Line, `this host entity has a "reuseid" but no "room"; add the number of its reusable room`)
	}
	return standsIn
}

// paperArithmetic returns the middle rooms that follow from roomNo and the
// number of host entities in each room. If that number is not declared, it
// trusts the result only where it makes all rooms alike.
func (c *compiler) paperArithmetic(middles []*room) map[*entity]*room {
	virtual := those(c.hosts, c.isVirtual)
	each := c.world.count("numEntsPerMiddleLevelRoom")
	declared := each*len(middles) == len(virtual)
	if len(virtual) == 0 || len(middles) == 0 || len(virtual)%len(middles) != 0 {
		return nil
	}
	each = len(virtual) / len(middles)
	rooms, sums := map[*entity]*room{}, make([]Vector, len(middles))
	for _, host := range virtual {
		if number := host.count("roomNo"); number > 0 && number <= len(virtual) {
			i := (number - 1) / each
			rooms[host], sums[i] = middles[i], sums[i].plus(host.origin.minus(middles[i].anchor))
		}
	}
	if declared || alike(sums) {
		return rooms
	}
	return nil
}

func alike(offsets []Vector) bool {
	return !slices.ContainsFunc(offsets, func(v Vector) bool { return v.distance(offsets[0]) > 1 })
}

// roomWith returns the room that certainly has a point, or nil.
func (c *compiler) roomWith(point Vector, rooms []*room) *room {
	if !c.work.spend(len(rooms)) {
		return nil
	}
	for _, r := range rooms {
		if r.has(point) {
			return r
		}
	}
	return nil
}

func (c *compiler) roomOf(point Vector, rooms []*room) *room {
	if r := c.roomWith(point, rooms); r != nil {
		return r
	}
	return c.nearest(point, rooms)
}

// nearest returns the nearest of the rooms, preferring one that is in sight.
func (c *compiler) nearest(point Vector, rooms []*room) *room {
	const hidden = 4 // how much farther a room seems behind a wall
	if !c.work.spend(6 * len(rooms)) {
		return rooms[0]
	}
	gap := func(r *room) float64 { return r.core.gap(Box{point, point}) + r.anchor.distance(point)/100 }
	best := slices.MinFunc(rooms, func(a, b *room) int { return cmp.Compare(gap(a), gap(b)) })
	inSight := func(r *room) bool { return c.space.sees(point.up(probeHeight), r.anchor.up(probeHeight)) }
	if len(rooms) == 1 || inSight(best) {
		return best
	}
	least := gap(best) * hidden
	for _, r := range rooms {
		if gap(r) < least && inSight(r) {
			best, least = r, gap(r)
		}
	}
	return best
}

// settle adds a host entity or grid to its room, which grows to hold it.
func (c *compiler) settle(e *entity) {
	r := e.room
	if e.class == schema.Grid {
		corner := readGrid(e).First
		e.box = boxOf(e.origin.plus(corner), e.origin.minus(corner))
		r.grids = append(r.grids, e)
	} else {
		r.hosts = append(r.hosts, e)
	}
	r.core = r.core.union(e.box)
	switch {
	case r.bounds != nil && !r.bounds.box.holds(e.box) && !c.adrift:
		c.errors.add(e.Line, "this %s does not fit in the func_room of %s; move it, or enlarge the func_room at line %d", e.class.Name, r.title(), r.bounds.Line)
	case r.floods == nil || r.has(e.origin):
	case len(r.floods) < maxFloods && c.space.free(boxOf(e.origin.up(probeHeight))):
		c.floodFrom(r, e.origin)
	}
}
