package replay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/flowhall/flowhall/aar"
	"github.com/flowhall/flowhall/gamestate"
	"github.com/flowhall/flowhall/ingest"
	"github.com/flowhall/flowhall/ingest/flow"
)

// An Output says where a new log goes.
type Output struct {
	Name  string // with or without .dlm
	Force bool   // replace a log of that name
}

// Path returns the path of the Output's .dlm file.
func (o Output) Path() string { return strings.TrimSuffix(o.Name, ".dlm") + ".dlm" }

// Check says why the Output cannot be written, as far as is known beforehand.
func (o Output) Check() error {
	if info, err := os.Stat(filepath.Dir(o.Path())); err != nil || !info.IsDir() {
		return fmt.Errorf("cannot write %s: there is no folder %s", o.Path(), filepath.Dir(o.Path()))
	} else if filepath.Base(o.Path()) == ".dlm" {
		return fmt.Errorf("%q gives the log no name", o.Name)
	}
	for _, path := range []string{o.Path(), aar.IndexPath(o.Path())} {
		if _, err := os.Lstat(path); err == nil && !o.Force {
			return fmt.Errorf("%s exists; choose another name, or replace it with --force", path)
		}
	}
	return nil
}

// A draft is a log that is written in one go, waiting for the disk. It appears
// under its name only when it is whole.
type draft struct {
	recorder
	scribe *scribe
	output Output
	folder string // temporary
	err    error
}

func newDraft(output Output, world *gamestate.World, currentMap *gamestate.Map) (*draft, error) {
	if err := output.Check(); err != nil {
		return nil, err
	}
	folder, err := os.MkdirTemp(filepath.Dir(output.Path()), ".flowhall-")
	if err != nil {
		return nil, fmt.Errorf("cannot write %s: %w", output.Path(), errors.Unwrap(err))
	}
	d := &draft{scribe: newScribe(aar.NewBinaryLogStream(folder), currentMap), output: output, folder: folder}
	d.recorder = recorder{world: world, logger: d.scribe.logger, hand: func(e entry) bool {
		if d.err == nil {
			d.err = d.scribe.write(e)
		}
		return true
	}}
	d.err = d.logger.Rotate(strings.TrimSuffix(filepath.Base(output.Path()), ".dlm"))
	return d, nil
}

// discard removes what is not published. It may follow publish.
func (d *draft) discard() {
	_ = d.scribe.controller.Idle() // the files go anyway
	os.RemoveAll(d.folder)
}

// publish closes the log, calls makeWay if it is not nil, and gives the log its
// name.
func (d *draft) publish(makeWay func() error) error {
	if err := cmp.Or(d.err, d.scribe.controller.Idle()); err != nil {
		return fmt.Errorf("cannot write %s: %w", d.output.Path(), err)
	}
	if err := d.output.Check(); err != nil {
		return err
	}
	if makeWay != nil {
		if err := makeWay(); err != nil {
			return err
		}
	}
	written := filepath.Join(d.folder, filepath.Base(d.output.Path()))
	if err := os.Rename(written, d.output.Path()); err != nil {
		return err
	}
	return os.Rename(aar.IndexPath(written), aar.IndexPath(d.output.Path()))
}

// An Importer writes sources as logs.
type Importer struct {
	Setup            []gamestate.Message // settings and names, applied before the first keyframe
	Map              gamestate.Map
	KeyframeInterval time.Duration // 0 spaces them by work
	// Origins, if set, gives those to be learned before a Batch.
	Origins func(*flow.Batch) gamestate.Origins
}

// Import writes a source's Batches as a log.
func (im *Importer) Import(ctx context.Context, source ingest.Source, output Output) error {
	world := gamestate.NewWorld()
	for _, message := range append(slices.Clone(im.Setup), im.Map) {
		world.Step(message)
	}
	d, err := newDraft(output, world, &im.Map)
	if err != nil {
		return err
	}
	defer d.discard()
	d.err = cmp.Or(d.err, d.scribe.controller.SetKeyframeInterval(im.KeyframeInterval.Seconds()))
	for d.err == nil {
		batch, err := source.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		if im.Origins != nil {
			if origins := im.Origins(batch); len(origins) > 0 {
				d.step(float64(batch.Tick), origins)
			}
		}
		d.step(float64(batch.Tick), gamestate.Traffic{Batch: batch})
	}
	if d.begun {
		d.step(float64(d.second), gamestate.Ended{})
	}
	d.finish()
	return d.publish(nil)
}
