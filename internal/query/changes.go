package query

import (
	"context"
	"time"

	"github.com/flowhall/flowhall/hosts"
	"github.com/flowhall/flowhall/ingest"
	"github.com/flowhall/flowhall/internal/digest"
)

// Changes are the top talkers of a range, and how they differ from another's.
type Changes struct {
	Range
	Subnets  *Report `json:"subnets"`
	Hosts    *Report `json:"hosts"`
	Flows    *Report `json:"flows"`
	Services *Report `json:"services"`

	Against  Against     `json:"against"`
	NewHosts Differences `json:"new_hosts"` // local ones
	NewPeers Differences `json:"new_peers"` // pairs of hosts
	Rises    Differences `json:"rises"`     // of hosts
	Falls    Differences `json:"falls"`
	// Exact is false once a cap left light hosts or pairs out of the comparison.
	Exact bool `json:"exact"`
}

// A Range is the seconds from From up to To, and their traffic.
type Range struct {
	From    time.Time `json:"from"`
	To      time.Time `json:"to"`
	Packets uint64    `json:"packets"`
	Bytes   uint64    `json:"bytes"`
}

// Against is the Range that another is compared with.
type Against struct {
	Range
	Recorded float64 `json:"recorded"` // the share of its seconds
}

// Differences are what differs in one way, the largest first.
type Differences struct {
	Count int          `json:"count"`
	Bytes uint64       `json:"bytes"` // by which all of them differ
	Rows  []Difference `json:"rows"`
}

// A Difference is a Row, and its bytes in the Range compared.
type Difference struct {
	Row
	Before uint64 `json:"before"`
}

// A Side is one of two ranges to compare, with its Batches and names.
type Side struct {
	From, To  time.Time
	Source    ingest.Source
	Directory *hosts.Directory
}

// Compare reads both sides to their ends. Of the Options it uses Top and Filter.
// It leaves Against.Recorded to the caller.
func Compare(ctx context.Context, now, before Side, o Options) (*Changes, error) {
	return compare(ctx, now, before, o, maxKeys)
}

func compare(ctx context.Context, now, before Side, o Options, limit int) (*Changes, error) {
	read := func(side Side, kinds ...string) (*scan, Range, error) {
		o.From, o.To = side.From, side.To
		s := newScan(side.Directory, o, limit, kinds...)
		err := s.read(ctx, side.Source)
		return s, Range{side.From, side.To, s.totals.Packets, s.totals.Bytes}, err
	}
	s, current, err := read(now, ByHost, byPair, BySubnet, ByFlow, ByService)
	if err != nil {
		return nil, err
	}
	c := &Changes{
		Range:   current,
		Subnets: s.report(BySubnet, o.Top), Hosts: s.report(ByHost, o.Top), Flows: s.report(ByFlow, o.Top), Services: s.report(ByService, o.Top),
	}
	s.subnets, s.flows, s.services, s.distinctFlows = nil, nil, nil, nil // their memory serves the second scan
	old, earlier, err := read(before, ByHost, byPair)
	if err != nil {
		return nil, err
	}
	c.Against.Range = earlier
	c.Exact = s.comparable() && old.comparable()
	c.compareHosts(s, old, o.Top)

	peers := newComparison(o.Top)
	for i := range s.pairs.entries {
		if e := &s.pairs.entries[i]; old.pairs.find(e.key) == nil {
			peers.add(&e.Amount, 0, func() Row { return s.describePair(e) })
		}
	}
	c.NewPeers = peers.result()
	return c, nil
}

func (s *scan) comparable() bool {
	return !s.hosts.overflowed && !s.pairs.overflowed && !s.decidedEarly
}

func (c *Changes) compareHosts(s, old *scan, top int) {
	fresh, rises, falls := newComparison(top), newComparison(top), newComparison(top)
	for i := range s.hosts.entries {
		e, before := &s.hosts.entries[i], uint64(0)
		describe := func() Row { return s.describeHost(e) }
		if earlier := old.hosts.find(e.key); earlier != nil {
			before = earlier.Bytes
		} else if s.isLocal(e.key.addr()) {
			fresh.add(&e.Amount, 0, describe)
		}
		if e.Bytes > before {
			rises.add(&e.Amount, before, describe)
		} else if e.Bytes < before {
			falls.add(&e.Amount, before, describe)
		}
	}
	for i := range old.hosts.entries {
		if e := &old.hosts.entries[i]; e.Bytes > 0 && s.hosts.find(e.key) == nil {
			falls.add(&digest.Amount{}, e.Bytes, func() Row { return old.describeHost(e) })
		}
	}
	c.NewHosts, c.Rises, c.Falls = fresh.result(), rises.result(), falls.result()
}

// A comparison collects Differences.
type comparison struct {
	Differences
	best ranking[Difference]
}

func newComparison(top int) *comparison {
	return &comparison{best: ranking[Difference]{
		top:    top,
		weight: func(d *Difference) uint64 { return distance(d.Bytes, d.Before) },
		row:    func(d *Difference) *Row { return &d.Row },
	}}
}

func distance(a, b uint64) uint64 { return max(a, b) - min(a, b) }

func (c *comparison) add(amount *digest.Amount, before uint64, describe func() Row) {
	c.Count, c.Bytes = c.Count+1, digest.Plus(c.Bytes, distance(amount.Bytes, before))
	c.best.offer(distance(amount.Bytes, before), func() Difference { return Difference{describe().with(amount), before} })
}

func (c *comparison) result() Differences {
	c.Rows = c.best.sorted()
	return c.Differences
}
