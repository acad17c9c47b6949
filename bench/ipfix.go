package main

import (
	"context"
	"encoding/binary"
	"math/rand/v2"
	"net"
	"slices"
	"time"
)

const (
	exportedFlows = 200_000 // each gives a record for each direction, round after round
	datagramSize  = 1400
)

// ipfixFields are pairs of element and length, after the two addresses.
var ipfixFields = []uint16{152, 8, 153, 8, 1, 4, 2, 4, 10, 4, 14, 4, 7, 2, 11, 2, 4, 1, 6, 1, 5, 1, 61, 1}

// An ipfixSet is what one datagram holds.
type ipfixSet struct {
	recorded
	clocks []int // where each record's start and end are in the body
	id     uint16
	body   []byte
}

// planIPFIX returns the templates, and sets with a record for each direction of
// each flow. They are made beforehand, so that the sender takes little of the
// machine from the collector.
func planIPFIX(flows int) (templates ipfixSet, data []ipfixSet) {
	templates.id = 2
	var open [2]ipfixSet // for IPv4 and IPv6
	for family, addresses := range [2][]uint16{{8, 4, 12, 4}, {27, 16, 28, 16}} {
		open[family].id = uint16(256 + family)
		header := []uint16{open[family].id, uint16(2 + len(ipfixFields)/2)}
		templates.body, _ = binary.Append(templates.body, be, slices.Concat(header, addresses, ipfixFields))
	}
	g := generator{rng: rand.New(rand.NewPCG(1, 0))}
	for _, f := range g.planFlows(flows) {
		set := &open[f.addr[0].BitLen()/128]
		for side := range 2 {
			before := len(set.body)
			set.add(&f.tuple, side, 1+g.rng.Uint32N(40), g.within(time.Minute))
			if next := 2*len(set.body) - before; next > datagramSize {
				data, *set = append(data, *set), ipfixSet{id: set.id}
			}
		}
	}
	return templates, slices.DeleteFunc(append(data, open[:]...), func(s ipfixSet) bool { return s.exported == 0 })
}

func (s *ipfixSet) add(t *tuple, side int, packets uint32, age time.Duration) {
	bytes := packets * (60 + uint32(side)*1200)
	b, _ := t.addr[side].AppendBinary(s.body)
	b, _ = t.addr[1-side].AppendBinary(b)
	s.clocks = append(s.clocks, len(b))
	b = be.AppendUint64(be.AppendUint64(b, 0), uint64(age.Milliseconds()))
	b = be.AppendUint32(be.AppendUint32(b, bytes), packets)
	b = be.AppendUint32(be.AppendUint32(b, uint32(1+side)), uint32(2-side))
	b = be.AppendUint16(be.AppendUint16(b, t.port[side]), t.port[1-side])
	s.body = be.AppendUint16(append(b, byte(t.protocol), syn|psh|ack), 0)
	s.exported, s.Packets, s.Bytes = s.exported+1, s.Packets+int(packets), s.Bytes+int(bytes)
}

// endAt moves the records in time, so that all end at a moment.
func (s *ipfixSet) endAt(now time.Time) {
	for _, at := range s.clocks {
		start, end := s.body[at:], s.body[at+8:]
		be.PutUint64(start, uint64(now.UnixMilli())-(be.Uint64(end)-be.Uint64(start)))
		be.PutUint64(end, uint64(now.UnixMilli()))
	}
}

// sendIPFIX exports the campus's flows at a steady rate, until it has sent at
// least so many records.
func sendIPFIX(ctx context.Context, address string, records, rate int) (sent recorded, err error) {
	conn, err := net.Dial("udp", address)
	if err != nil {
		return sent, err
	}
	defer conn.Close()
	var b []byte
	send := func(s *ipfixSet) error {
		now := time.Now()
		s.endAt(now)
		b = be.AppendUint16(append(b[:0], 0, 10), uint16(20+len(s.body)))
		b = be.AppendUint32(be.AppendUint32(be.AppendUint32(b, uint32(now.Unix())), uint32(sent.exported)), 1)
		b = append(be.AppendUint16(be.AppendUint16(b, s.id), uint16(4+len(s.body))), s.body...)
		sent.exported, sent.Packets, sent.Bytes = sent.exported+s.exported, sent.Packets+s.Packets, sent.Bytes+s.Bytes
		_, err := conn.Write(b)
		return err
	}
	templates, data := planIPFIX(min(exportedFlows, records))
	err = send(&templates)
	for i, start := 0, time.Now(); sent.exported < records && err == nil; i++ {
		due := start.Add(time.Duration(float64(sent.exported) / float64(rate) * float64(time.Second)))
		if early := time.Until(due); early > 0 && !sleep(ctx, max(early, time.Millisecond)) {
			return sent, ctx.Err()
		}
		err = send(&data[i%len(data)])
	}
	return sent, err
}
