package app

import (
	"context"
	"sync"

	"github.com/flowhall/flowhall/gamestate"
	"github.com/flowhall/flowhall/ingest/flow"
	"github.com/flowhall/flowhall/internal/server"
)

// firewall is the app's blocking.
type firewall struct{}

// openBlocking claims the back end, before anything has started.
func (a *app) openBlocking() error { return nil }

// startBlocking runs the blocks until ctx ends.
func (a *app) startBlocking(context.Context, *sync.WaitGroup, *server.Config) {}

// performBlocking sees each effect of the live World, on its goroutine.
func (a *app) performBlocking(gamestate.Effect) {}

// obeyBlocks takes out of one of the demo's Batches what is blocked.
func (a *app) obeyBlocks(*flow.Batch) {}
