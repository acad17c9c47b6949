package gamestate

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/flowhall/flowhall/gamestate/view"
	"github.com/flowhall/flowhall/hierarchy"
	"github.com/flowhall/flowhall/hosts"
	"github.com/flowhall/flowhall/ingest/flow"
	"github.com/flowhall/flowhall/maps"
	"github.com/flowhall/flowhall/rooms"
)

// A scene is what an occupied room shows, shared by everyone in it.
type scene struct {
	seating
	haunting
	number    int // in the pool
	virtual   rooms.Virtual
	floor     *maps.Floor
	floorName string // tells the floors of different maps apart
	layout    *rooms.Layout
	labels    *Labels

	// What the rest was computed from.
	world   *World
	changes uint64
	edition int // counts computations

	scenery []view.Entity // replaced, never changed, since Frames share it
	objects [view.FirstArc]object
	others  hierarchy.Reading
	summary *view.Subject
	path    []view.Link
	scales  []view.Scale
}

// An object is what stands in a slot.
type object struct {
	identity
	label view.Label
	named bool
}

// An identity is all that an object's label is made from.
type identity struct {
	id     hierarchy.ID
	name   string // of a flow: its peer's
	opener flow.Opener
}

func newScene(number int, virtual rooms.Virtual, floor *maps.Floor, labels *Labels) *scene {
	return &scene{number: number, virtual: virtual, floor: floor, labels: labels, layout: rooms.NewLayout(*floor.Grid, virtual.Subject)}
}

func (s *scene) objectWith(label view.LabelID) (hierarchy.ID, error) {
	for i := range s.objects {
		if label != 0 && s.objects[i].label.ID == label {
			return s.objects[i].id, nil
		}
	}
	return hierarchy.ID{}, errors.New("that object has left the room")
}

func (s *scene) slotOf(id hierarchy.ID) (view.Slot, bool) {
	spot, shown := s.layout.Spot(id)
	return view.Slot(spot.Number), shown
}

// refresh recomputes the scene if the World has changed.
func (s *scene) refresh(world *World) {
	if world == s.world && world.changes == s.changes {
		return
	}
	tree, subject, size := world.tree, s.virtual.Subject, rooms.PageSize(*s.floor.Grid)
	known := s.objects
	s.world, s.changes = world, world.changes
	s.path, s.scales = pathTo(tree, s.virtual), scalesOf(subject.Level(), world.setup.Settings.Show)
	s.edition++

	page := tree.Page(subject, s.virtual.Page*size, size)
	hasOthers := page.Others.Members > 0 || page.Others.Total.Sum().Packets > 0
	s.layout.Arrange(page.Members, hasOthers)
	s.others, s.summary = page.Others, subjectOf(world, subject, subject)

	previousArcs := s.scenery[min(len(s.scenery), int(view.FirstArc)):]
	s.scenery, s.objects = make([]view.Entity, view.FirstPerson), [view.FirstArc]object{}
	for i := range page.Members {
		s.show(&page.Members[i], &known)
	}
	if hasOthers {
		s.show(&page.Others, &known)
	}
	s.orderByName()
	s.drawArcs(tree, previousArcs)
}

// show fills an object's slot. Known objects keep their labels.
func (s *scene) show(r *hierarchy.Reading, known *[view.FirstArc]object) {
	spot, _ := s.layout.Spot(r.ID)
	o, kind := known[spot.Number], [...]view.Kind{view.Others, view.Subnet, view.Host, view.Flow}[r.ID.Level()]
	directory, namesake := s.world.tree.Directory(), r.ID
	if kind == view.Flow {
		namesake = r.ID.End(1 - sideOf(r.ID, s.virtual.Subject))
	}
	if current := (identity{r.ID, nameOf(directory, namesake), r.Opener}); o.identity != current || kind == view.Others {
		text := captionOf(directory, r, s.virtual.Subject)
		if kind == view.Others {
			text = othersCaption(r, s.virtual.Subject)
		}
		o = object{identity: current, named: text.named, label: s.labels.of(r.ID, text)}
	}
	s.objects[spot.Number] = o

	entity := view.Entity{
		Kind:        kind,
		Label:       o.label.ID,
		Position:    pointOf(spot.Position),
		In:          figureOf(r.Rate.Bits(hierarchy.In)),
		Out:         figureOf(r.Rate.Bits(hierarchy.Out)),
		Within:      figureOf(r.Rate.Bits(hierarchy.Within)),
		Packets:     figureOf(10 * r.Rate.Packets()),
		Connections: view.FigureOf(uint64(r.Connections)),
		Bytes:       view.FigureOf(r.Total.Sum().Bytes),
	}
	if r.Scope == hosts.Local {
		entity.Flags |= view.Local
	}
	if r.Estimated {
		entity.Flags |= view.Estimated
	}
	dress(&entity, r, s.scales, s.world)
	s.scenery[spot.Number] = entity
}

// orderByName numbers the objects: named ones by name, then the rest by address.
func (s *scene) orderByName() {
	type entry struct {
		slot int
		name string
	}
	var entries []entry
	for slot := range s.objects[:view.MaxObjects] {
		if o := &s.objects[slot]; o.named {
			entries = append(entries, entry{slot, strings.ToLower(o.label.Title)})
		} else if o.label.ID != 0 {
			entries = append(entries, entry{slot, "\xff"})
		}
	}
	slices.SortFunc(entries, func(a, b entry) int {
		if order := cmp.Compare(a.name, b.name); order != 0 {
			return order
		}
		return s.objects[a.slot].id.Compare(s.objects[b.slot].id)
	})
	for order, entry := range entries {
		s.scenery[entry.slot].Order = uint8(order)
	}
}

// arcsByLevel is how many arcs a room can have and stay legible. In a host's
// room they all lead to the exit.
var arcsByLevel = [...]int{hierarchy.Network: 16, hierarchy.Subnet: 12, hierarchy.Host: 5}

// drawArcs joins the largest conversations. An arc that goes on keeps its slot.
func (s *scene) drawArcs(tree *hierarchy.Tree, previous []view.Entity) {
	end := func(id hierarchy.ID) (view.Slot, bool) {
		if id.Level() == hierarchy.Network {
			return view.ExitSlot, true
		}
		return s.slotOf(id)
	}
	subject, arcs := s.virtual.Subject, s.scenery[view.FirstArc:]
	var fresh []view.Entity
	for _, conversation := range tree.Conversations(subject, arcsByLevel[subject.Level()]) {
		from, fromShown := end(conversation.From)
		to, toShown := end(conversation.To)
		if !fromShown || !toShown {
			continue
		}
		arc := view.Entity{Kind: view.Arc, Ends: [2]view.Slot{from, to}, Colour: bitRateScale.Level(conversation.BitRate)}
		if i := slices.IndexFunc(previous, func(old view.Entity) bool { return old.Ends == arc.Ends }); i >= 0 {
			arcs[i] = arc
		} else {
			fresh = append(fresh, arc)
		}
	}
	for _, arc := range fresh {
		arcs[slices.Index(arcs, view.Entity{})] = arc
	}
}

func pointOf(v maps.Vector) view.Point {
	return view.Point{int16(math.Round(v[0])), int16(math.Round(v[1])), int16(math.Round(v[2]))}
}

func figureOf(value float64) view.Figure { return view.FigureOf(uint64(min(math.Round(value), 1<<63))) }
