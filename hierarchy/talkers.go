package hierarchy

// A Talker is a local host's current traffic with the outside.
type Talker struct {
	Host ID
	Rate Rate
	// Flow is its largest with the outside host that it exchanges most with.
	Flow Reading
}

// Talkers returns the n local hosts that exchange most with the outside now.
func (t *Tree) Talkers(n int) []Talker {
	var locals []*node
	rates := map[*node]Split{}
	for f := range t.flowsBelow(&t.root, oldest(t.now)) {
		if local, rate := t.crossing(f); local != nil {
			sum, known := rates[local]
			if sum.add(rate); !known {
				locals = append(locals, local)
			}
			rates[local] = sum
		}
	}
	var talkers []Talker
	for _, leader := range hottest(locals, n, func(host *node) rank { return rank{rates[host].Sum().Bytes, host} }, func(*node) {}) {
		host := leader.node
		talkers = append(talkers, Talker{Host: host.id, Rate: Rate{rates[host]}, Flow: t.read(t.mainFlow(host), host)})
	}
	return talkers
}

// crossing returns the local end of a flow with the outside and its rate as that
// sees it, or nil if the flow is another or has no rate.
func (t *Tree) crossing(f *node) (local *node, rate Split) {
	from := networkView(f)
	if from == enclosing {
		return nil, rate
	}
	if rate = from.of(t.rateOf(&f.meter, f.held)); rate == (Split{}) {
		return nil, rate
	} else if from == reversed {
		return f.parents[1], rate
	}
	return f.parents[0], rate
}

// mainFlow needs a host that has a crossing flow.
func (t *Tree) mainFlow(host *node) *node {
	type peer struct {
		bytes   uint64
		largest rank
	}
	var main peer
	peers := map[*node]peer{}
	for f := range t.flowsBelow(host, oldest(t.now)) {
		local, rate := t.crossing(f)
		if local == nil {
			continue
		}
		far, own := f.parents[0], rank{rate.Sum().Bytes, f}
		if far == host {
			far = f.parents[1]
		}
		p := peers[far]
		if p.bytes += own.heat; p.largest.node == nil || own.compare(p.largest) < 0 {
			p.largest = own
		}
		if peers[far] = p; main.largest.node == nil || p.bytes >= main.bytes {
			main = p
		}
	}
	return main.largest.node
}
