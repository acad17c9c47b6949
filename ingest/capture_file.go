package ingest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/flowhall/flowhall/ingest/internal/capfile"
	"github.com/flowhall/flowhall/ingest/internal/packet"
)

// A captureFile is what a Capture and Exports both read: frames, and their faults.
type captureFile struct {
	name    string // in messages
	source  string // in Batches
	options Options
	input   *input
	reader  *capfile.Reader

	frame        capfile.Frame
	unknownLinks map[uint16]uint64 // frames by link type; bounded by the key's width
	end          error             // what Next returns once all is drained
}

func openCaptureFile(ctx context.Context, path string, o Options) (captureFile, error) {
	name := path
	if path == "-" {
		name = "stdin"
	}
	in, err := openInput(ctx, path, o.Progress)
	if err != nil {
		return captureFile{}, fmt.Errorf("%s: %w", name, err)
	}
	return newCaptureFile(name, in, o)
}

func newCaptureFile(name string, in *input, o Options) (captureFile, error) {
	reader, err := capfile.NewReader(in)
	if err != nil {
		_ = in.Close()
		return captureFile{}, fmt.Errorf("%s: %w", name, err)
	}
	return captureFile{name: name, source: filepath.Base(name), options: o, input: in, reader: reader, unknownLinks: map[uint16]uint64{}}, nil
}

// endWith notes why the reader gave no frame. A cut is only warned of.
func (f *captureFile) endWith(cause error) {
	f.end = io.EOF
	if errors.As(cause, new(*capfile.CutError)) {
		f.warn(cause.Error() + "; everything before it was read")
	} else if !errors.Is(cause, io.EOF) {
		f.end = fmt.Errorf("%s: %w", f.name, cause)
	}
	if len(f.unknownLinks) > 0 {
		f.warn(describeUnknownLinks(f.unknownLinks))
	}
}

func (f *captureFile) warn(message string) {
	if f.options.Warn != nil {
		f.options.Warn(f.name + ": " + message)
	}
}

func describeUnknownLinks(frames map[uint16]uint64) string {
	const maxNamed = 8
	var parts []string
	for i, linkType := range slices.Sorted(maps.Keys(frames)) {
		if i == maxNamed {
			parts = append(parts, fmt.Sprintf("and %d more", len(frames)-maxNamed))
			break
		}
		unit := "frames"
		if frames[linkType] == 1 {
			unit = "frame"
		}
		parts = append(parts, fmt.Sprintf("%s in %d %s", packet.LinkName(linkType), frames[linkType], unit))
	}
	return "unknown link type " + strings.Join(parts, ", ") + "; counted as frames without IP"
}
