// Package hierarchy counts traffic by subnet, host and flow.
//
// A Tree reads no clock and depends on no map's order: the same Batches always
// give the same Tree. Its tables are capped, and what expires or is evicted
// stays counted in its parents, as their "others".
package hierarchy

import (
	"hash/maphash"

	"github.com/flowhall/flowhall/hosts"
)

// Limits bound a Tree. A full table evicts a quarter of its nodes.
// Sizes are taken as from 8 to 4,194,304, and times as at least RateWindow.
type Limits struct {
	Subnets  int   `json:"subnets"`
	Hosts    int   `json:"hosts"`
	Flows    int   `json:"flows"`
	FlowIdle int64 `json:"flow_idle"` // seconds
	HostIdle int64 `json:"host_idle"` // seconds, for subnets too
}

// DefaultLimits returns the Limits that the server uses.
func DefaultLimits() Limits {
	return Limits{Subnets: 1 << 16, Hosts: 1 << 18, Flows: 1 << 17, FlowIdle: 60, HostIdle: 300}
}

const minTableSize, maxTableSize = 8, 1 << 22

// A Tree is the hierarchy at one second. It is not safe for concurrent use.
type Tree struct {
	directory *hosts.Directory
	root      node
	tables    [Flow + 1]table // by Level; the network's holds the root
	orphans   map[int64]Split // the held rates of evicted flows, by when they end
	admitted  uint64
	started   bool
	now       int64

	destination int64 // see Hurry

	touched int64 // keeps the compiler from dropping prefetch's reads
}

// New returns an empty Tree that uses the default subnet rules.
func New(limits Limits) *Tree {
	t := &Tree{orphans: map[int64]Split{}}
	for level := range t.tables {
		t.tables[level].seed = maphash.MakeSeed()
		t.tables[level].reserve(0)
	}
	t.tables[Network].insert(&t.root)
	t.SetLimits(limits)
	return t
}

// SetLimits changes the Limits, and evicts and expires down to them.
func (t *Tree) SetLimits(limits Limits) {
	sizes := [...]int{Subnet: limits.Subnets, Host: limits.Hosts, Flow: limits.Flows}
	idles := [...]int64{Subnet: limits.HostIdle, Host: limits.HostIdle, Flow: limits.FlowIdle}
	for level := Subnet; level <= Flow; level++ {
		t.tables[level].limit = min(max(sizes[level], minTableSize), maxTableSize)
		t.tables[level].idle = max(idles[level], RateWindow)
		t.makeSpace(level, 0)
	}
	t.expire()
}

// Size returns the number of subnets, hosts and flows that are tracked.
func (t *Tree) Size() int {
	return t.tables[Subnet].size + t.tables[Host].size + t.tables[Flow].size
}

// Now returns the Unix second that the Tree has reached.
func (t *Tree) Now() int64 { return t.now }

// Directory returns the subnets and names in force.
func (t *Tree) Directory() *hosts.Directory { return t.directory }

// SetDirectory changes the subnet rules. A host that they move leaves its totals
// in its former subnet's others, and starts afresh with its next packet.
func (t *Tree) SetDirectory(directory *hosts.Directory) {
	t.directory = directory
	for host := range t.tables[Host].all() {
		if subnet, scope := t.subnetOf(host.id); subnet != host.parents[0].id || scope != host.scope {
			t.drop(host)
		}
	}
}

// Advance moves time forward to a Unix second and expires what has been idle.
// The result does not depend on the steps that it takes to get there.
func (t *Tree) Advance(now int64) {
	if !t.started {
		t.started, t.now = true, max(now, 0)
		t.root.firstSeen, t.root.lastSeen = t.now, t.now
	} else if now > t.now {
		t.now = now
		t.expire()
	}
}

// Hurry promises that the Tree is not read before it has reached a second. It then
// skips the rates that will be over by then, and is at that second as it would
// have been.
func (t *Tree) Hurry(destination int64) { t.destination = destination }

// expire ends the holds that are over, and drops the nodes that are idle and
// have neither a hold nor a child.
func (t *Tree) expire() {
	t.endOrphans()
	for level := Flow; level > Network; level-- {
		table := &t.tables[level]
		for i := range table.entries {
			e := &table.entries[i]
			if e.holdEnds != 0 && e.holdEnds <= t.now {
				t.endHolds(e.node)
			}
			if t.now-e.lastSeen >= table.idle && e.node != nil && e.holdEnds == 0 && len(e.node.children) == 0 {
				t.drop(e.node)
			}
		}
	}
}

// admitFlow adds a flow, and whichever of its hosts and subnets are new.
func (t *Tree) admitFlow(id ID) *node {
	// Space is made first, so that nothing admitted here is evicted here.
	t.makeSpace(Subnet, 2)
	t.makeSpace(Host, 2)
	t.makeSpace(Flow, 1)
	f := t.admit(id, hosts.Outside, t.host(id.End(0)), t.host(id.End(1)))
	t.connect(f)
	return f
}

func (t *Tree) connect(f *node) {
	f.connections = 1
	t.eachAncestor(f, func(n *node, _ viewpoint) { n.connections++ })
}

func (t *Tree) makeSpace(level Level, nodes int) {
	for table := &t.tables[level]; table.size+nodes > table.limit; {
		for _, victim := range table.victims(t.now) {
			t.drop(victim)
		}
	}
}

func (t *Tree) host(id ID) *node {
	if host := t.tables[Host].find(id); host != nil {
		return host
	}
	subnetID, scope := t.subnetOf(id)
	subnet := t.tables[Subnet].find(subnetID)
	if subnet == nil {
		subnet = t.admit(subnetID, scope, &t.root, nil)
	}
	subnet.scope = scope
	return t.admit(id, scope, subnet, nil)
}

// SubnetHolding returns the subnet that a Directory puts a host in.
func SubnetHolding(host ID, directory *hosts.Directory) ID {
	subnet, _ := subnetOf(host, directory)
	return subnet
}

func (t *Tree) subnetOf(host ID) (ID, hosts.Scope) { return subnetOf(host, t.directory) }

func subnetOf(host ID, directory *hosts.Directory) (ID, hosts.Scope) {
	subnet := directory.SubnetOf(host.Addr())
	if subnet.AS != 0 {
		return ASID(host.key.Site, subnet.AS), subnet.Scope
	}
	return SubnetID(host.key.Site, subnet.Prefix), subnet.Scope
}

func (t *Tree) admit(id ID, scope hosts.Scope, parent, secondParent *node) *node {
	t.admitted++
	n := &node{
		id: id, scope: scope, serial: t.admitted,
		firstSeen: t.now, lastSeen: t.now,
		parents: [2]*node{parent, secondParent},
	}
	n.attach()
	t.tables[id.level].insert(n)
	return n
}

// drop removes a node and all below it. Its parents keep its traffic.
func (t *Tree) drop(n *node) {
	for len(n.children) > 0 {
		t.drop(n.children[len(n.children)-1])
	}
	if n.exported != nil {
		t.orphanHolds(n)
	}
	if n.id.level == Flow {
		t.eachAncestor(n, func(n *node, _ viewpoint) { n.connections-- })
	}
	n.detach(t.now)
	t.tables[n.id.level].remove(n)
}
