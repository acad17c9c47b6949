// Package sources opens the SOURCE arguments of a command, and tells the person
// at the terminal how reading them goes.
package sources

import (
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"time"

	"github.com/flowhall/flowhall/gamestate"
	"github.com/flowhall/flowhall/hosts"
	"github.com/flowhall/flowhall/ingest"
	"github.com/flowhall/flowhall/ingest/flow"
	"github.com/flowhall/flowhall/internal/when"
)

// Options say how to read sources.
type Options struct {
	Tunnels bool
	// Exports reads the UDP payloads of captures as flow exports.
	Exports       bool
	ExportOptions ingest.ExportOptions
	// Inventory is a file whose subnets and names replace those of the logs.
	Inventory string
	// From and To, where not zero, let a log skip what lies outside them.
	From, To time.Time
	// Stderr takes warnings, and progress if it is a terminal.
	Stderr io.Writer
}

// A Set is captures, logs and data folders as one ingest.Source.
type Set struct {
	// Knowledge is the logs' and the inventory's as of Options.To, and learns the
	// captures' names up to then as they are read.
	Knowledge gamestate.Knowledge

	pipe    *ingest.Capture // if that is the only source
	merged  ingest.Source
	status  *status
	closers []func()
}

// Open opens the sources at paths. Reading fails once ctx ends.
func Open(ctx context.Context, paths []string, o Options) (*Set, error) {
	if first := slices.Index(paths, "-"); first >= 0 && slices.Contains(paths[first+1:], "-") {
		return nil, errors.New("stdin can be read only once, but - is given twice")
	}
	s := &Set{status: newStatus(o.Stderr, len(paths)), Knowledge: gamestate.Knowledge{Learned: hosts.NewLearned()}}
	inventory, err := ReadInventory(o.Inventory, s.status.warn)
	if err != nil {
		return nil, err
	}
	var all []ingest.Source
	for i, path := range paths {
		open := s.openCapture
		if IsRecording(path) {
			open = s.openRecording
		}
		source, err := open(ctx, path, o, func(read, size int64) { s.status.progress(i, read, size) })
		if err != nil {
			s.Close()
			return nil, err
		}
		all = append(all, source)
	}
	if o.Inventory != "" {
		s.Knowledge.Inventory = inventory
	}
	if len(all) > 1 {
		s.pipe = nil
	}
	s.merged = ingest.Merge(all...)
	return s, nil
}

// Follow returns a Feed if the Set is a pipe of live traffic, and else nil.
func (s *Set) Follow(ctx context.Context) (ingest.Feed, error) {
	if s.pipe == nil {
		return nil, nil
	}
	if live, err := s.pipe.Live(ctx); err != nil || !live {
		return nil, err
	}
	s.status.finish()
	return s.pipe.Follow(), nil
}

func (s *Set) openCapture(ctx context.Context, path string, o Options, progress func(read, size int64)) (ingest.Source, error) {
	if path == "-" && isTerminal(os.Stdin) {
		return nil, errors.New("stdin is a terminal; pipe a capture into it, or name a file")
	}
	options := ingest.Options{Tunnels: o.Tunnels, Names: true, Warn: s.status.warn, Progress: progress}
	var capture interface {
		ingest.Source
		io.Closer
	}
	var err error
	if o.Exports {
		capture, err = ingest.OpenExports(ctx, path, options, o.ExportOptions)
	} else {
		capture, err = ingest.OpenCapture(ctx, path, options)
	}
	if err != nil {
		return nil, err
	}
	s.closers = append(s.closers, func() { _ = capture.Close() }) // it was only read
	if !isRegular(path) {
		s.pipe, _ = capture.(*ingest.Capture)
	}
	_, limit := when.Seconds(o.From, o.To)
	return learning{capture, &s.Knowledge, limit}, nil
}

func (s *Set) openRecording(ctx context.Context, path string, o Options, progress func(read, size int64)) (ingest.Source, error) {
	archive, err := OpenRecording(path)
	if err != nil {
		return nil, err
	}
	if o.Tunnels || o.Exports {
		s.status.warn(path + " is a recording, whose packets were decoded when it was made; --tunnels and --exports do not change it")
	}
	scan, err := archive.Scan(ctx, o.From, o.To, s.status.warn)
	if err != nil {
		return nil, err
	}
	scan.Progress = progress
	recorded := archive.Knowledge(o.To)
	s.Knowledge = gamestate.Knowledge{Inventory: append(s.Knowledge.Inventory, recorded.Inventory...), Learned: recorded.Learned}
	s.closers = append(s.closers, scan.Close)
	return scan, nil
}

// Next implements ingest.Source. At the end it takes its progress off the screen.
func (s *Set) Next() (*flow.Batch, error) {
	batch, err := s.merged.Next()
	if err != nil {
		s.status.finish()
	}
	return batch, err
}

// Close releases the files.
func (s *Set) Close() {
	s.status.finish()
	for _, closeOne := range s.closers {
		closeOne()
	}
}

// Span returns the first and last second of a source's data. It reads a capture
// through for that, and so gives zeros for a pipe.
func Span(ctx context.Context, path string, o Options) (start, end time.Time, err error) {
	if IsRecording(path) {
		archive, err := OpenRecording(path)
		if err != nil {
			return start, end, err
		}
		return archive.DataSpan(ctx)
	} else if !isRegular(path) {
		return start, end, nil
	}
	o.Stderr = io.Discard // the second reading warns
	set, err := Open(ctx, []string{path}, o)
	if err != nil {
		return start, end, err
	}
	defer set.Close()
	for {
		batch, err := set.Next()
		if errors.Is(err, io.EOF) {
			return start, end, nil
		} else if err != nil {
			return start, end, err
		}
		first, last := batch.Span()
		if t := time.Unix(first, 0); start.IsZero() || t.Before(start) {
			start = t
		}
		if t := time.Unix(last, 0); t.After(end) {
			end = t
		}
	}
}
