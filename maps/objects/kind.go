// Package objects holds the kinds of shared object that a map may wire up, one
// file for each: its keys, its checks and its state machine. All of it is pure.
// The compiler, the World and the protocol know only what all kinds share.
package objects

import "slices"

// ClassPrefix and a Kind's name make its class in a map.
const ClassPrefix = "obj_"

// A Kind is one sort of object. Any of its functions may be nil.
type Kind struct {
	Name   string
	Help   string
	Colour [3]int // in an editor, up to 255
	// Width and Height are those of a point entity, and 0 for one made of brushes.
	Width, Height int
	Hidden        bool  // it is wiring, which no client sees
	Solid         bool  // its brushes stop a walker while it is not on
	Personal      bool  // working it changes nothing that others share, so a replay allows it
	sends         bool  // it has targets
	keys          []Key // beside those that AllKeys adds

	// check reports an object's mistakes, with Object.wrong.
	check func(o *Object)
	// idle returns how an object is wired to nothing, and the remedy, or "".
	idle func(o *Object) string
	// attach returns why an object cannot work in a room, which disables it there.
	attach func(o *Object, s *Situation) error

	// rests says whether an object is on until somebody changes it.
	rests func(o *Object) bool
	// shares names a state that is the same in every room.
	shares func(o *Object) string
	// show says what an object is like for a person.
	show func(o *Object, state State, s *Situation) Look
	// work takes a person's request, and signal that of an object that targets it.
	work, signal func(o *Object, r *request, on bool) error
	// guard returns why a person may not work the objects that have this for their lock.
	guard func(o *Object, s *Situation) error
}

// A Type is that of a Key's value.
type Type int

// The types.
const (
	Text      Type = iota
	Number         // from Min to Max
	Flag           // 1 or 0
	Choice         // one of Choices
	Word           // in any letter case
	Words          // a list of those
	Reference      // a list of objects' names
	Name           // the object's own
)

// A Key is a property of an object.
type Key struct {
	Name     string
	Type     Type
	Default  string
	Min, Max float64
	Choices  []string
	public   bool   // clients get it
	Help     string // without quotes, which an .fgd file cannot hold
}

// The roles, each of which includes those before it.
const (
	viewer   = "viewer"
	operator = "operator"
	admin    = "admin"
)

var roles = []string{viewer, operator, admin}

// radius gives a kind a volume that works it when a walker enters.
func radius(fallback string) Key {
	return Key{Name: "radius", Type: Number, Default: fallback, Max: 1024, Help: "A walker who comes this near works it; 0 is never"}
}

var kinds []*Kind

// register adds a Kind. It must be called from an init function.
func register(kind *Kind) { kinds = append(kinds, kind) }

// Kinds returns all that are registered.
func Kinds() []*Kind { return slices.Clone(kinds) }

// AllKeys returns the Kind's own keys, after those that follow from what it does.
func (k *Kind) AllKeys() []Key {
	keys := []Key{{Name: "targetname", Type: Name, Help: "Its id, by which other objects name it"}}
	if !k.Hidden {
		keys = append(keys,
			Key{Name: "title", Help: "What people see it called"},
			Key{Name: "parent", Type: Reference, Help: "The object that it moves with, and is disabled with"})
	}
	keys = append(keys, Key{Name: "disabled", Type: Flag, Default: "0", Help: "1 takes it out of use"})
	if k.sends {
		keys = append(keys, Key{Name: "target", Type: Reference, Help: "The objects in its room that it works, with spaces between them"})
	}
	if k.work != nil {
		role := Key{Name: "role", Type: Choice, Choices: roles, Default: operator, Help: "The least role that may work it"}
		if k.Personal {
			role.Default = viewer
		}
		keys = append(keys, Key{Name: "lock", Type: Reference, Help: "The lock in its room that guards it"}, role)
	}
	return append(keys, k.keys...)
}
