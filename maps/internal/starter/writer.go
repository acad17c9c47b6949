package starter

import (
	"fmt"
	"strings"
)

type point [3]int

func (p point) plus(x, y, z int) point { return point{p[0] + x, p[1] + y, p[2] + z} }

func (p point) String() string { return fmt.Sprintf("%d %d %d", p[0], p[1], p[2]) }

// A side is a set of a box's faces.
type side int

const (
	west side = 1 << iota
	south
	bottom
	top
	north
	east
	allSides = 1<<iota - 1
)

// A writer writes classic faces, which every editor reads.
type writer struct{ strings.Builder }

func (w *writer) comment(text string) { fmt.Fprintf(w, "// %s\n", text) }

// open begins an entity, with keys and values in turn.
func (w *writer) open(class string, pairs ...any) {
	fmt.Fprintf(w, "{\n\"classname\" %q\n", class)
	for i := 0; i < len(pairs); i += 2 {
		fmt.Fprintf(w, "\"%v\" \"%v\"\n", pairs[i], pairs[i+1])
	}
}

func (w *writer) close() { w.WriteString("}\n") }

func (w *writer) entity(class string, pairs ...any) {
	w.open(class, pairs...)
	w.close()
}

// box writes a brush with a texture on some sides, and caulk on the rest.
func (w *writer) box(low, high point, texture string, textured side) {
	w.WriteString("{\n")
	for i, face := range [][3]point{
		{low, low.plus(0, 1, 0), low.plus(0, 0, 1)},
		{low, low.plus(0, 0, 1), low.plus(1, 0, 0)},
		{low, low.plus(1, 0, 0), low.plus(0, 1, 0)},
		{high, high.plus(0, 1, 0), high.plus(1, 0, 0)},
		{high, high.plus(1, 0, 0), high.plus(0, 0, 1)},
		{high, high.plus(0, 0, 1), high.plus(0, 1, 0)},
	} {
		name := "common/caulk"
		if textured&(1<<i) != 0 {
			name = texture
		}
		fmt.Fprintf(w, "( %v ) ( %v ) ( %v ) %s 0 0 0 0.5 0.5 0 0 0\n", face[0], face[1], face[2], name)
	}
	w.close()
}
