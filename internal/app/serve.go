package app

import (
	"context"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/flowhall/flowhall/gamestate"
	"github.com/flowhall/flowhall/hosts"
	"github.com/flowhall/flowhall/ingest"
	"github.com/flowhall/flowhall/ingest/flow"
	"github.com/flowhall/flowhall/internal/hall"
	"github.com/flowhall/flowhall/internal/lookup"
)

// Serve records and shows live traffic until ctx ends.
func Serve(ctx context.Context, o Options) error {
	a, err := newApp(o, "serve")
	if err != nil {
		return err
	}
	defer a.close()
	defer func() {
		for _, feed := range a.feeds {
			feed.(io.Closer).Close()
		}
	}()
	if err := a.openFeeds(); err != nil {
		return err
	}
	return a.record(ctx)
}

func (a *app) openFeeds() error {
	var names []string
	for _, name := range slices.Sorted(slices.Values(a.Interfaces)) {
		feed, err := ingest.OpenInterface(name, ingest.InterfaceOptions{Promiscuous: a.Promiscuous, Tunnels: a.Tunnels, Warn: a.warn})
		if err != nil {
			return err
		}
		a.feeds, names = append(a.feeds, feed), append(names, name)
	}
	if len(a.Collect) > 0 {
		options := exportOptions(a.Exports)
		options.TemplateFile = a.folder.Templates()
		feed, err := ingest.ListenExports(a.Collect, ingest.Options{Tunnels: a.Tunnels, Warn: a.warn}, options)
		if err != nil {
			return err
		}
		a.say("collecting flow exports on UDP " + feed.String())
		a.feeds, names = append(a.feeds, feed), append(names, "UDP "+feed.String())
	}
	if a.source = strings.Join(names, ", "); a.source == "" {
		a.source = "no source"
		a.warn("there is no source of traffic; give --interface or --collect")
	}
	return nil
}

// startSources runs the feeds, and what names their traffic, until ctx ends.
func (a *app) startSources(ctx context.Context, house *hall.House, workers *sync.WaitGroup) {
	var resolver *lookup.ReverseDNS
	if a.ReverseDNS {
		resolver = lookup.NewReverseDNS(nil)
		workers.Go(func() {
			resolver.Run(ctx, func(name flow.Name) {
				now := time.Now().Unix()
				house.Deliver(&flow.Batch{Source: "reverse DNS", Tick: now, Time: now, Names: []flow.Name{name}}, nil)
			})
		})
	}
	var delivering sync.Mutex
	deliver := func(batch *flow.Batch) {
		if resolver != nil {
			askForNames(resolver, batch)
		}
		delivering.Lock()
		defer delivering.Unlock()
		house.Deliver(batch.Clone(), a.annotator.origins(batch))
	}
	for _, feed := range a.feeds {
		workers.Go(func() {
			if err := feed.Run(ctx, deliver); err != nil && ctx.Err() == nil {
				a.warn(err.Error())
			}
		})
	}
	if a.Inventory != "" {
		workers.Go(func() {
			lookup.WatchInventory(ctx, a.Inventory, func(entries []hosts.Entry) {
				for !house.Post(slices.Concat(a.builtIn, gamestate.Inventory(entries))) && ctx.Err() == nil {
					time.Sleep(healthInterval)
				}
				a.say("the inventory is reloaded")
			}, a.warn)
		})
	}
	house.SetSources(a.summary())
	workers.Go(func() { a.watchHealth(ctx, house) })
}

// askForNames passes over lone packets, so that a scan or a flood of forged
// addresses does not fill the queue.
func askForNames(resolver *lookup.ReverseDNS, batch *flow.Batch) {
	for i := range batch.Records {
		if record := &batch.Records[i]; record.Sent[0].Packets+record.Sent[1].Packets > 1 {
			for _, addr := range record.Key.Addr {
				if record.Key.Site == 0 || !hosts.Reused(addr) { // else the resolver would name this site's host
					resolver.Ask(addr)
				}
			}
		}
	}
}
