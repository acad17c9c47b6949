package ingest

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net/netip"
	"time"

	"github.com/flowhall/flowhall/ingest/flow"
	"github.com/flowhall/flowhall/ingest/internal/capfile"
	"github.com/flowhall/flowhall/ingest/internal/export"
	"github.com/flowhall/flowhall/ingest/internal/fold"
	"github.com/flowhall/flowhall/ingest/internal/packet"
)

// Exports is a Source that reads the UDP payloads of a capture as NetFlow, IPFIX
// or sFlow, in the order of the file. Each second gives a Batch that describes
// the capture's frames, and then those of each exporter. Faults of the file are
// treated as a Capture treats them; those of exporters are warned of at the end.
type Exports struct {
	captureFile
	decoder *export.Decoder

	// seconds sees the frames without their headers, so it only counts them and
	// keeps the tick. It has a few seconds open, and each of those has a pile.
	seconds  *fold.Folder
	piles    map[int64]*export.Pile
	piled    int // records in all piles
	draining *export.Pile
	spare    *export.Pile
	tick     int64
	time     int64 // of the pile being drained

	counted    fold.Packet
	incomplete uint64 // UDP datagrams that the capture holds only part of
}

// OpenExports opens the capture at path, or standard input for "-". Tunnels in o
// applies both to the capture and to the packets that sFlow sampled.
func OpenExports(ctx context.Context, path string, o Options, e ExportOptions) (*Exports, error) {
	file, err := openCaptureFile(ctx, path, o)
	if err != nil {
		return nil, err
	}
	return &Exports{captureFile: file, decoder: e.newDecoder(o.Tunnels), seconds: fold.NewFolder(file.source), piles: map[int64]*export.Pile{}}, nil
}

// Next implements Source.
func (x *Exports) Next() (*flow.Batch, error) {
	if x.draining != nil {
		if b := x.draining.Next(x.tick, x.time); b != nil {
			return b, nil
		}
		x.spare, x.draining = x.draining, nil
	}
	for !x.seconds.Ready() {
		if x.end != nil {
			return nil, x.end
		}
		x.readFrame()
	}
	b := x.seconds.Next()
	if pile := x.piles[b.Time]; pile != nil {
		delete(x.piles, b.Time)
		x.piled -= pile.Len()
		x.draining, x.tick, x.time = pile, b.Tick, b.Time
	}
	return b, nil
}

// Close releases the file. It may be called twice, and from another goroutine
// to interrupt Next.
func (x *Exports) Close() error { return x.input.Close() }

func (x *Exports) readFrame() {
	if err := x.reader.Next(&x.frame); err != nil {
		x.finish(err)
		return
	}
	if x.frame.Time != capfile.NoTime { // else it keeps the previous frame's
		x.counted.Time = x.frame.Time
	}
	x.counted.Length = x.frame.Length
	x.decodeFrame(time.Unix(0, x.counted.Time))
	x.seconds.Add(&x.counted)
	if x.piled >= flow.MaxRecords {
		x.seconds.Flush()
	}
}

func (x *Exports) decodeFrame(now time.Time) {
	const udpHeader = 8
	var h packet.Headers
	segment, known := h.DecodeSegment(x.frame.LinkType, x.frame.Data, x.options.Tunnels)
	if !known {
		x.unknownLinks[x.frame.LinkType]++
	}
	if h.Protocol != flow.UDP || len(segment) < udpHeader {
		return
	}
	if int(binary.BigEndian.Uint16(segment[4:])) > len(segment) {
		x.incomplete++
		return
	}
	pile := x.piles[now.Unix()]
	if pile == nil {
		if pile, x.spare = x.spare, nil; pile == nil {
			pile = new(export.Pile)
		}
		x.piles[now.Unix()] = pile
	}
	before := pile.Len()
	x.decoder.Decode(pile, netip.AddrPortFrom(h.Src.IP(h.Version), h.SrcPort), h.Payload(segment), now)
	x.piled += pile.Len() - before
}

func (x *Exports) finish(cause error) {
	x.seconds.Flush()
	x.decoder.Finish()
	if x.endWith(cause); !errors.Is(x.end, io.EOF) {
		return
	}
	if x.incomplete > 0 {
		x.warn(fmt.Sprintf("UDP datagrams that are fragmented, or cut by the snap length, were left out: %d", x.incomplete))
	}
	for _, warning := range x.decoder.Summary() {
		x.warn(warning)
	}
}
