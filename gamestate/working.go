package gamestate

import (
	"errors"
	"fmt"
	"net/netip"
	"slices"

	"github.com/flowhall/flowhall/gamestate/view"
	"github.com/flowhall/flowhall/hierarchy"
	"github.com/flowhall/flowhall/maps"
	"github.com/flowhall/flowhall/maps/objects"
)

// ErrUnchanged is what Decide makes of an Order that is already met.
var ErrUnchanged = errors.New("nothing is to be changed")

// An Order is a visitor's request of a shared object, for the live World to decide.
type Order struct {
	plan     *maps.Plan
	subject  hierarchy.ID
	object   *objects.Object
	on       bool
	role     view.Role
	webhooks []string
}

// SetWebhooks names those that the map's objects may call.
func (s *Stage) SetWebhooks(names []string) { s.webhooks = names }

// Work returns the Order for a work command. It is nil if the object concerns
// only the visitor, and has been worked.
func (s *Stage) Work(v *Visitor, command view.Command) (*Order, error) {
	object := v.scene.floor.Wiring.Find(command.Object)
	if object == nil || object.Kind.Hidden {
		return nil, fmt.Errorf("this room has no object called %.60q", command.Object)
	} else if !object.Kind.Personal && !s.haunted {
		return &Order{s.plan, v.scene.virtual.Subject, object, command.On, v.role, s.webhooks}, nil
	}
	outcome, err := object.Work(new(v.scene.situationOf(v)), command.On)
	if err == nil && outcome.Beam != "" {
		err = s.Do(v, view.Command{Action: view.Beam, Object: outcome.Beam})
	}
	return nil, err
}

// Decide returns what follows from the Order in the live World and under the
// server's plan, or why it is refused.
func (o *Order) Decide(w *World, plan *maps.Plan, actor Actor) (Worked, error) {
	if plan.Hash != o.plan.Hash {
		return Worked{}, errors.New("the map has just been reloaded; try again")
	} else if w.person(actor.Person) == nil { // nothing would return a key that they took
		return Worked{}, errors.New("you are not among the people here; connect again")
	}
	s := w.situationIn(o.subject)
	s.Person, s.User, s.Role, s.Webhooks = uint32(actor.Person), actor.User, string(o.role), o.webhooks
	outcome, err := o.object.Work(&s, o.on)
	switch {
	case err != nil:
		return Worked{}, err
	case outcome.What == "":
		return Worked{}, ErrUnchanged
	case len(w.setup.Objects)+len(outcome.Set) > maxObjectStates:
		return Worked{}, fmt.Errorf("%d objects may be away from their rest at once; turn some off", maxObjectStates)
	}
	worked := Worked{
		Actor: actor, Room: s.Room, Object: o.object.ID, On: outcome.On, What: outcome.What, Aloud: outcome.Aloud,
		Set: outcome.Set, Reset: outcome.Reset, Tags: outcome.Tags, Webhooks: outcome.Calls,
	}
	concern := func(prefix netip.Prefix) {
		if prefix.IsValid() && !slices.Contains(worked.About, prefix) {
			worked.About = append(worked.About, prefix)
		}
	}
	concern(prefixOf(o.subject))
	for _, state := range outcome.Set {
		concern(state.Mutes.Prefix)
	}
	for _, address := range outcome.Reset {
		state, _ := w.objectState(address)
		concern(state.Mutes.Prefix)
	}
	return worked, nil
}
