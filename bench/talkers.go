package main

import (
	"cmp"
	"maps"
	"net/netip"
	"slices"
)

// A talker is a host and all its traffic.
type talker struct {
	Addr                  netip.Addr
	Flows, Packets, Bytes int
}

// rankTalkers notes the busiest hosts, and a rare one: nine hosts in ten have more
// flows than it has.
func (g *generator) rankTalkers(flows []plannedFlow) {
	byAddr := map[netip.Addr]talker{}
	for _, f := range flows {
		for _, addr := range f.addr {
			t := byAddr[addr]
			byAddr[addr] = talker{addr, t.Flows + 1, t.Packets + f.size, t.Bytes + f.bytes}
		}
	}
	all := slices.SortedFunc(maps.Values(byAddr), func(a, b talker) int {
		return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), cmp.Compare(a.Addr.String(), b.Addr.String()))
	})
	g.Top = slices.Clone(all[:min(len(all), 10)])
	slices.SortStableFunc(all, func(a, b talker) int { return cmp.Compare(a.Flows, b.Flows) })
	g.Rare = all[len(all)/10]
}
