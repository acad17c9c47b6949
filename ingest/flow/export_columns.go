package flow

import (
	"encoding/binary"
	"fmt"
	"math"
	"net/netip"
	"slices"
)

// A width is how a number in a column is written.
type width uint8

const (
	varying  width = iota // uvarint
	oneByte               // as is
	twoBytes              // big-endian
)

// An exportColumn holds one number of each Export.
type exportColumn struct {
	number uint64
	width  width
	limit  uint64
	get    func(*Export) uint64
	set    func(*Export, uint64)
}

// usualReaders read usualColumns: how long each export ran, how long before time it
// ended, its sampling rate less one, and its interfaces. The first is read into
// Start, which the second then completes.
func usualReaders(time int64) [len(usualColumns{})]exportColumn {
	return [...]exportColumn{
		{number: firstExportColumn, limit: MaxDuration - 1, set: func(e *Export, v uint64) { e.Start = e.End - int64(v) }},
		{number: firstExportColumn + 1, limit: math.MaxUint64, set: func(e *Export, v uint64) { e.End = time - unzigzag(v); e.Start += e.End - time }},
		{number: firstExportColumn + 2, limit: math.MaxUint32, set: func(e *Export, v uint64) { e.Sampling = uint32(v) + 1 }},
		{number: firstExportColumn + 3, limit: math.MaxUint32, set: func(e *Export, v uint64) { e.Interface[0] = uint32(v) }},
		{number: firstExportColumn + 4, limit: math.MaxUint32, set: func(e *Export, v uint64) { e.Interface[1] = uint32(v) }},
	}
}

var aliasKindColumns = []exportColumn{
	{53, oneByte, 15, // two bits a side, which index aliasKinds
		func(e *Export) uint64 { return aliasKind(e.Alias[0]) | aliasKind(e.Alias[1])<<2 },
		func(e *Export, v uint64) { e.Alias = [2]netip.AddrPort{aliasKinds[v&3], aliasKinds[v>>2]} }},
}

var aliasPortColumns = []exportColumn{aliasPortColumn(56, 0), aliasPortColumn(57, 1)}

var flagColumns = []exportColumn{
	flagColumn(58, func(e *Export) *bool { return &e.Denied }),
	flagColumn(59, func(e *Export) *bool { return &e.Duplicate }),
}

// aliasKinds stand for no alias, an IPv4 and an IPv6 one until the address is read.
var aliasKinds = [4]netip.AddrPort{
	1: netip.AddrPortFrom(netip.IPv4Unspecified(), 0),
	2: netip.AddrPortFrom(netip.IPv6Unspecified(), 0),
}

func aliasKind(alias netip.AddrPort) uint64 { return uint64(min(alias.Addr().BitLen()/32, 2)) }

func aliasPortColumn(number uint64, side int) exportColumn {
	return exportColumn{number, twoBytes, math.MaxUint16,
		func(e *Export) uint64 { return uint64(e.Alias[side].Port()) },
		func(e *Export, v uint64) { e.Alias[side] = netip.AddrPortFrom(e.Alias[side].Addr(), uint16(v)) }}
}

func flagColumn(number uint64, flag func(*Export) *bool) exportColumn {
	return exportColumn{number, oneByte, 1,
		func(e *Export) uint64 {
			if *flag(e) {
				return 1
			}
			return 0
		},
		func(e *Export, v uint64) { *flag(e) = v != 0 }}
}

func (b *Batch) checkExports() error {
	if len(b.Exports) != 0 && len(b.Exports) != len(b.Records) {
		return fmt.Errorf("%d exports for %d records", len(b.Exports), len(b.Records))
	}
	for i := range b.Exports {
		e := &b.Exports[i]
		if e.Start > e.End || uint64(e.End-e.Start) >= MaxDuration {
			return fmt.Errorf("record %d runs from %d to %d", i, e.Start, e.End)
		}
		if hasZone(e.Alias[0]) || hasZone(e.Alias[1]) {
			return fmt.Errorf("record %d: an alias is not a plain address", i)
		}
	}
	return nil
}

func hasZone(alias netip.AddrPort) bool { return alias.Addr().Is6() && alias.Addr().Zone() != "" }

