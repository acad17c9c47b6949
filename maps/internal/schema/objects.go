package schema

import (
	"slices"
	"sync"

	"github.com/flowhall/flowhall/maps/objects"
)

var objectKinds = map[objects.Type]Kind{objects.Number: Real, objects.Flag: Switch, objects.Choice: Choice, objects.Reference: Target, objects.Name: TargetName}

// Classes returns all of them. It waits for its first call, so that every kind of
// object has been registered.
var Classes = sync.OnceValue(func() []*Class {
	classes := slices.Clone(fixedClasses)
	for _, kind := range objects.Kinds() {
		classes = append(classes, classOf(kind))
	}
	return classes
})

func classOf(kind *objects.Kind) *Class {
	class := &Class{Name: objects.ClassPrefix + kind.Name, Help: kind.Help, Colour: kind.Colour, Strict: true, Object: kind}
	if half, foot := kind.Width/2, personBox[2]; half > 0 {
		class.Box, class.Keys = [6]int{-half, -half, foot, half, half, foot + kind.Height}, []Key{origin}
		if !kind.Hidden {
			class.Keys = append(class.Keys, Key{Name: "angle", Kind: Angle, Default: "0", Help: "The way it faces: 0 is +X, 90 is +Y"})
		}
	}
	for _, key := range kind.AllKeys() {
		class.Keys = append(class.Keys, Key{
			Name: key.Name, Kind: objectKinds[key.Type], Default: key.Default, Min: key.Min, Max: key.Max, Choices: key.Choices, Help: key.Help,
		})
	}
	return class
}
