package maps

import (
	"cmp"
	"slices"
	"strings"

	"github.com/flowhall/flowhall/maps/internal/schema"
)

// maxTeleporters is the most exits, and the most teleporters, of one room.
const maxTeleporters = 256

// A teleport leads to a destination in the same room.
type teleport struct {
	Box
	to *entity
}

func isTeleporter(e *entity) bool {
	return e.class == schema.Teleporter || e.classname == "misc_teleporter" || e.classname == "target_teleporter"
}

// connectTeleporters makes an exit of each teleporter that leaves its room, and
// reports the rooms that have none.
func (c *compiler) connectTeleporters() {
	teleporters := those(c.entities, func(e *entity) bool {
		if relay := c.named[e.name("target")]; strings.HasPrefix(e.classname, "trigger_") && relay != nil && relay.classname == "target_teleporter" {
			return true
		}
		return isTeleporter(e) && e.classname != "target_teleporter"
	})
	for _, e := range teleporters {
		e.room = c.roomOf(e.box.centre(), c.rooms)
	}
	c.pairExits(teleporters)
	broken := map[*room]bool{}
	for _, e := range teleporters {
		if !c.connect(e) {
			broken[e.room] = true
		}
	}
	for _, r := range c.rooms[1:] {
		if target := "parent"; len(r.exits) == 0 && !broken[r] && !c.adrift {
			if r.kind == reusableRoom {
				target = middlePrefix
			}
			c.errors.add(r.line, `%s has no exit; put a trigger_teleport with "target" %q in it`, r.title(), target)
		}
	}
}

// pairExits settles what nearness may get wrong in rooms without walls. Of as
// many teleporters as rooms, with one target, each room has one.
func (c *compiler) pairExits(teleporters []*entity) {
	byTarget := map[string][]*entity{}
	for _, e := range teleporters {
		byTarget[e.name("target")] = append(byTarget[e.name("target")], e)
	}
	middles, reusables := c.roomsOf(middleRoom), c.roomsOf(reusableRoom)
	for target, exits := range byTarget {
		rooms := middles
		if target == middlePrefix {
			rooms = reusables
		}
		likely := func(e *entity) bool {
			return target == middlePrefix || e.room.kind == middleRoom || e.room.kind == reusableRoom && len(byTarget[middlePrefix]) == len(reusables)
		}
		certain := func(e *entity) bool { return e.room.has(e.box.centre()) }
		if len(exits) != len(rooms) || slices.ContainsFunc(rooms, (*room).closed) || !slices.ContainsFunc(exits, likely) || slices.ContainsFunc(exits, certain) {
			continue
		}
		if destination := c.named[target]; destination != nil && destination.room == nil {
			destination.room = c.lobby
		}
		served := map[*room]bool{}
		for _, exit := range exits {
			served[exit.room] = true
		}
		if slices.ContainsFunc(rooms, func(r *room) bool { return !served[r] }) {
			for i, r := range c.pairByOffset(exits, rooms) {
				exits[i].room = r
			}
		}
	}
}

// pairByOffset returns the room of each exit, if all rooms have theirs at about
// the same offset from the arrival point, and else nil.
func (c *compiler) pairByOffset(exits []*entity, rooms []*room) (paired []*room) {
	var offset Vector // the mean is the same however they are paired
	for i, r := range rooms {
		offset = offset.plus(exits[i].box.centre().minus(r.anchor).times(1 / float64(len(rooms))))
	}
	for _, exit := range exits {
		anchor := exit.box.centre().minus(offset)
		best := slices.MinFunc(rooms, func(a, b *room) int { return cmp.Compare(a.anchor.distance(anchor), b.anchor.distance(anchor)) })
		rival := func(r *room) bool { return r != best && r.anchor.distance(anchor) < 2*best.anchor.distance(anchor) }
		if !c.work.spend(4*len(rooms)) || slices.Contains(paired, best) || slices.ContainsFunc(rooms, rival) {
			return nil
		}
		paired = append(paired, best)
	}
	return paired
}

// connect returns false if it reported the teleporter.
func (c *compiler) connect(e *entity) bool {
	r, volume, target := e.room, e.box, e.name("target")
	if volume.size() == (Vector{}) {
		volume = volume.padded(32, playerOriginHeight, 64)
	}
	destination := c.destinationOf(e)
	if destination != nil && destination.room == nil {
		destination.room = c.roomOf(destination.origin, c.rooms)
	}
	goesUp := destination == nil && (target == middlePrefix || target == "parent") || target == middlePrefix && r.kind == reusableRoom
	stays := !goesUp && destination != nil && destination.room == r
	switch {
	case target == "":
		e.faults.add(e.Line, `this teleporter has no target; add "target" with a destination's name, or "parent" for an exit`)
		return false
	case destination == nil && !goesUp:
		c.leadsNowhere(e, e.faults)
		return false
	case stays && len(r.teleports) == maxTeleporters:
		c.errors.add(r.line, "%s has more than %d teleporters; remove some", r.title(), maxTeleporters)
		return false
	case stays:
		r.teleports = append(r.teleports, teleport{volume, destination})
		r.core = r.core.including(destination.origin)
	case r == c.lobby:
		if !c.adrift {
			c.warnings.add(e.Line, "this teleporter would leave the lobby, and does nothing; people go down by touching an object")
		}
		return false
	case len(r.exits) == maxTeleporters:
		c.errors.add(r.line, "%s has more than %d exits; remove some", r.title(), maxTeleporters)
		return false
	default:
		if !goesUp && !c.adrift && !r.isBelow(destination.room) {
			c.warnings.add(e.lineOf("target"), `this exit of %s aims at %s, but leads one level up; make its target "parent"`, r.title(), destination.room.title())
		}
		r.exits = append(r.exits, volume)
	}
	r.core = r.core.including(volume.centre())
	return true
}

func (r *room) isBelow(other *room) bool {
	if r.entrance != nil {
		return r.entrance.room == other
	}
	return r.level == unreached || r.level == subnetLevel && other.level == lobbyLevel
}

// destinationOf follows a teleporter's target, also through a target_teleporter. It may return nil.
func (c *compiler) destinationOf(e *entity) *entity {
	destination := c.named[e.name("target")]
	if destination != nil && destination.classname == "target_teleporter" && c.named[destination.name("target")] != nil {
		return c.named[destination.name("target")]
	}
	return destination
}
