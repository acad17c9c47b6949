package hierarchy

import (
	"net/netip"

	"github.com/flowhall/flowhall/hosts"
	"github.com/flowhall/flowhall/ingest/flow"
)

// A Reading is the state of a node at the Tree's current second.
type Reading struct {
	ID    ID
	Scope hosts.Scope // of a flow: that of its far end

	Total Split // since FirstSeen
	// Rate is the mean of the last RateWindow seconds, or fewer at the very start,
	// and the rates of exported records that are held.
	Rate      Rate
	Estimated bool // some of the traffic was scaled up from samples

	Connections         int // tracked flows with an end in it
	Members             int // tracked children
	FirstSeen, LastSeen int64

	// Of a flow.
	Opener   flow.Opener
	TCPFlags uint8
	Alias    [2]netip.AddrPort // as in flow.Export
}

// SubnetOf returns the subnet that a host is counted in.
func (t *Tree) SubnetOf(host ID) ID {
	if n := t.find(host); n != nil {
		return n.parents[0].id
	}
	subnet, _ := t.subnetOf(host)
	return subnet
}

// Read returns a node's state as seen from a parent, which decides a flow's
// directions. For a node that is not tracked it returns zeros and false.
func (t *Tree) Read(id, parent ID) (Reading, bool) {
	n := t.find(id)
	if n == nil {
		return Reading{ID: id}, false
	}
	return t.read(n, t.find(parent)), true
}

func (t *Tree) find(id ID) *node { return t.tables[id.level].find(id) }

// rateOf returns a meter's rate and what is held, which may be nil, in rateUnits.
func (t *Tree) rateOf(m *meter, held *Split) Split {
	rate, scale := m.recent(t.now), uint64(rateUnits/min(RateWindow, t.now-t.root.firstSeen+1))
	for part, c := range rate {
		rate[part] = Counter{c.Packets * scale, c.Bytes * scale}
	}
	if held != nil {
		rate.add(*held)
	}
	return rate
}

func (t *Tree) read(n, parent *node) Reading {
	r, from := Reading{ID: n.id, Estimated: n.estimated}, asIs
	r.Scope = n.scope
	if n.id.level == Flow {
		from, r.Scope = n.seenFrom(parent), n.parents[1].scope
		if from == reversed {
			r.Scope = n.parents[0].scope
		}
	}
	r.Total, r.Rate.scaled = from.of(n.total), from.of(t.rateOf(&n.meter, n.held))
	r.Connections, r.Members = int(n.connections), len(n.children)
	r.FirstSeen, r.LastSeen = n.firstSeen, n.lastSeen
	r.Opener, r.TCPFlags = n.opener, n.tcpFlags
	if n.exported != nil {
		r.Alias = n.exported.alias
	}
	return r
}
