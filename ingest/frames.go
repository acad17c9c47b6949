package ingest

import (
	"github.com/flowhall/flowhall/ingest/flow"
	"github.com/flowhall/flowhall/ingest/internal/capfile"
	"github.com/flowhall/flowhall/ingest/internal/fold"
	"github.com/flowhall/flowhall/ingest/internal/names"
)

// A frameFolder is the way from frames to Batches that files, streams,
// interfaces and the demo share. Its owner adds each decoded packet to the
// folder, by the capture's clock or the wall's.
type frameFolder struct {
	tunnels bool
	folder  *fold.Folder
	names   *names.Finder // nil if none are wanted
	packet  fold.Packet
}

func newFrameFolder(source string, tunnels, withNames bool) *frameFolder {
	f := &frameFolder{tunnels: tunnels, folder: fold.NewFolder(source)}
	if withNames {
		f.names = names.NewFinder()
	}
	return f
}

// decode sets f.packet, and reports whether the frame's link type is known.
func (f *frameFolder) decode(frame *capfile.Frame) (known bool) {
	if frame.Time != capfile.NoTime { // else it keeps the previous packet's
		f.packet.Time = frame.Time
	}
	f.packet.Length = frame.Length
	segment, known := f.packet.DecodeSegment(frame.LinkType, frame.Data, f.tunnels)
	if f.names != nil {
		f.names.Inspect(&f.packet.Headers, segment, f.packet.Time/1e9)
	}
	return known
}

func (f *frameFolder) hasNames() bool { return f.names != nil && f.names.Waiting() }

// next returns the folder's next Batch, with the names found so far.
func (f *frameFolder) next() *flow.Batch {
	batch := f.folder.Next()
	if f.names != nil {
		batch.Names = f.names.Take(batch.Names)
	}
	return batch
}
