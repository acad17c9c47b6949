package hall

import (
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/time/rate"

	"github.com/flowhall/flowhall/gamestate"
	"github.com/flowhall/flowhall/gamestate/view"
	"github.com/flowhall/flowhall/netcode"
)

const (
	// MaxGuests is how many connections a House admits, and so its pools' size.
	MaxGuests = 512
	// maxGuestsPerUser keeps anyone but an admin from filling the House.
	maxGuestsPerUser = MaxGuests / 2
)

// Serve shows the House to a connection until either ends. It admits nobody whose
// signIn has ended by their hello, since a Dismiss before that has missed them.
func (h *House) Serve(signIn context.Context, conn netcode.Conn, identity view.Identity, peer Peer) {
	session, err := netcode.Greet(conn)
	if err != nil {
		return
	}
	g, err := h.admit(signIn, session, identity, peer)
	if err != nil {
		session.Refuse(err)
		return
	}
	h.Post(gamestate.Joined{Actor: g.actor, Name: g.name, Role: identity.Role})
	hello := session.Hello()
	h.send(h.home, arrival{guest: g, command: hello, room: hello.Room, selected: hello.Select})
	_ = session.Run(h.ctx) // every way for a connection to end is ordinary
}

// admit numbers a user's further connections from 2, to tell their avatars apart.
func (h *House) admit(signIn context.Context, session *netcode.Session, identity view.Identity, peer Peer) (*guest, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	taken, own := map[string]bool{}, 0
	for _, other := range h.guests {
		if taken[other.name] = true; other.actor.User == identity.User {
			own++
		}
	}
	switch {
	case signIn.Err() != nil:
		return nil, errors.New("you are no longer signed in")
	case len(h.guests) == MaxGuests:
		return nil, fmt.Errorf("the server is full: it admits %d connections", MaxGuests)
	case own >= maxGuestsPerUser && !identity.Role.Includes(view.Admin):
		return nil, fmt.Errorf("one user may have %d connections", maxGuestsPerUser)
	}
	name := identity.User
	for n := 2; taken[name]; n++ {
		name = fmt.Sprintf("%s %d", identity.User, n)
	}
	h.lastPerson++
	g := &guest{
		session: session, name: name, visitor: gamestate.NewVisitor(h.lastPerson, name, identity.Role),
		actor:    gamestate.Actor{Person: h.lastPerson, User: identity.User},
		welcome:  view.Welcome{Identity: identity, Person: h.lastPerson, Name: name, Source: h.config.Source, Opened: h.config.Opened != nil},
		outcomes: make(chan outcome, maxAwaited), chatter: rate.NewLimiter(1, chatBurst), worker: rate.NewLimiter(workRate, workBurst),
	}
	g.standing.Store(&standing{Connection: Connection{
		Member: view.Member{Person: h.lastPerson, Name: name, Role: identity.Role},
		Peer:   peer, User: identity.User, Since: time.Now().UTC().Truncate(time.Second),
	}})
	h.guests[h.lastPerson] = g
	return g, nil
}

func (h *House) release(g *guest) {
	g.recordSeek(h)
	h.Post(gamestate.Left{Actor: g.actor})
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.guests, g.actor.Person)
}

// Guests returns the number of connections.
func (h *House) Guests() int {
	h.mu.Lock()
	defer h.mu.Unlock()
	return len(h.guests)
}

// send passes a guest to a hall or, if that has closed, home.
func (h *House) send(to *hall, a arrival) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if to.closed {
		to = h.home
	}
	to.arrivals <- a
}

// closeIfEmpty reports whether a private hall has nobody in it, or on their way.
func (h *House) closeIfEmpty(private *hall) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	private.closed = len(private.guests) == 0 && len(private.arrivals) == 0
	return private.closed
}
