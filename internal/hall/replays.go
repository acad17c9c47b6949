package hall

import (
	"fmt"
	"runtime/debug"
	"slices"
	"time"

	"github.com/flowhall/flowhall/gamestate/view"
	"github.com/flowhall/flowhall/internal/replay"
)

const (
	// MaxReplays is how many private halls run at once.
	MaxReplays = 8
	// maxReplaysPerUser keeps anyone but an admin from starting them all.
	maxReplaysPerUser = MaxReplays / 2
	// The memory of a replay with so many nodes is given back when it ends. A
	// server makes little garbage, and would keep hundreds of MiB for minutes.
	largeWorld = 100_000
)

// Replays returns the number of private halls.
func (h *House) Replays() int {
	h.mu.Lock()
	defer h.mu.Unlock()
	return len(h.replays)
}

// reserveReplay claims one of the private halls for a guest.
func (h *House) reserveReplay(g *guest) error {
	if _, _, recorded := h.archive.Catalogue().Span(); !recorded {
		return replay.ErrNothingRecorded
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	own := slices.DeleteFunc(slices.Clone(h.replays), func(user string) bool { return user != g.actor.User })
	switch {
	case len(own) >= maxReplaysPerUser && !g.welcome.Role.Includes(view.Admin):
		return fmt.Errorf("one user may start %d replays; go back to live in one of yours", maxReplaysPerUser)
	case len(h.replays) == MaxReplays:
		return fmt.Errorf("all %d replays are in use; try again when someone has gone back to live", MaxReplays)
	}
	h.replays = append(h.replays, g.actor.User)
	return nil
}

func (h *House) releaseReplay(starter *guest) {
	h.mu.Lock()
	defer h.mu.Unlock()
	i := slices.Index(h.replays, starter.actor.User)
	h.replays = slices.Delete(h.replays, i, i+1)
}

// startReplay runs the reserved hall for one guest, who was seeing from.
func (h *House) startReplay(a arrival, from view.Clock) {
	h.halls.Go(func() {
		defer h.releaseReplay(a.guest)
		playback := newPlayback(h, true)
		defer playback.close()
		if a.refusal = playback.takeOver(from, a.command); a.refusal != nil {
			h.send(h.home, a)
			return
		}
		private := newHall(h, playback)
		private.review, private.holder = h.lastReview.Add(1), a.guest
		private.welcome(a)
		private.run(h.ctx)
		if playback.world().Size() >= largeWorld {
			time.AfterFunc(time.Second, debug.FreeOSMemory) // by then its guests are home
		}
	})
}
