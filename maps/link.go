package maps

import (
	"fmt"
	"maps"
	"slices"

	"github.com/flowhall/flowhall/maps/internal/schema"
)

// linkRooms follows the targets of host entities down from the lobby.
func (c *compiler) linkRooms() {
	dangling, nameless := false, false
	for _, host := range c.hosts {
		target := host.name("target")
		if destination := c.named[target]; target != "" && target != reuseTarget && (destination == nil || destination.class == schema.Host) {
			c.leadsNowhere(host, &c.errors)
			dangling = true
			nameless = nameless || numbered(target, middlePrefix) > 0
		}
	}
	// The places of a middle room that has lost its name are now in another.
	c.adrift = c.adrift || nameless && !c.allCertain()
	for _, from := range []level{lobbyLevel, subnetLevel, hostLevel} {
		for _, r := range c.roomsAt(from) {
			for _, host := range r.hosts {
				c.link(r, host)
			}
		}
	}
	for _, r := range c.rooms {
		switch {
		case dangling || c.adrift || r.entrance != nil:
		case r.kind == middleRoom:
			c.warnings.add(r.line, `no place leads to %s; put an info_host with "target" %q in the lobby`, r.title(), r.name)
		case r.level == unreached:
			c.warnings.add(r.line, "%s cannot be reached from the lobby; lead a host entity of the lobby or a middle room to it", r.title())
		}
	}
}

// allCertain says whether walls or a func_room hold every host entity in its room.
func (c *compiler) allCertain() bool {
	return !slices.ContainsFunc(c.hosts, func(e *entity) bool { return e.room == nil || !e.room.has(e.origin) || len(e.room.floods) > 1 })
}

func (c *compiler) link(from *room, host *entity) {
	line, target := host.lineOf("target"), host.name("target")
	if target == reuseTarget {
		c.linkToPool(from, host)
		return
	} else if target == "" && c.isVirtual(host) {
		c.warnings.add(line, `this host entity has a "roomNo" but no target; add "target" "L3DGE"`)
	}
	destination := c.named[target]
	if destination == nil || destination.room == nil || destination.class == schema.Host {
		return
	}
	switch to := destination.room; {
	case to.kind == template && to.level == from.level+1:
	case from.level == hostLevel:
		c.warnings.add(line, "%s shows flows, which lead nowhere; remove this target", from.title())
	case to.kind == reusableRoom:
		c.errors.add(line, `the target %.40q is a reusable room; from a middle room, lead to those with "L3DGE" and a "roomNo"`, host.text("target"))
	case to.level != unreached && to.level != from.level+1:
		c.errors.add(line, "the target %.40q is not one level below %s; lead to a room of its own", host.text("target"), from.title())
	case to.entrance != nil:
		c.warnings.add(line, "the host entity at line %d leads to %s too, so this one gets a copy; draw a room for each", to.entrance.Line, to.title())
	default:
		to.entrance, to.level = host, from.level+1
	}
}

func (c *compiler) linkToPool(from *room, host *entity) {
	switch {
	case c.adrift:
	case from.level != subnetLevel:
		c.adrift = true
		c.errors.add(host.lineOf("target"),
			`the target "L3DGE" is for middle rooms, but this is %s; put a misc_teleporter_dest named "middle1" or the like in each middle room`, from.title())
	case host == from.hosts[0] && !slices.ContainsFunc(c.rooms, func(r *room) bool { return r.level == hostLevel && r.kind != staticRoom }):
		c.adrift = true
		c.errors.add(host.lineOf("target"), `the target "L3DGE" leads nowhere, as there is no reusable room; draw one with a misc_teleporter_dest named "room1"`)
	}
}

func (c *compiler) leadsNowhere(e *entity, faults *faultList) {
	const mostCompared = 2048
	target := e.text("target")
	remedy := fmt.Sprintf(`add a misc_teleporter_dest with "targetname" %.40q, or change the target`, target)
	if len(faults.kept) < maxFaults && len(c.named) < mostCompared && len(target) < 64 && numbered(e.name("target"), middlePrefix) == 0 {
		for _, name := range append([]string{"L3DGE", middlePrefix, "parent"}, slices.Sorted(maps.Keys(c.named))...) {
			if slips := schema.Slips(target, name); slips <= 1 && name != e.name("target") {
				remedy = fmt.Sprintf("did you mean %q?", name)
				break
			}
		}
	}
	faults.add(e.lineOf("target"), "the target %.40q leads nowhere; %s", target, remedy)
}
