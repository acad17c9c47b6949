package objects

import (
	"fmt"
	"slices"
)

var keyBox = new(Kind)

func init() {
	*keyBox = Kind{
		Name: "keybox", Help: "Holds a key, which one person carries at a time", Colour: [3]int{255, 224, 96}, Width: 40, Height: 56,
		keys: []Key{{Name: "key", Type: Word, Default: "on-call", public: true, Help: "The key's name; boxes with the same name share one key"}},
		check: func(o *Object) {
			if key := o.Values["key"]; !IsName(key) {
				o.wrong("key", `"key" is %.40q; %s`, key, NameRule)
			} else if slices.Contains(roles, key) {
				o.wrong("key", "the key %q is a role, which no box can hand out; give it another name", key)
			}
		},
		idle: func(o *Object) string {
			return either(o.room.anywhere(lock, "keys", o.Values["key"]), "", fmt.Sprintf(`add %q to the "keys" of an obj_lock`, o.Values["key"]))
		},
		shares: func(o *Object) string { return o.Values["key"] },
		show: func(_ *Object, state State, s *Situation) Look {
			look := Look{On: state.On, Text: either(state.On, "Carried by "+state.By, "In its box"), Verb: "Take the key", Next: true}
			if state.On && (carries(s, state) || s.is(admin)) {
				look.Verb, look.Next = "Put the key back", false
			}
			return look
		},
		work: moveKey,
	}
	register(keyBox)
}

func carries(s *Situation, key State) bool { return s.Person != 0 && key.Holder == s.Person }

func whoCarries(s *Situation, key State) string {
	return either(key.By == s.User, "you carry in another window", key.By+" carries")
}

// moveKey lets an admin put back a key that somebody else has walked off with.
func moveKey(box *Object, r *request, take bool) error {
	state, key := box.State(r.Situation), "the "+box.Values["key"]+" key"
	own := carries(r.Situation, state)
	switch {
	case take && own, !take && !state.On:
		return nil
	case state.On && !own && (take || !r.is(admin)):
		return fmt.Errorf("this is %s, which %s", key, whoCarries(r.Situation, state))
	case take:
		r.What = "took " + key
	default:
		r.What = "put back " + key + either(own, "", ", which "+state.By+" carried")
	}
	r.Aloud = true
	r.put(box, State{On: take, Holder: r.Person, Ending: "The " + box.Values["key"] + " key is back in its box"})
	return nil
}
