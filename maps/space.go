package maps

import (
	"cmp"
	"slices"
)

// maxWork bounds the geometry of one map to a few seconds. A unit is about one
// test of a point against a plane or of a box against a box.
const maxWork = 150_000_000

// A budget is the work that is left. Once it is spent, every search finds
// nothing, and the map is refused.
type budget struct{ left int }

func (b *budget) spend(work int) bool {
	b.left -= work
	return b.left >= 0
}

func (b *budget) spent() bool { return b.left < 0 }

// A space finds pieces by where they are. It is a tree of bounding boxes.
type space struct {
	Box
	halves []space
	pieces []*piece // of a leaf
	work   *budget
}

func newSpace(pieces []*piece, work *budget) *space {
	return new(split(slices.Clone(pieces), work))
}

func split(pieces []*piece, work *budget) space {
	const leafSize = 4
	s, centres := space{Box: nothing, work: work}, nothing
	for _, p := range pieces {
		s.Box, centres = s.union(p.Box), centres.including(p.centre())
	}
	if len(pieces) <= leafSize {
		s.pieces = pieces
		return s
	}
	size := centres.size()
	axis := slices.Index(size[:], slices.Max(size[:]))
	slices.SortFunc(pieces, func(a, b *piece) int { return cmp.Compare(a.Min[axis]+a.Max[axis], b.Min[axis]+b.Max[axis]) })
	s.halves = []space{split(pieces[:len(pieces)/2], work), split(pieces[len(pieces)/2:], work)}
	return s
}

// each visits the pieces whose bounds overlap a Box.
func (s *space) each(box *Box, visit func(*piece)) {
	if !s.work.spend(1) || !s.overlaps(*box) {
		return
	}
	for i := range s.halves {
		s.halves[i].each(box, visit)
	}
	for _, p := range s.pieces {
		if s.work.spend(1) && p.overlaps(*box) {
			visit(p)
		}
	}
}

// trace returns where a line first enters a solid, or else its end. It passes
// out of a solid that it starts in.
func (s *space) trace(from, to Vector) (end Vector, hit bool) {
	first, box := 1.0, Box{from, from}.including(to)
	s.each(&box, func(p *piece) {
		s.work.spend(len(p.solids))
		for i := range p.solids {
			if h := &p.solids[i]; h.overlaps(box) && s.work.spend(len(h.planes)) {
				if fraction, enters := h.entry(from, to); enters && fraction <= first {
					first, hit = fraction, true
				}
			}
		}
	})
	return from.towards(to, first), hit
}

func (h *hull) entry(from, to Vector) (fraction float64, enters bool) {
	enter, leave := -1.0, 1.0
	for _, p := range h.planes {
		switch a, b := p.height(from), p.height(to); {
		case a > 0 && b > 0:
			return 0, false
		case a > 0:
			enter = max(enter, a/(a-b))
		case b > 0:
			leave = min(leave, a/(a-b))
		}
	}
	return enter, enter >= 0 && enter <= leave+1e-9
}

func (s *space) sees(from, to Vector) bool {
	_, hit := s.trace(from, to)
	return !hit
}

// ground returns the first solid spot at most depth below a point.
func (s *space) ground(point Vector, depth float64) (Vector, bool) {
	return s.trace(point.up(1), point.up(-depth))
}

// free says whether a Box touches no solid.
func (s *space) free(box Box) bool {
	centre, half, free := box.centre(), box.size().times(0.5), true
	outside := func(p plane) bool {
		n := p.normal
		return p.height(centre) > half.dot(Vector{max(n[0], -n[0]), max(n[1], -n[1]), max(n[2], -n[2])})
	}
	s.each(&box, func(p *piece) {
		for _, h := range p.solids {
			free = free && s.work.spend(len(h.planes)) && (!h.overlaps(box) || slices.ContainsFunc(h.planes, outside))
		}
	})
	return free
}
