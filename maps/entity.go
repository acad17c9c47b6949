package maps

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/flowhall/flowhall/maps/internal/mapfile"
	"github.com/flowhall/flowhall/maps/internal/schema"
)

// An entity reads typed values from keys, and reports those that are wrong.
type entity struct {
	mapfile.Entity
	classname string        // in lower case
	class     *schema.Class // nil for a foreign one
	faults    *faultList

	origin Vector
	box    Box      // of its brushes, or else its origin
	pieces []*piece // of a shared object, which are no part of its room
	id     int      // of a host entity
	room   *room    // that it stands in, once that is known
}

// pair returns the first pair with that key, in any letter case, or an empty one.
func (e *entity) pair(key string) mapfile.Pair {
	for _, pair := range e.Pairs {
		if pair.Value != "" && strings.EqualFold(pair.Key, key) {
			return pair
		}
	}
	return mapfile.Pair{Line: e.Line}
}

func (e *entity) text(key string) string { return e.pair(key).Value }

func (e *entity) has(key string) bool { return e.text(key) != "" }

// name returns a value for which letter case does not matter.
func (e *entity) name(key string) string { return strings.ToLower(e.text(key)) }

// lineOf returns the line of a key, or else of the entity.
func (e *entity) lineOf(key string) int { return e.pair(key).Line }

func (e *entity) wrong(key, remedy string, args ...any) {
	e.faults.add(e.lineOf(key), "%q is %.40q; "+remedy, append([]any{key, e.text(key)}, args...)...)
}

// number returns the value of one of the class's keys. If that is missing or
// wrong, it returns the default and false.
func (e *entity) number(name string) (float64, bool) {
	key := e.class.Key(name)
	value, err := strconv.ParseFloat(e.text(name), 64)
	if err == nil && value >= key.Min && value <= key.Max && (key.Kind != schema.Integer || value == math.Trunc(value)) {
		return value, true
	}
	if kind := "a number"; e.has(name) {
		if key.Kind == schema.Integer {
			kind = "a whole number"
		}
		e.wrong(name, "make it %s from %.10g to %.10g", kind, key.Min, key.Max)
	}
	value, _ = strconv.ParseFloat(key.Default, 64)
	return value, false
}

// count returns a whole number, or 0 if it is missing or wrong and has no default.
func (e *entity) count(key string) int {
	value, _ := e.number(key)
	return int(value)
}

func (e *entity) isOn(key string) bool {
	on := slices.Contains([]string{"1", "true", "yes", "on"}, e.name(key))
	if !on && !slices.Contains([]string{"", "0", "false", "no", "off"}, e.name(key)) {
		e.wrong(key, "make it 1 or 0")
	}
	return on
}

// numbers returns the numbers of a value, or nil if it holds anything else.
func (e *entity) numbers(key string) []float64 {
	var values []float64
	for word := range strings.FieldsSeq(e.text(key)) {
		value, ok := mapfile.Number(strings.TrimSuffix(word, ","))
		if !ok {
			return nil
		}
		values = append(values, value)
	}
	return values
}

// colour reads red, green and blue, up to 1 or up to 255.
func (e *entity) colour(key string) (Vector, bool) {
	values := e.numbers(key)
	if len(values) < 3 || slices.Min(values[:3]) < 0 || slices.Max(values[:3]) > 255 {
		return Vector{}, false
	}
	colour := Vector(values)
	if brightest := slices.Max(colour[:]); brightest > 2 {
		colour = colour.times(1.0 / 255)
	} else if brightest > 1 {
		colour = colour.times(1 / brightest)
	}
	return colour.roundedTo(1000), true
}

func (e *entity) yaw() float64 {
	if angles := e.numbers("angles"); len(angles) == 3 && !e.has("angle") {
		return math.Mod(angles[1], 360)
	} else if angle := e.numbers("angle"); len(angle) == 1 {
		return math.Mod(angle[0], 360)
	} else if e.has("angle") {
		e.wrong("angle", "make it a number of degrees")
	}
	return 0
}

func (e *entity) isLight() bool {
	return (e.class == schema.Light || strings.HasPrefix(e.classname, "light_")) && e.has("origin") && e.classname != "light_environment"
}

// light also reads the keys of Half-Life and Doom 3, and forgives what it cannot read.
func (e *entity) light() Light {
	key := schema.Light.Key("light")
	light := Light{Position: e.origin, Colour: Vector{1, 1, 1}}
	light.Intensity, _ = strconv.ParseFloat(key.Default, 64)
	for _, name := range []string{"light_radius", "_light", "light"} {
		if values := e.numbers(name); len(values) == 1 || len(values) == 4 || len(values) == 3 && name == "light_radius" {
			light.Intensity = min(values[len(values)-1], key.Max)
		}
	}
	for _, name := range []string{"_light", "_color"} {
		if colour, ok := e.colour(name); ok {
			light.Colour = colour
		}
	}
	return light
}
