package objects

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

const maxLockKeys = 4

var lock = new(Kind)

func init() {
	*lock = Kind{
		Name: "lock", Help: "Lets only the carriers of a key work the objects that name it", Colour: [3]int{255, 96, 96}, Width: 24, Height: 40,
		keys: []Key{{Name: "keys", Type: Words, public: true, Help: "The keys and roles that fit, with spaces between them; one is enough"}},
		check: func(o *Object) {
			keys := o.words("keys")
			if len(keys) == 0 || len(keys) > maxLockKeys {
				o.wrong("keys", `this lock has %d "keys"; name from 1 to %d keys or roles`, len(keys), maxLockKeys)
				return
			}
			for _, key := range keys {
				if !slices.Contains(roles, key) && !o.room.anywhere(keyBox, "key", key) {
					o.wrong("keys", `the key %.40q is in no box; add an obj_keybox with "key" %.40[1]q, or name a role`, key)
				}
			}
		},
		idle: func(o *Object) string {
			return either(o.locks, "", `make it the "lock" of a switch, trigger or door`)
		},
		show: func(o *Object, _ State, s *Situation) Look {
			open := tryKeys(o, s) == nil
			return Look{On: open, Text: either(open, "Opens for you", "Locked")}
		},
		guard: tryKeys,
	}
	register(lock)
}

func tryKeys(o *Object, s *Situation) error {
	var needs []string
	for _, key := range o.words("keys") {
		isRole := slices.Contains(roles, key)
		switch state, out := s.States(Address{ID: key, Kind: keyBox.Name}); {
		case isRole && s.is(key), out && carries(s, state):
			return nil
		case isRole:
			needs = append(needs, "the role "+key)
		case out:
			needs = append(needs, fmt.Sprintf("the %s key, which %s", key, whoCarries(s, state)))
		default:
			needs = append(needs, fmt.Sprintf("the %s key, which is in its box", key))
		}
	}
	return errors.New("this needs " + strings.Join(needs, ", or "))
}
