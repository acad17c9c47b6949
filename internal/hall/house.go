// Package hall runs the ticks. A hall is one goroutine that steps one World and
// shows it to its guests; the House is all of a server's halls.
//
//	connections ─► home hall ─► a private hall for each person who steers time
//	               (live, or an opened log)      ─► back home on "live"
//
// Whatever people do in any hall is posted to the live hall, which records it.
package hall

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/flowhall/flowhall/gamestate"
	"github.com/flowhall/flowhall/gamestate/view"
	"github.com/flowhall/flowhall/ingest/flow"
	"github.com/flowhall/flowhall/internal/replay"
	"github.com/flowhall/flowhall/maps"
	"github.com/flowhall/flowhall/netcode"
)

const (
	// MaxGuests is how many connections a House admits, and so its pools' size.
	MaxGuests = 512
	// MaxReplays is how many private halls run at once.
	MaxReplays = 8
)

var errClosed = errors.New("the server is stopping")

// Config is what a House shows.
type Config struct {
	Source string // where the traffic comes from, in words
	Live   *replay.Live
	// Opened is played at home in place of the live World, if it is not nil.
	Opened *replay.Archive

	Plan      *maps.Plan
	ForcePlan bool // replays use Plan too, rather than the map that they recorded
	Keeper    *Keeper
	Warn      func(string)
}

// A House admits connections and moves them between halls.
type House struct {
	config  Config
	archive *replay.Archive // that replays read
	labels  *gamestate.Labels
	plans   *lru.Cache[string, *maps.Plan] // by hash
	sources atomic.Pointer[view.Sources]

	plan      atomic.Pointer[maps.Plan] // the server's own
	mapStatus atomic.Pointer[view.Map]

	present    *present
	live, home *hall
	replays    atomic.Int32
	halls      sync.WaitGroup // but for the live one
	ctx        context.Context
	close      context.CancelCauseFunc

	mu         sync.Mutex
	names      map[string]bool // of those admitted
	lastPerson view.PersonID
}

// NewHouse returns a House that is not running yet.
func NewHouse(config Config) (*House, error) {
	h := &House{config: config, archive: config.Live.Archive(), labels: gamestate.NewLabels(), names: map[string]bool{}}
	h.plans, _ = lru.New[string, *maps.Plan](maxPlans) // fails only for a size below 1
	h.ctx, h.close = context.WithCancelCause(context.Background())
	h.sources.Store(&view.Sources{})
	h.plan.Store(config.Plan)
	h.mapStatus.Store(&view.Map{Name: config.Plan.Name})
	h.present = newPresent(config.Live, &h.plan)
	h.live = newHall(h, h.present)
	h.home = h.live
	if config.Opened != nil {
		h.archive = config.Opened
		playback := newPlayback(h, false)
		if err := playback.restart(); err != nil {
			return nil, err
		}
		h.home = newHall(h, playback)
	}
	return h, nil
}

// Run ticks until ctx ends. Then it ends every connection, applies all that was
// delivered, and finishes the recording.
func (h *House) Run(ctx context.Context) {
	if h.home != h.live {
		h.halls.Go(func() { h.home.run(ctx) })
	}
	defer context.AfterFunc(ctx, func() { h.close(errClosed) })()
	h.live.run(ctx)
	h.close(errClosed)
	h.halls.Wait()
	h.present.finish()
}

// Deliver passes a Batch to the live World, which will own it, and the Origins
// to be learned before it. It waits while that is behind, so it must not be
// called once Run's ctx has ended.
func (h *House) Deliver(batch *flow.Batch, origins gamestate.Origins) {
	h.present.deliver(delivery{batch, origins})
}

// Post passes any other message to the live World. It never waits, and reports
// whether there was space.
func (h *House) Post(message gamestate.Message) bool { return h.present.post(message) }

// SetSources sets what guests are told of the sources' health.
func (h *House) SetSources(sources view.Sources) { h.sources.Store(&sources) }

// Serve shows the House to a connection until either ends.
func (h *House) Serve(conn netcode.Conn, identity view.Identity) {
	session, err := netcode.Greet(conn)
	if err != nil {
		return
	}
	g, err := h.admit(session, identity)
	if err != nil {
		session.Refuse(err)
		return
	}
	h.Post(gamestate.Joined{Actor: g.actor, Name: g.name, Role: identity.Role})
	hello := session.Hello()
	h.home.arrivals <- arrival{guest: g, command: hello, room: hello.Room, selected: hello.Select}
	_ = session.Run(h.ctx) // every way for a connection to end is ordinary
}

// admit numbers a user's connections from 1, to tell their avatars apart.
func (h *House) admit(session *netcode.Session, identity view.Identity) (*guest, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if len(h.names) == MaxGuests {
		return nil, fmt.Errorf("the server is full: it admits %d connections", MaxGuests)
	}
	var name string
	for n := 1; name == "" || h.names[name]; n++ {
		name = fmt.Sprintf("%s %d", identity.User, n)
	}
	h.names[name] = true
	h.lastPerson++
	return &guest{
		session: session, name: name, outcomes: make(chan outcome, maxAwaited), visitor: gamestate.NewVisitor(name, identity.Role),
		actor:   gamestate.Actor{Person: h.lastPerson, User: identity.User},
		welcome: view.Welcome{Identity: identity, Source: h.config.Source, Opened: h.config.Opened != nil},
	}, nil
}

func (h *House) release(g *guest) {
	g.recordSeek(h)
	h.Post(gamestate.Left{Actor: g.actor})
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.names, g.name)
}

// Guests returns the number of connections.
func (h *House) Guests() int {
	h.mu.Lock()
	defer h.mu.Unlock()
	return len(h.names)
}

// Replays returns the number of private halls.
func (h *House) Replays() int { return int(h.replays.Load()) }

// reserveReplay claims one of the private halls. Only the home hall calls it.
func (h *House) reserveReplay() error {
	if _, _, recorded := h.archive.Catalogue().Span(); !recorded {
		return replay.ErrNothingRecorded
	} else if h.Replays() == MaxReplays {
		return fmt.Errorf("all %d replays are in use; try again when someone has gone back to live", MaxReplays)
	}
	h.replays.Add(1)
	return nil
}

// startReplay runs the reserved hall for one guest, who was seeing from.
func (h *House) startReplay(a arrival, from view.Clock) {
	h.halls.Go(func() {
		defer h.replays.Add(-1)
		playback := newPlayback(h, true)
		defer playback.close()
		if a.refusal = playback.takeOver(from, a.command); a.refusal != nil {
			h.home.arrivals <- a
			return
		}
		private := newHall(h, playback)
		private.welcome(a)
		private.run(h.ctx)
	})
}
