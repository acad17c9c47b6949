package maps

import (
	"cmp"
	"slices"

	"github.com/flowhall/flowhall/maps/internal/schema"
)

// findRooms makes a room of the lobby, of each template, and of each
// destination that a host entity leads to or that has a name of the paper's.
func (c *compiler) findRooms() {
	c.nameDestinations()
	c.readReuse()
	c.lobby = &room{name: levelNames[lobbyLevel], line: c.world.Line, core: nothing}
	c.addRoom(c.lobby)
	plainBounds := c.findTemplates()
	targeted := map[string]bool{}
	for _, host := range c.hosts {
		targeted[host.name("target")] = true
	}
	for _, e := range c.entities {
		if name := e.name("targetname"); c.named[name] == e && len(c.rooms) <= maxRooms {
			c.roomAround(e, name, targeted[name])
		}
	}
	c.findSpawns()
	for _, bounds := range plainBounds {
		c.work.spend(len(c.rooms))
		inside := those(c.rooms, func(r *room) bool { return r.bounds == nil && r.arrival != nil && bounds.box.contains(r.anchor) })
		if len(inside) == 1 {
			inside[0].bounds = bounds
		} else {
			c.warnings.add(bounds.Line, "this func_room holds the arrival points of %d rooms, and is ignored; draw it around one room", len(inside))
		}
	}
}

func (c *compiler) nameDestinations() {
	for _, e := range c.entities {
		name := e.name("targetname")
		if name == "" || e.class == schema.World || e.isObject() {
			continue
		}
		switch earlier := c.named[name]; {
		case earlier == nil, earlier.class != schema.Destination && e.class == schema.Destination:
			c.named[name] = e
		case e.class == schema.Destination && len(c.hosts) > 0 && numbered(name, middlePrefix)+numbered(name, reusablePrefix) > 0:
			c.errors.add(e.lineOf("targetname"), "the destination at line %d is named %q too; give each room a number of its own", earlier.Line, name)
			c.adrift = true
		}
	}
}

func (c *compiler) readReuse() {
	before := len(c.errors.kept)
	c.reuse = c.world.isOn("roomReuse")
	i := slices.IndexFunc(c.hosts, func(e *entity) bool { return e.name("target") == reuseTarget })
	if c.reuse || i < 0 {
		return
	}
	if c.reuse = true; len(c.errors.kept) == before {
		c.errors.add(c.hosts[i].lineOf("target"), `the target "L3DGE" leads nowhere while room reuse is off; set "roomReuse" "1" on worldspawn`)
	}
}

// findTemplates returns the func_rooms that have no level.
func (c *compiler) findTemplates() (plain []*entity) {
	for _, e := range c.all(schema.Room) {
		at := level(slices.Index(levelNames, e.name("level")))
		earlier := c.template(at)
		if at == lobbyLevel && c.lobby.bounds != nil {
			earlier = c.lobby
		}
		switch {
		case e.box.size() == Vector{}:
			c.errors.add(e.Line, "this func_room has no brush; draw one around the room")
			c.adrift = true
		case !e.has("level"):
			plain = append(plain, e)
		case at == unreached:
			e.wrong("level", "make it lobby, subnet or host")
			c.adrift = true
		case earlier != nil:
			c.errors.add(e.lineOf("level"), `the func_room at line %d has "level" %q too; keep one for each level`, earlier.line, levelNames[at])
			c.adrift = true
		case at == lobbyLevel:
			c.lobby.bounds, c.lobby.line, c.lobby.anchor = e, e.Line, e.box.centre()
		default:
			c.addRoom(&room{name: levelNames[at], kind: template, level: at, line: e.Line, bounds: e, anchor: e.box.centre(), core: nothing})
		}
	}
	return plain
}

func (c *compiler) roomAround(destination *entity, name string, targeted bool) {
	if destination.class == schema.Host {
		return
	}
	for _, r := range c.rooms[:min(len(c.rooms), len(levelNames))] {
		if r.kind == template && r.has(destination.origin) {
			if destination.room = r; r.arrival == nil {
				r.arriveAt(destination)
			}
			return
		}
	}
	r := &room{name: name, level: unreached, line: destination.Line}
	if r.number = numbered(name, middlePrefix); r.number > 0 && len(c.hosts) > 0 {
		r.kind, r.level = middleRoom, subnetLevel
	} else if r.number = numbered(name, reusablePrefix); r.number > 0 && c.reuse {
		r.kind, r.level = reusableRoom, hostLevel
	} else if !targeted {
		return
	}
	r.arriveAt(destination)
	c.addRoom(r)
}

// findSpawns chooses where people arrive in the templates and the lobby.
func (c *compiler) findSpawns() {
	spawns := c.all(schema.Start)
	if len(spawns) == 0 {
		spawns = those(c.entities, func(e *entity) bool {
			return slices.Contains([]string{"info_player_coop", "team_ctf_redspawn", "team_ctf_bluespawn"}, e.classname)
		})
	}
	for _, r := range c.roomsOf(template) {
		inside := func(e *entity) bool { return r.has(e.origin) }
		if i := slices.IndexFunc(spawns, inside); i >= 0 {
			r.arriveAt(spawns[i])
		}
		spawns = slices.DeleteFunc(spawns, inside)
	}
	if c.lobby.bounds != nil {
		spawns = those(spawns, func(e *entity) bool { return c.lobby.has(e.origin) })
	}
	// Spawn points may be strewn over all rooms, so take one that is nearest to a lobby place.
	top := slices.IndexFunc(c.hosts, func(e *entity) bool { return numbered(e.name("target"), middlePrefix) > 0 })
	rank := func(e *entity) float64 {
		if flags := e.numbers("spawnflags"); len(flags) == 1 && int(flags[0])&1 == 1 {
			return -1
		} else if top >= 0 {
			return e.origin.distance(c.hosts[top].origin)
		}
		return 0
	}
	if len(spawns) > 0 {
		c.lobby.arriveAt(slices.MinFunc(spawns, func(a, b *entity) int { return cmp.Compare(rank(a), rank(b)) }))
	} else if len(c.hosts) > 0 && c.lobby.bounds == nil {
		c.lobby.anchor = c.hosts[max(top, 0)].origin
	}
	for _, r := range c.rooms {
		if r.arrival == nil {
			c.doubts().add(r.line, "%s has no spawn point; put an info_player_start in it", r.title())
			r.core = Box{r.anchor, r.anchor}
		}
	}
}

// encloseRooms finds the walls of the rooms that have no func_room.
func (c *compiler) encloseRooms() {
	for _, r := range c.rooms {
		if r.bounds == nil && len(c.rooms) > 1 {
			c.floodFrom(r, r.anchor)
		}
	}
}

// floodFrom adds the closed space around a point to a room. If there is none, the room is open.
func (c *compiler) floodFrom(r *room, point Vector) {
	c.work.spend(4 * len(c.rooms))
	others := make([]Vector, 0, len(c.rooms))
	for _, other := range c.rooms {
		if other != r {
			others = append(others, other.anchor)
		}
	}
	if f := enclose(c.space, point, others); f != nil {
		r.floods = append(r.floods, f)
	} else {
		r.floods = nil
	}
}
