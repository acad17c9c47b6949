package wire

import (
	"encoding/binary"
	"fmt"

	"github.com/flowhall/flowhall/gamestate/view"
)

// SnapshotHeaderLen is the size of a Snapshot without changes.
const SnapshotHeaderLen = 7

// A Snapshot changes some of a room's slots.
type Snapshot struct {
	Sequence uint32
	Visit    uint16
	Changes  []Change
}

// A Change sets the masked fields of one slot to those of Entity.
type Change struct {
	Slot   view.Slot
	Mask   Mask
	Entity view.Entity
}

// Append appends the message to b.
func (s *Snapshot) Append(b []byte) []byte {
	b = append(b, byte(TypeSnapshot))
	b = le.AppendUint32(b, s.Sequence)
	b = le.AppendUint16(b, s.Visit)
	for i := range s.Changes {
		b = s.Changes[i].append(b)
	}
	return b
}

func (c *Change) append(b []byte) []byte {
	b = le.AppendUint16(b, uint16(c.Slot))
	b = binary.AppendUvarint(b, uint64(c.Mask))
	for field, value := range fieldsOf(&c.Entity) {
		if c.Mask.has(field) {
			b = le.AppendUint64(b, value)[:len(b)+fieldWidths[field]]
		}
	}
	return b
}

// Len returns the bytes that c adds to a Snapshot.
func (c *Change) Len() int {
	var mask [binary.MaxVarintLen32]byte
	n := 2 + binary.PutUvarint(mask[:], uint64(c.Mask))
	for field, width := range fieldWidths {
		if c.Mask.has(field) {
			n += width
		}
	}
	return n
}

// Apply makes the change to a slot's entity.
func (c *Change) Apply(slot *view.Entity) {
	var result fields
	if c.Mask&Reset == 0 {
		result = fieldsOf(slot)
	}
	for field, value := range fieldsOf(&c.Entity) {
		if c.Mask.has(field) {
			result[field] = value
		}
	}
	*slot = result.entity()
}

// ParseSnapshot decodes a Snapshot.
func ParseSnapshot(message []byte) (Snapshot, error) {
	r := newReader(message, TypeSnapshot)
	s := Snapshot{Sequence: r.u32(), Visit: r.u16()}
	for r.more() {
		s.Changes = append(s.Changes, r.change())
	}
	return s, r.finish("snapshot")
}

func (r *reader) change() Change {
	slot, mask := r.u16(), r.Uvarint()
	if int(slot) >= view.Slots || mask>>fieldCount != 0 {
		r.fail(fmt.Errorf("slot %d or its mask %#x is out of range", slot, mask))
	}
	var values fields
	for field, width := range fieldWidths {
		if Mask(mask).has(field) {
			var value [8]byte
			copy(value[:], r.Take(width))
			values[field] = le.Uint64(value[:])
		}
	}
	return Change{Slot: view.Slot(slot), Mask: Mask(mask), Entity: values.entity()}
}
