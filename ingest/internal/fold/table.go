package fold

import (
	"math/bits"
	"math/rand/v2"
	"net/netip"
	"slices"

	"github.com/flowhall/flowhall/ingest/flow"
	"github.com/flowhall/flowhall/ingest/internal/opener"
	"github.com/flowhall/flowhall/ingest/internal/packet"
)

// A table sums packets by flow, in order of first appearance. Its owner keeps
// it to flow.MaxRecords entries.
//
// It is looked up once a packet, so it is open addressing over pointer-free
// entries; a built-in map takes 1.5 times as long (BenchmarkTable).
type table struct {
	entries []entry
	slots   []uint32 // 1 + an index of entries, or 0; at most a quarter are used
}

const minSlots = 64

// A key is a flow.Key without pointers.
type key struct {
	addr0, addr1 packet.Addr
	rest         uint64 // 16 bits each: IP version, protocol, port 0, port 1
}

type entry struct {
	key    key
	sent   [2]flow.Direction
	opener flow.Opener
}

// keyOf returns the packet's key and the side that sent it, as flow.NewKey does.
func keyOf(p *Packet) (k key, side uint8) {
	src, dst := p.Src, p.Dst
	kind := uint64(p.Version)<<48 | uint64(p.Protocol)<<32
	if src.High > dst.High || src.High == dst.High && (src.Low > dst.Low || src.Low == dst.Low && p.SrcPort > p.DstPort) {
		return key{dst, src, kind | uint64(p.DstPort)<<16 | uint64(p.SrcPort)}, 1
	}
	return key{src, dst, kind | uint64(p.SrcPort)<<16 | uint64(p.DstPort)}, 0
}

func (k *key) ports() [2]uint16 { return [2]uint16{uint16(k.rest >> 16), uint16(k.rest)} }

// seeds keep traffic from choosing its own collisions. No result depends on them.
var seeds = [6]uint64{rand.Uint64(), rand.Uint64(), rand.Uint64(), rand.Uint64(), rand.Uint64(), rand.Uint64()}

func (k *key) hash() uint64 {
	addr0 := mix(k.addr0.High^seeds[0], k.addr0.Low^seeds[1])
	addr1 := mix(k.addr1.High^seeds[2], k.addr1.Low^seeds[3])
	return mix(addr0^addr1^seeds[4], k.rest^seeds[5])
}

func mix(a, b uint64) uint64 {
	high, low := bits.Mul64(a, b)
	return high ^ low
}

// reset empties the table, at a cost that follows its last use, not its largest.
func (t *table) reset() {
	size := max(minSlots, 4<<bits.Len(uint(len(t.entries))))
	t.entries = t.entries[:0]
	t.resize(size)
}

func (t *table) resize(slots int) {
	t.slots = slices.Grow(t.slots[:0], slots)[:slots]
	clear(t.slots)
	for i := range t.entries {
		*t.slot(&t.entries[i].key) = uint32(i + 1)
	}
}

// slot returns the slot that holds k, or the free one where it belongs.
func (t *table) slot(k *key) *uint32 {
	mask := uint64(len(t.slots) - 1)
	for i := k.hash(); ; i++ {
		slot := &t.slots[i&mask]
		if *slot == 0 {
			return slot
		}
		// Field by field, since == on the whole struct is a call.
		if other := &t.entries[*slot-1].key; other.rest == k.rest && other.addr0 == k.addr0 && other.addr1 == k.addr1 {
			return slot
		}
	}
}

func (t *table) add(p *Packet, copies uint64) {
	if 4*len(t.entries) >= len(t.slots) {
		t.resize(2 * len(t.slots))
	}
	k, side := keyOf(p)
	slot := t.slot(&k)
	if *slot == 0 {
		t.entries = append(t.entries, entry{key: k, opener: opener.Guess(k.ports(), side)})
		*slot = uint32(len(t.entries))
	}
	e := &t.entries[*slot-1]
	sent := &e.sent[side]
	sent.Packets += copies
	sent.Bytes += copies * uint64(p.Length)
	sent.TCPFlags |= p.TCPFlags
	if p.TCPFlags&packet.SYN == 0 {
		return
	}
	openedBy := 1 - side // of a SYN-ACK
	if p.TCPFlags&packet.ACK == 0 {
		sent.SYNs += uint32(copies)
		openedBy = side
	}
	if e.opener.Evidence != flow.ByHandshake {
		e.opener = flow.Opener{Side: openedBy, Evidence: flow.ByHandshake}
	}
}

// records returns the entries as Records, in the memory of reused.
func (t *table) records(reused []flow.Record) []flow.Record {
	records := slices.Grow(reused[:0], len(t.entries))[:len(t.entries)]
	for i := range t.entries {
		e, r := &t.entries[i], &records[i]
		version := uint8(e.key.rest >> 48)
		r.Key = flow.Key{
			Addr:     [2]netip.Addr{e.key.addr0.IP(version), e.key.addr1.IP(version)},
			Port:     e.key.ports(),
			Protocol: flow.Protocol(e.key.rest >> 32),
		}
		r.Sent, r.Opener = e.sent, e.opener
	}
	return records
}
