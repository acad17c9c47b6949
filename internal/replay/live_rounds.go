package replay

import (
	"errors"
	"maps"

	"github.com/flowhall/flowhall/aar"
	"github.com/flowhall/flowhall/gamestate"
	"github.com/flowhall/flowhall/ingest/flow"
)

// Sensors' Batches are stepped in rounds, and a round is on disk before the next
// begins. No keyframe comes within a round, and only a keyframe ends a gap. So the
// log holds a round whole or only its start, and has no hole before a position.

var errBehind = errors.New("the disk cannot keep up")

// A Settlement is the end of a round. After an error, the Ledger of a later round
// says what must come again.
type Settlement struct {
	Ledger Ledger
	Err    error
}

type round struct {
	bookmark Bookmark
	settled  chan<- Settlement
}

// books are the Ledger as the writer keeps it.
type books struct {
	Ledger               // of what is known to be on disk
	unsure []*flow.Batch // written since
}

// Round steps the messages that gather gives, and sends to a channel with space
// once they are on disk; then the Bookmark holds, unless it is zero. While the
// log would not take them, it does not call gather.
func (l *Live) Round(step func(gamestate.Message), gather func() ([]gamestate.Message, Bookmark), settled chan<- Settlement) {
	if err := l.hindrance(); err != nil {
		settled <- Settlement{Err: err}
		return
	}
	messages, bookmark := gather()
	for _, message := range messages {
		step(message)
	}
	if l.lost || !l.enqueue(entry{round: &round{bookmark, settled}}) {
		settled <- Settlement{Err: errBehind}
	}
}

func (l *Live) hindrance() error {
	switch status := l.Status(); {
	case status.Fault != "":
		return errors.New(status.Fault)
	case status.State != string(aar.Record):
		return errors.New("an admin has stopped the recording")
	case l.lost || l.backlogged():
		return errBehind
	default:
		return nil
	}
}

// enter keeps the books for an entry that is about to be written.
func (l *Live) enter(e *entry) {
	if traffic, ok := e.message.(gamestate.Traffic); ok && traffic.Receipt.Sensor != "" {
		l.books.unsure = append(l.books.unsure, traffic.Batch)
	} else if e.message == nil {
		_ = l.settle() // it leaves the books as far as they are sure
		l.scribe.trailer = l.books.frame()
	}
}

// settle waits for the disk, and brings the Ledger up to what that holds.
func (l *Live) settle() error {
	if len(l.books.unsure) == 0 {
		return nil
	}
	if l.logger.Sync() == nil && l.logger.Unbroken() {
		for _, batch := range l.books.unsure {
			l.books.Sensors.Advance(batch)
		}
		l.books.unsure = nil
		return nil
	}
	onDisk, err := l.archive.ledger()
	if err != nil {
		l.books.unsure = nil // rather twice than never
		return err
	}
	l.books = books{Ledger: Ledger{onDisk.Sensors, l.books.Bookmark}}
	return errors.New("the recording broke off")
}

func (l *Live) endRound(r *round) {
	err := l.settle()
	if err == nil && r.bookmark != (Bookmark{}) {
		l.books.Bookmark = r.bookmark
	}
	r.settled <- Settlement{Ledger{maps.Clone(l.books.Sensors), l.books.Bookmark}, err}
}
