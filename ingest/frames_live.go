package ingest

import (
	"time"

	"github.com/flowhall/flowhall/ingest/flow"
	"github.com/flowhall/flowhall/ingest/internal/capfile"
)

// liveSeconds turns the frames of a stream or an interface into Batches by the
// wall clock. All but its health belongs to the goroutine that runs the Feed.
type liveSeconds struct {
	frames  *frameFolder
	grace   time.Duration // how long after its end a second waits for its frames
	deliver func(*flow.Batch)
	health  *frameHealth

	second int64  // the one being gathered
	drops  uint64 // not yet in a Batch
}

func newLiveSeconds(kind, name string, frames *frameFolder, grace time.Duration) *liveSeconds {
	return &liveSeconds{frames: frames, grace: grace, health: newFrameHealth(kind, name)}
}

func (l *liveSeconds) start(now time.Time, deliver func(*flow.Batch)) {
	l.deliver, l.second = deliver, l.secondAt(now)
	l.frames.folder.Turn(l.second)
}

// add takes a frame whose time is by the wall clock, and reports whether its
// link type is known.
func (l *liveSeconds) add(frame *capfile.Frame) (known bool) {
	known = l.frames.decode(frame)
	l.frames.folder.AddLive(&l.frames.packet)
	l.drain()
	return known
}

func (l *liveSeconds) secondAt(now time.Time) int64 { return now.Add(-l.grace).Unix() }

// untilTurn returns how long it is until turn has work.
func (l *liveSeconds) untilTurn(now time.Time) time.Duration {
	return min(time.Unix(l.second+1, 0).Add(l.grace).Sub(now), time.Second)
}

// turn delivers the seconds that are over.
func (l *liveSeconds) turn(now time.Time) {
	if second := l.secondAt(now); second != l.second {
		l.pad()
		l.second = second
		l.frames.folder.Turn(second)
		l.drain()
	}
}

// finish delivers all that is held.
func (l *liveSeconds) finish() {
	l.pad()
	l.frames.folder.Flush()
	l.drain()
}

// pad makes a Batch for drops and names that no traffic would carry.
func (l *liveSeconds) pad() {
	if l.drops > 0 || l.frames.hasNames() {
		l.frames.folder.Pad()
	}
}

func (l *liveSeconds) drain() {
	for l.frames.folder.Ready() {
		batch := l.frames.next()
		batch.Drops, l.drops = l.drops, 0
		l.health.count(batch)
		l.deliver(batch)
	}
}
