package replay

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/flowhall/flowhall/gamestate"
	"github.com/flowhall/flowhall/ingest"
	"github.com/flowhall/flowhall/ingest/flow"
)

// An import has at most so many Batches under way, and of them only as many as
// hold so many records, but always three: one for each goroutine.
const (
	maxParcels       = 32
	maxParcelRecords = 3 * flow.MaxRecords
)

// An Importer writes sources as logs.
type Importer struct {
	Setup            []gamestate.Message // settings and names, applied before the first keyframe
	Map              gamestate.Map
	KeyframeInterval time.Duration // 0 spaces them by work
	// Origins, if set, gives those to be learned before a Batch.
	Origins func(*flow.Batch) gamestate.Origins
}

// Import writes a source's Batches as a log. Reading, stepping and writing each have
// a goroutine, and the log is the same however they are scheduled.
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
	if d.err = cmp.Or(d.err, d.scribe.controller.SetKeyframeInterval(im.KeyframeInterval.Seconds())); d.err == nil {
		if err := im.record(ctx, source, d); err != nil {
			return err
		}
	}
	if d.begun {
		d.step(float64(d.second), gamestate.Ended{})
	}
	d.finish()
	return d.publish(nil)
}

// A parcel is a Batch on its way from the reader to the World and the scribe, and
// then back.
type parcel struct {
	batch   flow.Batch
	origins gamestate.Origins
}

// A task is an entry for the scribe to write, or else a parcel to hand back.
type task struct {
	entry
	done *parcel
}

// record steps a draft through a source. A fault of the disk is left in the draft.
func (im *Importer) record(ctx context.Context, source ingest.Source, d *draft) error {
	reading, stopReading := context.WithCancel(ctx)
	defer stopReading()
	read, returned, tasks := make(chan *parcel, maxParcels), make(chan *parcel, maxParcels), make(chan task, 4*maxParcels)
	write := d.hand
	defer func() { d.hand = write }()
	var helpers errgroup.Group
	helpers.Go(func() error {
		defer close(read)
		return im.read(reading, source, read, returned)
	})
	helpers.Go(func() error {
		for t := range tasks {
			if t.done != nil {
				returned <- t.done
			} else if write(t.entry); d.err != nil {
				stopReading()
			}
		}
		return nil
	})
	for p := range read {
		if !d.begun {
			// The first keyframe starts the logger's schedule, so it is waited for.
			d.beginSecond(p.batch.Tick)
			d.hand = func(e entry) bool { tasks <- task{entry: e}; return true }
		}
		if len(p.origins) > 0 {
			d.step(float64(p.batch.Tick), p.origins)
		}
		d.step(float64(p.batch.Tick), gamestate.Traffic{Batch: &p.batch})
		tasks <- task{done: p}
	}
	close(tasks)
	err := helpers.Wait()
	if d.err != nil {
		err = nil // it only says that reading was stopped
	}
	return err
}

// read copies a source's Batches into parcels, and waits for some to return.
func (im *Importer) read(ctx context.Context, source ingest.Source, out chan<- *parcel, returned <-chan *parcel) error {
	for parcels, largest := 0, 1; ; {
		batch, err := source.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		var p *parcel
		largest = max(largest, len(batch.Records))
		if len(returned) == 0 && parcels < min(maxParcels, maxParcelRecords/largest) {
			p, parcels = new(parcel), parcels+1
		} else {
			for p = <-returned; parcels > max(maxParcelRecords/largest, 1); parcels-- {
				p = <-returned
			}
		}
		copyBatch(&p.batch, batch)
		if im.Origins != nil {
			p.origins = im.Origins(batch)
		}
		out <- p
	}
}
