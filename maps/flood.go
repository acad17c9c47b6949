package maps

import (
	"math"
	"slices"
)

const (
	finestStep   = 48 // narrower openings may count as closed
	coarsestStep = 768
	// A fill that passes its limit of nodes starts again with twice the step.
	// The limit is a room's share of allFloods, and at most maxFlood.
	maxFlood   = 12_000
	allFloods  = 200_000
	openHeight = 1024 // of a room without a ceiling
	// probeHeight lifts an entity that stands right on the floor into the air.
	probeHeight = 8
)

// A flood is the empty space that walls close in around a point: the nodes of
// a lattice that can be reached from it.
type flood struct {
	Box     // up to the walls
	start   Vector
	step    float64
	flat    bool // it keeps to the height of start, as the room has no ceiling
	reached map[node]bool
	space   *space
}

type node [3]int32

// enclose returns the closed space around a point, or nil if it is open to the
// outside or to one of the points of other rooms.
func enclose(s *space, point Vector, others []Vector) *flood {
	flat := fill(s, point.up(probeHeight), others, true)
	if flat == nil {
		return nil
	}
	ceiling, roofed := s.trace(flat.start, flat.start.up(4*openHeight))
	if roofed {
		if whole := fill(s, flat.start, others, false); whole != nil {
			return whole
		}
	}
	floor, _ := s.ground(flat.start, openHeight)
	flat.Min[2], flat.Max[2] = floor[2], min(ceiling[2], flat.start[2]+openHeight)
	if slices.ContainsFunc(others, flat.has) { // another room floats in it
		return nil
	}
	return flat
}

func fill(s *space, start Vector, others []Vector, flat bool) *flood {
	limit := min(maxFlood, allFloods/(1+len(others)))
	for step := firstStep(s, start, limit, flat); step <= coarsestStep; step *= 2 {
		f := &flood{Box: Box{start, start}, start: start, step: step, flat: flat, reached: map[node]bool{{}: true}, space: s}
		if leaks := f.spread(others, limit); leaks {
			return nil
		} else if len(f.reached) <= limit {
			return f
		}
	}
	return nil
}

// firstStep skips the steps that are too fine for the space in plain sight.
func firstStep(s *space, start Vector, limit int, flat bool) float64 {
	sight := Box{start, start}
	for _, direction := range compass {
		wall, _ := s.trace(start, start.plus(direction.times(maxReach)))
		sight = sight.including(wall)
	}
	step := float64(finestStep)
	for ; step < coarsestStep; step *= 2 {
		nodes := sight.size().times(1 / step)
		if flat {
			nodes[2] = 0
		}
		if (nodes[0]+1)*(nodes[1]+1)*(nodes[2]+1) <= float64(limit) {
			break
		}
	}
	return step
}

// spread goes depth first, so that it finds a leak soon.
func (f *flood) spread(others []Vector, limit int) (leaks bool) {
	const nodeWork = 40
	directions := compass[:]
	if f.flat {
		directions = compass[:4]
	}
	for stack := []node{{}}; len(stack) > 0 && len(f.reached) <= limit; {
		at := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		from := f.point(at)
		if !f.space.contains(from) || !f.space.work.spend(nodeWork) {
			return true
		}
		for _, d := range directions {
			next := node{at[0] + int32(d[0]), at[1] + int32(d[1]), at[2] + int32(d[2])}
			if f.reached[next] {
				continue
			}
			end, hit := f.space.trace(from, f.point(next))
			if f.Box = f.including(end); !hit {
				f.reached[next], stack = true, append(stack, next)
			}
		}
	}
	level := *f
	if f.flat {
		level.Box = f.padded(0, finestStep, finestStep)
	}
	return slices.ContainsFunc(others, level.has)
}

func (f *flood) point(n node) Vector {
	return f.start.plus(Vector{float64(n[0]), float64(n[1]), float64(n[2])}.times(f.step))
}

// has says whether a point is in the space: whether a node beside it sees it.
func (f *flood) has(point Vector) bool {
	if !f.grown(onPlane).contains(point) {
		return false
	}
	if point[2] = min(point[2]+probeHeight, f.Max[2]-1); f.flat {
		point[2] = f.start[2]
	}
	offset := point.minus(f.start).times(1 / f.step)
	for corner := range 8 {
		var n node
		for axis := range n {
			n[axis] = int32(math.Floor(offset[axis])) + int32(corner>>axis&1)
		}
		if f.reached[n] && f.space.sees(f.point(n), point) {
			return true
		}
	}
	return false
}
