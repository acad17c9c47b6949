package digest

import (
	"hash/maphash"
	"slices"

	"github.com/flowhall/flowhall/ingest/flow"
)

// Sums adds up Flows by key. Its user bounds it with Shed.
type Sums struct {
	flows []Flow
	slots []uint32 // 1 + an index of flows, or 0; at most half are used
	seed  maphash.Seed
}

// Flows returns the sums in the order of their first parts, valid until Add.
func (s *Sums) Flows() []Flow { return s.flows }

// Add adds f, which is later than all before it.
func (s *Sums) Add(f *Flow) {
	if 2*len(s.flows) >= len(s.slots) {
		s.index(max(4*len(s.slots), 256))
	}
	if slot := s.slot(&f.Key); *slot != 0 {
		s.flows[*slot-1].add(f)
	} else {
		s.flows = append(s.flows, *f)
		*slot = uint32(len(s.flows))
	}
}

// Shed drops all but the keep heaviest flows, and shows each to drop.
func (s *Sums) Shed(keep int, drop func(*Flow)) {
	if len(s.flows) <= keep {
		return
	}
	weights := make([]uint64, len(s.flows))
	for i := range s.flows {
		weights[i] = s.flows[i].Total().Bytes
	}
	slices.Sort(weights)
	heaviestDropped, kept := weights[len(weights)-keep-1], s.flows[:0]
	for i := range s.flows {
		if f := &s.flows[i]; f.Total().Bytes > heaviestDropped {
			kept = append(kept, *f)
		} else {
			drop(f)
		}
	}
	s.flows = kept
	s.index(len(s.slots))
}

func (s *Sums) reset() {
	s.flows = s.flows[:0]
	clear(s.slots)
}

func (s *Sums) index(slots int) {
	s.slots, s.seed = make([]uint32, slots), maphash.MakeSeed()
	for i := range s.flows {
		*s.slot(&s.flows[i].Key) = uint32(i + 1)
	}
}

// slot returns the slot that holds key, or the free one where it belongs.
func (s *Sums) slot(key *flow.Key) *uint32 {
	mask := uint64(len(s.slots) - 1)
	for i := hashKey(s.seed, key); ; i++ {
		if slot := &s.slots[i&mask]; *slot == 0 || s.flows[*slot-1].Key == *key {
			return slot
		}
	}
}

func hashKey(seed maphash.Seed, key *flow.Key) uint64 {
	// Without pointers or padding, it is hashed as plain memory.
	return maphash.Comparable(seed, struct {
		addr           [2][16]byte
		port           [2]uint16
		site           flow.Site
		protocol, bits uint32
	}{
		[2][16]byte{key.Addr[0].As16(), key.Addr[1].As16()}, key.Port, key.Site,
		uint32(key.Protocol), uint32(key.Addr[0].BitLen()<<8 | key.Addr[1].BitLen()),
	})
}
