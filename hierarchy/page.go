package hierarchy

import (
	"cmp"
	"math"
	"slices"
)

// A Page is a stretch of a node's children, hottest first.
type Page struct {
	Members []Reading

	// Others sums the children after this page, which its Members counts, and
	// those that expired or were evicted.
	Others Reading
}

// A Favour bends the ranking of a node's children.
type Favour struct {
	// First come before all others, even if they have no traffic. They are distinct.
	First []ID
	// Standing count as four times as hot, so that they do not come and go with
	// every change of rank.
	Standing []ID
}

const standingFactor = 4

// A ranking is a Favour by node: the rank of a first one, or 0 for one that stands.
type ranking map[*node]uint64

func (t *Tree) rankingOf(favour Favour) ranking {
	r := make(ranking, len(favour.First)+len(favour.Standing))
	for _, id := range favour.Standing {
		r[t.find(id)] = 0
	}
	for i, id := range favour.First {
		r[t.find(id)] = math.MaxUint64 - uint64(i)
	}
	return r
}

// A rank orders children by recent traffic, and then by age.
type rank struct {
	heat uint64
	node *node
}

func (r ranking) of(n *node, heat uint64) rank {
	heat = min(heat, math.MaxUint64/(2*standingFactor))
	if fixed, favoured := r[n]; favoured {
		heat = max(fixed, standingFactor*heat+1)
	}
	return rank{heat, n}
}

func (r rank) compare(other rank) int {
	if r.heat != other.heat {
		return cmp.Compare(other.heat, r.heat)
	}
	return cmp.Compare(r.node.serial, other.node.serial)
}

// Has reports whether child is tracked, and in parent.
func (t *Tree) Has(parent, child ID) bool {
	c, p := t.find(child), t.find(parent)
	return c != nil && p != nil && slices.Contains(c.distinctParents(), p)
}

// silent returns those of a Favour's First that are not ranked.
func (f Favour) silent(ranked func(ID) bool) []ID {
	return slices.DeleteFunc(slices.Clone(f.First), ranked)
}

// lead starts a Page with its share of some silent members, and returns what is
// left of skip and count for the ranked ones.
func (p *Page) lead(silent []ID, skip, count int) (int, int) {
	for _, id := range silent[min(skip, len(silent)):min(skip+count, len(silent))] {
		p.Members = append(p.Members, Reading{ID: id})
	}
	return max(skip-len(silent), 0), count - len(p.Members)
}

// Page returns at most count children of a node, after the skip hottest.
func (t *Tree) Page(parentID ID, skip, count int, favour Favour) (page Page) {
	skip, count = page.lead(favour.silent(func(id ID) bool { return t.Has(parentID, id) }), skip, count)
	parent := t.find(parentID)
	if parent == nil {
		return page
	}
	if parent.others != nil {
		page.Others.Total, page.Others.Rate.scaled = parent.others.total, t.rateOf(parent.others, nil)
	}
	if page.Others.Estimated = parent.estimated; parent == &t.root {
		for _, rate := range t.orphans {
			page.Others.Rate.scaled.add(enclosing.of(rate))
		}
	}
	ranks := t.rankingOf(favour)
	rankOf := func(child *node) rank { return ranks.of(child, child.heatAt(t.now)) }
	leaders := hottest(parent.children, skip+count, rankOf, func(child *node) {
		from := child.seenFrom(parent)
		page.Others.Total.add(from.of(child.total))
		page.Others.Rate.scaled.add(from.of(t.rateOf(&child.meter, child.held)))
		page.Others.Connections += int(child.connections)
		page.Others.Members++
	})
	for _, leader := range leaders[min(skip, len(leaders)):] {
		page.Members = append(page.Members, t.read(leader.node, parent))
	}
	return page
}

// hottest returns the first n nodes by rank and passes over the rest. It sorts
// only what beats the nth so far, which keeps a flood's victim cheap to show.
func hottest(nodes []*node, n int, rankOf func(*node) rank, passOver func(*node)) []rank {
	var leaders []rank
	trimmed := false
	trim := func() {
		slices.SortFunc(leaders, rank.compare)
		for ; len(leaders) > n; trimmed = true {
			passOver(leaders[len(leaders)-1].node)
			leaders = leaders[:len(leaders)-1]
		}
	}
	for _, node := range nodes {
		if r := rankOf(node); n == 0 || trimmed && r.compare(leaders[n-1]) > 0 {
			passOver(node)
		} else if leaders = append(leaders, r); len(leaders) >= 2*n {
			trim()
		}
	}
	trim()
	return leaders
}

// Position returns how many members come before a child on parent's pages, or false
// if it is not one of its children.
func (t *Tree) Position(child, parent ID, favour Favour) (int, bool) {
	if !t.Has(parent, child) {
		return 0, false
	}
	ranks, c := t.rankingOf(favour), t.find(child)
	own, position := ranks.of(c, c.heatAt(t.now)), len(favour.silent(func(id ID) bool { return t.Has(parent, id) }))
	for _, sibling := range t.find(parent).children {
		if ranks.of(sibling, sibling.heatAt(t.now)).compare(own) < 0 {
			position++
		}
	}
	return position, true
}