// usualColumns are those from 48 to 52, which nearly all exports fill, and so are
// written in one pass.
type usualColumns [5][]byte

func (w *columnWriter) exports(b *Batch, usual *usualColumns) {
	var aliased, flagged bool
	for i := range usual {
		usual[i] = usual[i][:0]
	}
	for i := range b.Exports {
		e := &b.Exports[i]
		for c, v := range [...]uint64{uint64(e.End - e.Start), zigzag(b.Time - e.End), uint64(e.Sampling - 1), uint64(e.Interface[0]), uint64(e.Interface[1])} {
			for ; v >= 0x80; v >>= 7 {
				usual[c] = append(usual[c], byte(v)|0x80)
			}
			usual[c] = append(usual[c], byte(v))
		}
		aliased, flagged = aliased || e.Alias != [2]netip.AddrPort{}, flagged || e.Denied || e.Duplicate
	}
	for i, data := range usual {
		w.column(firstExportColumn+uint64(i), data, !isZeros(data))
	}
	write := func(columns []exportColumn) {
		for i := range columns {
			w.numbers(&columns[i], b.Exports)
		}
	}
	if aliased {
		write(aliasKindColumns)
		for side := range 2 {
			start := len(w.data)
			for i := range b.Exports {
				w.data, _ = b.Exports[i].Alias[side].Addr().AppendBinary(w.data) // never fails
			}
			w.finish(columnAliasAddr+uint64(side), start, len(w.data) > start)
		}
		write(aliasPortColumns)
	}
	if flagged {
		write(flagColumns)
	}
}

func (w *columnWriter) numbers(column *exportColumn, exports []Export) {
	data, union := w.data, uint64(0)
	for i := range exports {
		v := column.get(&exports[i])
		if union |= v; column.width == twoBytes {
			data = binary.BigEndian.AppendUint16(data, uint16(v))
		} else {
			data = binary.AppendUvarint(data, v) // one byte below 128
		}
	}
	start := len(w.data)
	w.data = data
	w.finish(column.number, start, union != 0)
}

func (c *columnSet) numbers(column *exportColumn, exports []Export) error {
	if len(c[column.number]) == 0 {
		return nil
	}
	in := cursor{data: c[column.number]}
	for i := range exports {
		var v uint64
		switch column.width {
		case varying:
			v = in.uvarint()
		case oneByte:
			v = uint64(in.byte())
		case twoBytes:
			v = uint64(in.uint16())
		}
		if v > column.limit {
			return malformed(column.number)
		}
		column.set(&exports[i], v)
	}
	if !in.isAtEnd() {
		return malformed(column.number)
	}
	return nil
}

func (c *columnSet) exports(b *Batch, count uint64) error {
	if count == 0 {
		return nil
	}
	if count != uint64(len(b.Records)) {
		return malformed(columnExports)
	}
	b.Exports = slices.Grow(b.Exports, len(b.Records))[:count]
	for i := range b.Exports {
		b.Exports[i] = Export{Start: b.Time, End: b.Time, Sampling: 1}
	}
	usual := usualReaders(b.Time)
	for _, columns := range [][]exportColumn{usual[:], aliasKindColumns, aliasPortColumns, flagColumns} {
		for i := range columns {
			if err := c.numbers(&columns[i], b.Exports); err != nil {
				return err
			}
		}
	}
	for side := range 2 {
		if err := c.aliases(side, b.Exports); err != nil {
			return err
		}
	}
	return b.checkExports()
}

func (c *columnSet) aliases(side int, exports []Export) error {
	number := columnAliasAddr + uint64(side)
	data := c[number]
	if len(data) == 0 && len(c[aliasKindColumns[0].number]) == 0 {
		return nil
	}
	for i := range exports {
		alias := &exports[i].Alias[side]
		size := alias.Addr().BitLen() / 8
		if len(data) < size {
			return malformed(number)
		}
		addr, _ := netip.AddrFromSlice(data[:size])
		*alias, data = netip.AddrPortFrom(addr, alias.Port()), data[size:]
	}
	if len(data) > 0 {
		return malformed(number)
	}
	return nil
}
