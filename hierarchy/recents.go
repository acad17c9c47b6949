package hierarchy

import (
	"iter"
	"math"
	"math/bits"
)

const minRecents = 64

// recents holds what each node carried in each of the last RateWindow seconds. It
// is one ring that is written in order, since a window for each node costs a
// cache miss for each node of each record. It holds at most RateWindow entries
// for each node, and as many to spare.
type recents struct {
	ring []recent // by position, modulo its length, which is a power of two
	head uint32   // the next position; 0 is none
}

// A recent is one node's traffic in one second.
type recent struct {
	traffic  Split
	until    int64  // the first second whose window lacks it
	previous uint32 // the position of the node's second before
}

func newRecents(size int) recents {
	return recents{ring: make([]recent, 1<<bits.Len(uint(max(size, minRecents)-1))), head: 1}
}

func (r *recents) at(position uint32) *recent { return &r.ring[int(position)&(len(r.ring)-1)] }

// holds reports whether a position has not been written over.
func (r *recents) holds(position uint32) bool {
	return position != 0 && r.head-position <= uint32(len(r.ring))
}

// push gives a node an entry for a second, which is later than its others.
func (r *recents) push(n *node, second int64) *Split {
	e := r.at(r.head)
	e.traffic, e.until, e.previous = Split{}, second+RateWindow, n.recent
	n.recent = r.head
	r.head++
	return &e.traffic
}

// of yields a node's seconds that are in the window, newest first.
func (r *recents) of(n *node, now int64) iter.Seq2[int64, *Split] {
	return func(yield func(int64, *Split) bool) {
		if n.lastSeen+RateWindow <= now {
			return
		} else if n.young {
			yield(n.lastSeen, &n.total)
			return
		}
		for position := n.recent; r.holds(position); {
			e := r.at(position)
			if e.until <= now || !yield(e.until-RateWindow, &e.traffic) {
				return
			}
			position = e.previous
		}
	}
}

// beginSecond returns where a node's traffic of a new second is counted.
func (t *Tree) beginSecond(n *node, second int64) *Split {
	if r := &t.recents; r.at(r.head).until > t.now || r.head == math.MaxUint32 {
		t.renewRecents()
	}
	return t.recents.push(n, second)
}

// renewRecents moves the entries that are still needed to a ring with room to spare.
func (t *Tree) renewRecents() {
	old, needed := t.recents, 0
	t.eachNode(func(n *node) {
		for range old.of(n, t.now) {
			if !n.young {
				needed++
			}
		}
	})
	t.recents = newRecents(max(needed+needed/2, t.Size()/8))
	t.eachNode(func(n *node) {
		if n.young {
			return
		}
		var image meterImage
		for second, traffic := range old.of(n, t.now) {
			image[1+t.now-second] = *traffic
		}
		n.recent = 0
		for second, traffic := range image.seconds(t.now) {
			*t.recents.push(n, second) = *traffic
		}
	})
}

func (t *Tree) eachNode(visit func(*node)) {
	for level := range t.tables {
		for _, n := range t.tables[level].all() {
			visit(n)
		}
	}
}
