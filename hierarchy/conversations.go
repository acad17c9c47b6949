package hierarchy

import (
	"cmp"
	"iter"
	"slices"

	"github.com/flowhall/flowhall/hierarchy/filter"
)

// A Conversation is the current traffic between two children of a node. An end
// that lies outside the node is the zero ID.
type Conversation struct {
	From, To ID // From sends more
	BitRate  float64
}

// Conversations returns at most n of a node's conversations, largest first.
// Each flow of a host is one, with the outside. The filter may be nil.
func (t *Tree) Conversations(parentID ID, n int, picker *filter.Filter) []Conversation {
	parent := t.find(parentID)
	if parent == nil {
		return nil
	}
	type pair struct {
		ends [2]*node
		sent [2]uint64
	}
	var pairs []pair
	index := map[[2]*node]int{}
	for f := range t.flowsBelow(parent, oldest(t.now)) {
		rate := t.pick(picker, f).of(t.rateOf(&f.meter, f.held))
		ends := [2]*node{t.childHolding(parent, f, 0), t.childHolding(parent, f, 1)}
		sent := [2]uint64{rate[Out].Bytes, rate[In].Bytes}
		if ends[0] == ends[1] || sent == [2]uint64{} {
			continue
		}
		if ends[0].serial < ends[1].serial {
			ends, sent = [2]*node{ends[1], ends[0]}, [2]uint64{sent[1], sent[0]}
		}
		i, known := index[ends]
		if !known {
			i, index[ends], pairs = len(pairs), len(pairs), append(pairs, pair{ends: ends})
		}
		pairs[i].sent[0] += sent[0]
		pairs[i].sent[1] += sent[1]
	}
	slices.SortFunc(pairs, func(a, b pair) int {
		return cmp.Or(
			cmp.Compare(b.sent[0]+b.sent[1], a.sent[0]+a.sent[1]),
			cmp.Compare(a.ends[0].serial, b.ends[0].serial),
			cmp.Compare(a.ends[1].serial, b.ends[1].serial),
		)
	})

	conversations := make([]Conversation, min(n, len(pairs)))
	for i := range conversations {
		p, from := &pairs[i], 0
		if p.sent[1] > p.sent[0] {
			from = 1
		}
		rate := Rate{Split{In: {Bytes: p.sent[0] + p.sent[1]}}}
		conversations[i] = Conversation{From: p.ends[from].id, To: p.ends[1-from].id, BitRate: rate.Bits()}
	}
	return conversations
}

// childHolding returns the child of parent that one side of a flow lies in. The
// root stands for the outside.
func (t *Tree) childHolding(parent, f *node, side int) *node {
	host := f.parents[side]
	switch parent {
	case host:
		return f
	case host.parents[0]:
		return host
	case &t.root:
		return host.parents[0]
	}
	return &t.root
}

// flowsBelow yields, once each, the flows below n that were seen since a second or
// hold a rate.
func (t *Tree) flowsBelow(n *node, since int64) iter.Seq[*node] {
	active := func(n *node) bool { return n.lastSeen >= since || n.held != nil }
	return func(yield func(*node) bool) {
		if n == &t.root {
			for _, e := range t.tables[Flow].entries {
				if e.node != nil && (e.lastSeen >= since || e.holdEnds != 0) && !yield(e.node) {
					break
				}
			}
			return
		}
		hosts := n.children
		if n.id.level == Host {
			hosts = []*node{n}
		}
		for _, host := range hosts {
			if !active(host) {
				continue
			}
			for _, f := range host.children {
				fromOtherEnd := f.parents[0] != host && f.parents[0].parents[0] == n
				if active(f) && !fromOtherEnd && !yield(f) {
					return
				}
			}
		}
	}
}
