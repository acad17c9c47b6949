package detect

import (
	"encoding/binary"
	"math"
	"math/bits"
	"net/netip"
	"slices"

	"github.com/flowhall/flowhall/ingest/flow"
)

// mix has fixed seeds, since collisions in the small tables can change a result.
// None of those tables searches, so chosen collisions cost no time.
func mix(a, b uint64) uint64 {
	high, low := bits.Mul64(a^0x9e3779b97f4a7c15, 0xd6e8feb86659fd93)
	high, low = bits.Mul64(high^low^b, 0xa0761d6478bd642f)
	return high ^ low
}

func halves(addr netip.Addr) (high, low uint64) {
	if addr.Is4() {
		b := addr.As4()
		return 0, 0xffff<<32 | uint64(binary.BigEndian.Uint32(b[:]))
	}
	b := addr.As16()
	return binary.BigEndian.Uint64(b[:]), binary.BigEndian.Uint64(b[8:])
}

// A host is an address at a site.
type host struct {
	addr netip.Addr
	site flow.Site
}

func hostOf(key *flow.Key, side uint8) host { return host{key.Addr[side&1], key.Site} }

func (h host) hash() uint64 {
	high, low := halves(h.addr)
	return mix(high+uint64(h.site), low)
}

func hashOf(key *flow.Key) uint64 {
	high0, low0 := halves(key.Addr[0])
	high1, low1 := halves(key.Addr[1])
	rest := uint64(key.Port[0])<<48 | uint64(key.Port[1])<<32 | uint64(key.Site)
	return mix(mix(high0^rest, low0), mix(high1^uint64(key.Protocol), low1))
}

// A distinct counts values by keeping their smallest hashes. It is exact until it
// holds as many as its limit.
type distinct []uint32

// add reports whether the value is new and was kept.
func (d *distinct) add(hash uint64, limit int) bool {
	value, kept := uint32(hash>>32), *d
	if len(kept) >= limit && value >= kept[len(kept)-1] {
		return false
	}
	at, found := slices.BinarySearch(kept, value)
	if !found {
		*d = slices.Insert(kept[:min(len(kept), limit-1)], min(at, limit-1), value)
	}
	return !found
}

func (d distinct) count(limit int) (n uint64, approximate bool) {
	if len(d) < limit {
		return uint64(len(d)), false
	}
	return max(uint64(limit), uint64(limit-1)*math.MaxUint32/(uint64(d[len(d)-1])+1)), true
}
