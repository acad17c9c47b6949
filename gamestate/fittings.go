package gamestate

import (
	"math"
	"slices"
	"time"

	"github.com/flowhall/flowhall/gamestate/view"
	"github.com/flowhall/flowhall/maps/objects"
)

// fittings are a scene's shared objects, as of one version of its World.
type fittings struct {
	version   version
	situation objects.Situation
	keys      map[view.PersonID][]string
	states    map[standpoint][]view.Object
	turning   []turning
}

// A standpoint is all by which people's views of the objects differ. It names
// only those who carry something.
type standpoint struct {
	role   view.Role
	person view.PersonID
}

type turning struct {
	id    string
	speed float64
	start int64
}

func (s *scene) currentFittings() *fittings {
	world, f := s.stage.world, &s.fittings
	if f.version == world.version() {
		return f
	}
	*f = fittings{version: world.version(), situation: world.situationIn(s.virtual.Subject), states: map[standpoint][]view.Object{}}
	f.situation.Past, f.situation.Webhooks = s.stage.haunted, s.stage.webhooks
	f.situation.Alerted = s.stage.currentWatch().alarms(s.virtual.Subject)
	f.keys = map[view.PersonID][]string{}
	for _, state := range world.setup.Objects {
		if state.Holder != 0 && !s.stage.haunted { // a replay's people are not today's
			f.keys[view.PersonID(state.Holder)] = append(f.keys[view.PersonID(state.Holder)], state.ID)
		}
	}
	for _, o := range s.floor.Wiring.Objects {
		if look := o.Look(&f.situation); look.Speed != 0 {
			f.turning = append(f.turning, turning{o.ID, look.Speed, look.Start})
		}
	}
	return f
}

func (s *scene) situationOf(v *Visitor) objects.Situation {
	situation := s.currentFittings().situation
	if situation.Role = string(v.role); !situation.Past {
		situation.Person = uint32(v.person)
	}
	return situation
}

// objectsFor returns the room's objects as they are for a visitor. It returns what
// they were last shown if that still holds.
func (s *scene) objectsFor(v *Visitor) *view.Objects {
	f, from, last := s.currentFittings(), standpoint{role: v.role}, v.last.Objects
	if last != nil && v.fitted == f.version {
		return last
	}
	keys := f.keys[v.person]
	if v.fitted = f.version; keys != nil {
		from.person = v.person
	}
	if f.states[from] == nil {
		f.states[from] = describeObjects(s.floor.Wiring, new(s.situationOf(v)))
	}
	if last != nil && slices.Equal(last.Keys, keys) && slices.Equal(last.States, f.states[from]) {
		return last
	}
	return &view.Objects{Visit: v.visit, Keys: append([]string{}, keys...), States: f.states[from]}
}

func describeObjects(room *objects.Room, s *objects.Situation) []view.Object {
	// With these, a room's 64 objects fit in one Update.
	const maxText, maxRefusal = 100, 300
	described := []view.Object{}
	for _, o := range room.Objects {
		if o.Kind.Hidden {
			continue
		}
		look, state := o.Look(s), o.State(s)
		object := view.Object{
			ID: o.ID, On: look.On, Disabled: o.Disabled(s) != nil, Text: clippedTo(look.Text, maxText), Verb: look.Verb, Next: look.Next,
			By: clipped(state.By), Since: moment(state.Since), Until: moment(state.Until),
		}
		if look.Verb != "" {
			_, refusal := o.Work(s, look.Next)
			object.Refusal = clippedTo(view.Command{}.Reply(refusal).Error, maxRefusal)
		}
		described = append(described, object)
	}
	return described
}

// moment returns the zero Time for the second 0.
func moment(second int64) time.Time {
	if second == 0 {
		return time.Time{}
	}
	return time.Unix(second, 0).UTC()
}

// Targets returns where the objects that turn in the visitor's room stand at the
// start of a second. The visitor must be on a Stage.
func (v *Visitor) Targets(second int64) []view.Target {
	targets := []view.Target{}
	for _, t := range v.scene.currentFittings().turning {
		angle := math.Mod(t.speed*float64(second-t.start), 360)
		targets = append(targets, view.Target{ID: t.id, Angle: math.Round(100*math.Mod(angle+360, 360)) / 100, Speed: t.speed})
	}
	return targets
}
