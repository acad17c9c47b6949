package maps

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/flowhall/flowhall/maps/objects"
)

const (
	maxObjects = 2048 // of a map
	// maxObjectText is the most bytes of a value that is shown or logged.
	maxObjectText = 80
	// objectDrop is how far below a point object the ground may be.
	objectDrop = 64
)

// An Object is how a shared object looks at rest.
type Object struct {
	ID       string  `json:"id"`
	Kind     string  `json:"kind"`
	Title    string  `json:"title"`
	Parent   string  `json:"parent,omitempty"`
	Position Vector  `json:"position"` // the middle of its foot
	Yaw      float64 `json:"yaw"`
	Box

	Meshes []Mesh  `json:"meshes"`
	Solids []Solid `json:"solids"` // while it is not on
	Volume *Box    `json:"volume"` // that a walker works it by entering, or nil

	Idle       bool           `json:"idle"` // it is wired to nothing
	Properties map[string]any `json:"properties"`
}

// A fitting is an object in the making.
type fitting struct {
	*entity
	wired *objects.Object
	drawn Object
}

func (e *entity) isObject() bool { return e.class != nil && e.class.Object != nil }

// houseObjects puts each object in a room.
func (c *compiler) houseObjects() {
	for i, e := range those(c.entities, (*entity).isObject) {
		if i == maxObjects {
			c.errors.add(e.Line, "the map has more than %d objects; remove some, or use templates", maxObjects)
			return
		}
		e.faults, e.room = &c.errors, c.roomOf(e.box.centre(), c.rooms)
		if len(e.room.fittings) == objects.MaxPerRoom {
			c.errors.add(e.room.line, "%s has more than %d objects; remove some", e.room.title(), objects.MaxPerRoom)
			c.adrift = true
			continue
		}
		e.room.fittings = append(e.room.fittings, &fitting{entity: e, wired: &objects.Object{Kind: e.class.Object, Values: e.objectValues()}})
	}
}

func (e *entity) objectValues() map[string]string {
	values := map[string]string{}
	for _, key := range e.class.Object.AllKeys() {
		value := cmp.Or(e.name(key.Name), key.Default)
		switch key.Type {
		case objects.Text:
			if value = cmp.Or(e.text(key.Name), key.Default); len(value) > maxObjectText || !utf8.ValidString(value) || strings.ContainsFunc(value, unicode.IsControl) {
				e.wrong(key.Name, "make it one line of UTF-8, of at most %d bytes", maxObjectText)
			}
		case objects.Number:
			number, _ := e.number(key.Name)
			value = strconv.FormatFloat(number, 'g', -1, 64)
		case objects.Flag:
			if value = "0"; e.isOn(key.Name) || !e.has(key.Name) && key.Default == "1" {
				value = "1"
			}
		case objects.Choice:
			if !slices.Contains(key.Choices, value) {
				e.wrong(key.Name, "make it one of %s", strings.Join(key.Choices, ", "))
				value = key.Default
			}
		case objects.Name:
			if value != "" && !objects.IsName(value) {
				e.wrong(key.Name, objects.NameRule)
			}
		default:
		}
		values[key.Name] = value
	}
	e.checkForeignKeys(values)
	return values
}

// checkForeignKeys reports keys that the object would ignore, though its maker
// relies on them. It never repeats their values, which may be secret.
func (e *entity) checkForeignKeys(own map[string]string) {
	for _, key := range []string{"url", "command", "cmd", "exec"} {
		if e.has(key) {
			e.faults.add(e.lineOf(key), "a map never holds a URL or a command; remove %q, and name a webhook of the server's settings in an obj_webhook", key)
		}
	}
	for _, key := range []string{"lock", "role", "target", "parent"} {
		if _, taken := own[key]; !taken && e.has(key) {
			e.faults.add(e.lineOf(key), "an %s has no %q; remove it, or move it to a switch or trigger", e.class.Name, key)
		}
	}
}

