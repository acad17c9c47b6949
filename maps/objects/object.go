package objects

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// MaxPerRoom is the most objects of one room.
const MaxPerRoom = 64

// A Room is the objects of one drawn room. Once it is wired it never changes.
type Room struct {
	Title   string // as in a sentence
	Lobby   bool
	Objects []*Object // parents before their children

	all []*Room // of its map
}

// An Object is what a map says of one object.
type Object struct {
	Kind *Kind
	ID   string
	// Values has each key of the Kind, with defaults filled in. Numbers, flags and
	// choices are valid.
	Values map[string]string

	// Wire sets these.
	Parent *Object
	Idle   bool
	Faults []Fault

	room            *Room
	lock            *Object
	targets         []*Object
	targeted, locks bool // another object has it for a target, for its lock
}

// A Fault is a mistake in an object, or only a doubt.
type Fault struct {
	Key     string // at whose line to report it
	Message string // what is wrong; the remedy
	Warning bool
}

// Find returns the object with an id, or nil.
func (r *Room) Find(id string) *Object {
	if i := slices.IndexFunc(r.Objects, func(o *Object) bool { return o.ID == id }); i >= 0 {
		return r.Objects[i]
	}
	return nil
}

// anywhere reports whether the map has an object of a kind with a word in a key's value.
func (r *Room) anywhere(kind *Kind, key, word string) bool {
	return slices.ContainsFunc(r.all, func(room *Room) bool {
		return slices.ContainsFunc(room.Objects, func(o *Object) bool { return o.Kind == kind && slices.Contains(o.words(key), word) })
	})
}

// Title returns what people see the object called.
func (o *Object) Title() string {
	if strings.Contains(o.ID, "@") {
		return cmp.Or(o.Values["title"], o.Kind.Name)
	}
	return cmp.Or(o.Values["title"], o.ID)
}

// Number returns the value of a Number, or 0 if the Kind has no such key.
func (o *Object) Number(key string) float64 {
	value, _ := strconv.ParseFloat(o.Values[key], 64)
	return value
}

// flag returns the value of a Flag.
func (o *Object) flag(key string) bool { return o.Values[key] == "1" }

// words returns the parts of a value between spaces or commas.
func (o *Object) words(key string) []string {
	return strings.FieldsFunc(o.Values[key], func(c rune) bool { return c == ' ' || c == ',' })
}

// Properties returns the values of the public keys.
func (o *Object) Properties() map[string]any {
	properties := map[string]any{}
	for _, key := range o.Kind.keys {
		switch {
		case !key.public:
		case key.Type == Number:
			properties[key.Name] = o.Number(key.Name)
		case key.Type == Flag:
			properties[key.Name] = o.flag(key.Name)
		case key.Type == Words:
			properties[key.Name] = o.words(key.Name)
		default:
			properties[key.Name] = o.Values[key.Name]
		}
	}
	return properties
}

// wrong reports a mistake at a key.
func (o *Object) wrong(key, format string, args ...any) {
	o.Faults = append(o.Faults, Fault{Key: key, Message: fmt.Sprintf(format, args...)})
}

func (o *Object) doubt(key, format string, args ...any) {
	o.Faults = append(o.Faults, Fault{Key: key, Message: fmt.Sprintf(format, args...), Warning: true})
}

func (o *Object) class() string { return ClassPrefix + o.Kind.Name }

// IsName reports whether a word in lower case can name an object or a key.
func IsName(word string) bool {
	const longest = 40
	return word != "" && len(word) <= longest && strings.Trim(word, "abcdefghijklmnopqrstuvwxyz0123456789-_.") == ""
}

// NameRule is the remedy for what is no name.
const NameRule = "use up to 40 letters, digits, dots, hyphens and underscores"
