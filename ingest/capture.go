package ingest

import (
	"context"

	"github.com/flowhall/flowhall/ingest/flow"
)

// Options say how to read a capture. The functions may be nil; they are called
// on the goroutine that opens or reads it.
type Options struct {
	// Tunnels counts the hosts inside GRE, ERSPAN, VXLAN, Geneve and IP-in-IP
	// instead of the tunnel's ends.
	Tunnels bool

	// Names fills Batch.Names from DNS, mDNS, DHCP, TLS and pcapng name blocks.
	Names bool

	// Warn is told of faults that do not stop the reading.
	Warn func(message string)

	// Progress is told after each read how many of the file's bytes are done.
	// The size of a pipe is 0.
	Progress func(read, size int64)
}

// A Capture is a Source that reads a pcap or pcapng file, plain or compressed
// with gzip or zstd. A file that is cut off ends with a warning. A damaged one
// gives all that came before the damage and then an error.
type Capture struct {
	captureFile
	frames  *frameFolder
	started bool      // Next has given a Batch
	lead    clockLead // of a live stream
}

// OpenCapture opens the capture at path, or standard input for "-". Its format
// is known by its content. Once ctx ends, opening and reading fail with its cause,
// even while they wait on a pipe.
func OpenCapture(ctx context.Context, path string, o Options) (*Capture, error) {
	file, err := openCaptureFile(ctx, path, o)
	if err != nil {
		return nil, err
	}
	return newCapture(file), nil
}

func newCapture(file captureFile) *Capture {
	frames := newFrameFolder(file.source, file.options.Tunnels, file.options.Names)
	if file.options.Names {
		file.reader.OnName(frames.names.Declare)
	}
	return &Capture{captureFile: file, frames: frames}
}

// Next implements Source.
func (c *Capture) Next() (*flow.Batch, error) {
	if c.input.pipe != nil {
		c.input.pipe.forgetStart()
	}
	folder := c.frames.folder
	for !folder.Ready() {
		if c.end == nil {
			c.readFrame()
			continue
		}
		if !c.started || !c.frames.hasNames() {
			return nil, c.end
		}
		folder.Pad() // for names that the last Batch had no room for
		folder.Flush()
	}
	c.started = true
	return c.frames.next(), nil
}

func (c *Capture) readFrame() {
	if err := c.reader.Next(&c.frame); err != nil {
		c.frames.folder.Flush()
		c.endWith(err)
		return
	}
	if known := c.frames.decode(&c.frame); !known {
		c.unknownLinks[c.frame.LinkType]++
	}
	c.frames.folder.Add(&c.frames.packet)
}

// Close releases the file. It may be called twice, and from another goroutine
// to interrupt Next.
func (c *Capture) Close() error { return c.input.Close() }