// fit gives an object its geometry and its id, and returns its bounds in the map.
func (c *compiler) fit(f *fitting, s *space, reach Box) Box {
	kind, origin, bounds := f.wired.Kind, f.room.floor.Origin, f.box
	foot := Vector{bounds.centre()[0], bounds.centre()[1], bounds.Min[2]}
	if kind.Width > 0 {
		foot = standing(s, f.origin, objectDrop)
		bounds = boxOf(foot).padded(float64(kind.Width)/2, 0, float64(kind.Height))
	} else if len(f.pieces) == 0 {
		c.errors.add(f.Line, "this %s has no brush that is seen or solid; draw one", f.class.Name)
	}
	if !reach.holds(bounds) && !c.adrift {
		c.errors.add(f.Line, "this %s is too far from the places of %s; move it into a room", f.class.Name, f.room.title())
	}
	alone, geometry := *f.room, Floor{Origin: origin}
	alone.pieces = f.pieces
	c.furnish(&alone, &geometry, reach)
	at := foot.minus(origin)
	f.wired.ID = cmp.Or(f.name("targetname"), fmt.Sprintf("%s@%v,%v,%v", kind.Name, round(at[0], 1), round(at[1], 1), round(at[2], 1)))
	f.drawn = Object{
		ID: f.wired.ID, Kind: kind.Name, Title: f.wired.Title(), Position: at.rounded(), Yaw: round(f.yaw(), 1), Box: bounds.minus(origin).rounded(),
		Meshes: geometry.Meshes, Solids: geometry.Solids, Properties: f.wired.Properties(),
	}
	if radius := f.wired.Number("radius"); radius > 0 {
		f.drawn.Volume = new(boxOf(at).padded(radius, 0, playerHeight).rounded())
	}
	if kind.Hidden {
		return nothing
	}
	return bounds
}

// wireObjects joins the objects, and gives each Floor its own.
func (c *compiler) wireObjects() {
	var rooms []*objects.Room
	fittings := map[*objects.Object]*fitting{}
	for _, r := range c.rooms {
		wiring := &objects.Room{Title: r.title(), Lobby: r == c.lobby}
		for _, f := range r.fittings {
			if twin := wiring.Find(f.wired.ID); twin == nil {
				wiring.Objects, fittings[f.wired] = append(wiring.Objects, f.wired), f
			} else if !c.adrift {
				c.errors.add(f.lineOf("targetname"), `the object at line %d is %.60q too; give each in %s a "targetname" of its own`, fittings[twin].Line, twin.ID, r.title())
			}
		}
		r.floor.Wiring, r.floor.Objects, rooms = wiring, []Object{}, append(rooms, wiring)
	}
	if c.adrift {
		return
	}
	objects.Wire(rooms)
	for _, r := range c.rooms {
		for _, o := range r.floor.Wiring.Objects {
			f := fittings[o]
			c.reportFaults(f)
			if f.drawn.Idle = o.Idle; o.Parent != nil {
				f.drawn.Parent = o.Parent.ID
			}
			if !o.Kind.Hidden {
				r.floor.Objects = append(r.floor.Objects, f.drawn)
			}
		}
	}
	c.checkReusableObjects()
}

func (c *compiler) reportFaults(f *fitting) {
	for _, fault := range f.wired.Faults {
		list := &c.errors
		if fault.Warning {
			list = &c.warnings
		}
		list.add(f.lineOf(fault.Key), "%s", fault.Message)
	}
}

// checkReusableObjects warns of objects that a host's room would have only at times.
func (c *compiler) checkReusableObjects() {
	reusables := c.roomsOf(reusableRoom)
	for i, r := range reusables {
		next := reusables[(i+1)%len(reusables)]
		for _, f := range r.fittings {
			if twin := next.floor.Wiring.Find(f.wired.ID); twin == nil || twin.Kind != f.wired.Kind {
				c.warnings.add(f.Line, "%s has no %s %.60q, so hosts have it only at times; copy it to every reusable room", next.title(), f.class.Name, f.wired.ID)
			}
		}
	}
}
