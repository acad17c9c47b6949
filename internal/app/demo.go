package app

import (
	"cmp"
	"context"
	"time"

	"github.com/flowhall/flowhall/gamestate"
	"github.com/flowhall/flowhall/hosts"
	"github.com/flowhall/flowhall/ingest"
	"github.com/flowhall/flowhall/ingest/flow"
)

const (
	demoSeed = 1
	// demoHistory is how many seconds have passed when the demo opens. With its past
	// it is more, so that the sweep is under way and the uplink is filling.
	demoHistory, demoHistoryWithPast = 60, 105
)

// Demo records and shows the made-up campus until ctx ends.
func Demo(ctx context.Context, o Options) error {
	o.Uplink = cmp.Or(o.Uplink, ingest.DemoUplink)
	o.Blocking.Backend = "dry-run" // its addresses are made up, so no firewall may hear of them
	a, err := newApp(o, "demo")
	if err != nil {
		return err
	}
	defer a.close()
	var inventory gamestate.Inventory
	for _, name := range ingest.NewDemo(demoSeed, time.Now()).Names() {
		inventory = append(inventory, hosts.Entry{Prefix: name.Prefix, Name: name.Name})
	}
	if err := a.resume(inventory); err != nil {
		return err
	}

	// A data folder that was used a moment ago has the history already.
	history := int64(demoHistory)
	if recorded := a.live.World().Now(); o.DemoPast {
		history = demoHistoryWithPast
		for batch := range ingest.DemoPast(demoSeed, time.Now()) {
			if batch.Tick > recorded {
				a.backfill(batch)
			}
		}
	}
	present := time.Now().Unix()
	feed := newDemoFeed(max(present-history, a.live.World().Now()+1))
	for ; feed.next.Tick < present-1; feed.advance() {
		a.backfill(feed.next)
	}
	feed.obey = a.obeyBlocks
	a.source, a.feeds = "demo", []ingest.Feed{feed}
	return a.run(ctx)
}

// backfill records a Batch of a time before the server started.
func (a *app) backfill(batch *flow.Batch) {
	if batch.Tick > a.live.World().Now() {
		a.live.Tick(batch.Tick)
	}
	batch = batch.Clone()
	a.obeyBlocks(batch)
	a.live.Step(0, gamestate.Traffic{Batch: batch})
}

// A demoFeed gives out the demo's seconds as they end.
type demoFeed struct {
	demo *ingest.Demo
	next *flow.Batch
	obey func(*flow.Batch) // takes out what is blocked
}

func newDemoFeed(start int64) *demoFeed {
	f := &demoFeed{demo: ingest.NewDemo(demoSeed, time.Unix(start, 0))}
	f.advance()
	return f
}

func (f *demoFeed) advance() { f.next, _ = f.demo.Next() } // a Demo never fails

func (f *demoFeed) Run(ctx context.Context, deliver func(*flow.Batch)) error {
	for {
		wait := time.Until(time.Unix(f.next.Tick+1, 0))
		if wait < -demoHistory*time.Second { // the machine has slept
			f.demo = ingest.NewDemo(demoSeed, time.Now())
			f.advance()
			continue
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(wait):
			f.obey(f.next)
			deliver(f.next)
			f.advance()
		}
	}
}

func (f *demoFeed) Health() []ingest.Health { return nil }
