package gamestate

import (
	"errors"
	"reflect"
	"slices"

	"github.com/flowhall/flowhall/gamestate/view"
	"github.com/flowhall/flowhall/rooms"
)

// maxAbsentees is the most people of a replay that a roster lists.
const maxAbsentees = 32

// haunting is a scene's view of the people in its World. They occupy no room.
type haunting struct {
	hauntedBy     *World
	peopleChanges uint64
	hauntings     int // counts changes of absentees

	// Replaced, never changed.
	ghosts    []view.Entity
	absentees []view.Absentee
}

func (s *scene) refreshGhosts(world *World) {
	if world == s.hauntedBy && world.peopleChanges == s.peopleChanges {
		return
	}
	s.hauntedBy, s.peopleChanges, s.ghosts = world, world.peopleChanges, nil
	var here, elsewhere []view.Absentee
	for i := range world.setup.People {
		p := &world.setup.People[i]
		room, err := rooms.ParseVirtual(p.Room)
		if err != nil {
			continue
		}
		absentee := view.Absentee{
			Person: p.Person, Name: clipped(p.Name), Role: view.Role(clipped(string(p.Role))),
			Where: view.Link{Text: world.sitedTitle(room.Subject), Room: room.String()},
		}
		if room == s.virtual && len(here) < view.MaxGhosts {
			absentee.Slot = new(view.FirstGhost + view.Slot(len(here)))
			here, s.ghosts = append(here, absentee), append(s.ghosts, avatar(p.Pose, view.Ghost))
		} else {
			elsewhere = append(elsewhere, absentee)
		}
	}
	all := slices.Concat(here, elsewhere[:min(len(elsewhere), maxAbsentees-len(here))])
	if !reflect.DeepEqual(all, s.absentees) {
		s.absentees = all
		s.hauntings++
	}
}

func (s *Stage) startRide(v *Visitor, id view.PersonID) error {
	if id != 0 && (!s.haunted || s.world.person(id) == nil) {
		return errors.New("that person is not in this replay at this time")
	}
	v.riding, v.followed = id, whereabouts{}
	return nil
}

var noRide = &view.Ride{}

// followRide takes a rider where their ghost has gone. The ride ends when the
// ghost leaves.
func (s *Stage) followRide(v *Visitor) *view.Ride {
	if v.riding == 0 {
		return noRide
	}
	p := s.world.person(v.riding)
	if p == nil {
		v.riding = 0
		return noRide
	}
	if p.whereabouts != v.followed {
		_ = s.shadow(v, p.Room, p.Selected) // if it is refused, the rider waits where they are
		v.followed = p.whereabouts
	}
	return &view.Ride{Person: p.Person, Name: clipped(p.Name), Pose: p.Pose}
}
