package export

import (
	"math"
	"net/netip"

	"github.com/flowhall/flowhall/ingest/flow"
	"github.com/flowhall/flowhall/internal/hashing"
)

// A claim is the seconds, modulo 2^32, for which a point counts one direction.
type claim struct{ point, start, end uint32 }

func after(a, b uint32) bool { return int32(a-b) > 0 }

func (c *claim) extend(start, end uint32) {
	if after(c.start, start) {
		c.start = start
	}
	if after(end, c.end) {
		c.end = end
	}
}

type claimSlot struct {
	hash  uint64 // of the flow's key; 0 if the slot is free
	sides [2]claim
}

// age returns how many seconds before now the flow was last reported.
func (s *claimSlot) age(now uint32) int32 {
	age := int32(math.MaxInt32)
	for _, c := range s.sides {
		if c.point != 0 {
			age = min(age, int32(now-c.end))
		}
	}
	return age
}

// claims is a cache of flows. A flow lies within claimWindow slots of its hash's,
// and if those are taken, the one reported longest ago gives way. Every record
// passes through it, so unlike an LRU list it neither allocates nor follows
// pointers. Its hash has no seed, so that a file always counts the same; flows
// made to collide only push each other out.
type claims struct {
	slots     []claimSlot
	contested bool   // a duplicate has been seen
	touched   uint64 // keeps the compiler from dropping prefetch
}

const (
	claimWindow = 32
	minClaims   = 1 << 9
	maxClaims   = 1 << 21 // 64 MiB

	// claimLife is the age in seconds under which the table grows rather than
	// forget a flow: over the longest usual active timeout.
	claimLife = 3600
)

func (c *claims) at(hash uint64) *claimSlot { return &c.slots[hash&uint64(len(c.slots)-1)] }

func (c *claims) prefetch(hash uint64) { c.touched += c.at(hash).hash }

// probe returns the slot of a flow, or a free one for it, or nil.
func (c *claims) probe(hash uint64) *claimSlot {
	for i := range uint64(claimWindow) {
		if slot := c.at(hash + i); slot.hash == hash || slot.hash == 0 {
			slot.hash = hash
			return slot
		}
	}
	return nil
}

// find returns the slot of a flow, and whether a fresh claim had to make room.
func (c *claims) find(hash uint64, now uint32) (slot *claimSlot, crowded bool) {
	if slot = c.probe(hash); slot != nil {
		return slot, false
	}
	age := int32(math.MinInt32)
	for i := range uint64(claimWindow) {
		if other := c.at(hash + i); other.age(now) >= age {
			slot, age = other, other.age(now)
		}
	}
	if age < claimLife && len(c.slots) < maxClaims {
		c.grow()
		return c.find(hash, now)
	}
	*slot = claimSlot{hash: hash}
	return slot, age < claimSlack
}

func (c *claims) grow() {
	old := c.slots
	c.slots = make([]claimSlot, 4*len(old))
	clear(c.slots) // a new page that is first read and then written faults twice
	for _, slot := range old {
		if slot.hash == 0 {
			continue
		}
		if free := c.probe(slot.hash); free != nil {
			*free = slot
		}
	}
}

func hashKey(k *flow.Key) uint64 {
	rest := uint64(k.Port[0])<<24 | uint64(k.Port[1])<<8 | uint64(k.Protocol)
	return mix(hashAddr(k.Addr[0])+rest, hashAddr(k.Addr[1])) | 1<<63
}

func hashAddr(addr netip.Addr) uint64 {
	if addr.Is4() {
		b := addr.As4()
		return mix(0, uint64(be.Uint32(b[:])))
	}
	b := addr.As16()
	return mix(be.Uint64(b[:]), be.Uint64(b[8:]))
}

// mix folds the 128-bit product of two numbers, each offset by digits of pi so
// that zeros do not cancel the other.
func mix(a, b uint64) uint64 {
	return hashing.Fold(a^0x243f6a8885a308d3, b^0x13198a2e03707345)
}
