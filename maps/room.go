package maps

import (
	"slices"
	"strconv"
	"strings"

	"github.com/flowhall/flowhall/maps/internal/schema"
)

const maxRooms = 1024

// The names that the L3DGEWorld paper reserves, in lower case.
const (
	reuseTarget    = "l3dge"
	middlePrefix   = "middle"
	reusablePrefix = "room"
)

type level int

const (
	unreached level = iota - 1
	lobbyLevel
	subnetLevel
	hostLevel
)

var levelNames = schema.Room.Key("level").Choices

type roomKind int

const (
	staticRoom roomKind = iota
	middleRoom
	reusableRoom
	template
)

// A room is a Floor in the making.
type room struct {
	name    string
	kind    roomKind
	level   level
	number  int     // the X of middleX or roomX
	line    int     // where to report it
	arrival *entity // nil if it has no spawn point
	anchor  Vector  // a point within it

	bounds   *entity  // its func_room, or nil
	floods   []*flood // the space that its walls close in; nil if it is open
	core     Box      // around its arrival, places and teleporters
	entrance *entity  // the host entity that leads to it, or nil

	hosts, grids []*entity
	exits        []Box
	teleports    []teleport
	fittings     []*fitting
	pieces       []*piece
	own          []*piece // those that no neighbour has a part of
	box          Box
	lights       []Light

	floor *Floor
}

// has says whether a point is certainly in the room.
func (r *room) has(point Vector) bool {
	if r.bounds != nil {
		return r.bounds.box.contains(point)
	}
	return slices.ContainsFunc(r.floods, func(f *flood) bool { return f.has(point) })
}

func (r *room) closed() bool { return r.bounds != nil || r.floods != nil }

// title names the room in a message.
func (r *room) title() string {
	switch {
	case r.level == lobbyLevel:
		return "the lobby"
	case r.kind == template:
		return "the " + r.name + " template"
	case r.kind == reusableRoom:
		return "reusable room " + strconv.Itoa(r.number)
	case r.kind == middleRoom:
		return "middle room " + strconv.Itoa(r.number)
	}
	return "the room of " + strconv.Quote(r.name)
}

// numbered returns the X of a name such as middleX, or 0.
func numbered(name, prefix string) int {
	digits, found := strings.CutPrefix(name, prefix)
	number, err := strconv.ParseUint(digits, 10, 20)
	if !found || err != nil {
		return 0
	}
	return int(number)
}

// roomsOf returns the rooms of a kind, by number.
func (c *compiler) roomsOf(kind roomKind) []*room {
	rooms := those(c.rooms, func(r *room) bool { return r.kind == kind })
	slices.SortStableFunc(rooms, func(a, b *room) int { return a.number - b.number })
	return rooms
}

func (c *compiler) roomsAt(level level) []*room {
	return those(c.rooms, func(r *room) bool { return r.level == level })
}

func (c *compiler) template(level level) *room {
	for _, r := range c.rooms {
		if r.kind == template && r.level == level {
			return r
		}
	}
	return nil
}

// addRoom gives the room a name that no other has, and that suits a URL.
func (c *compiler) addRoom(r *room) {
	const longest = 32
	base := strings.Map(func(letter rune) rune {
		if letter >= 'a' && letter <= 'z' || letter >= '0' && letter <= '9' || letter == '-' {
			return letter
		}
		return '_'
	}, r.name[:min(len(r.name), longest)])
	if r.name = base; slices.ContainsFunc(c.rooms, func(other *room) bool { return other.name == base }) {
		r.name += "~" + strconv.Itoa(len(c.rooms))
	}
	c.rooms = append(c.rooms, r)
}

func (r *room) arriveAt(e *entity) {
	r.arrival, r.anchor, r.core, e.room = e, e.origin, e.box, r
}
