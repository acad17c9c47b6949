package replay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/flowhall/flowhall/aar"
	"github.com/flowhall/flowhall/gamestate"
)

// Cut writes the seconds from from up to to as a log of their own, with their
// tags. Warn is told of what cannot be read.
func (a *Archive) Cut(ctx context.Context, from, to int64, output Output, warn func(string)) error {
	return a.cut(ctx, from, to, output, warn, nil)
}

func (a *Archive) cut(ctx context.Context, from, to int64, output Output, warn func(string), incident []gamestate.IncidentNoted) error {
	inRange, _, err := a.bytesOf(ctx, from, to) // first, since the Output may replace the Archive
	if err == nil {
		err = a.copy(ctx, from, to, output, warn, nil, incident)
	}
	if err != nil {
		return err
	}
	cut, err := OpenArchive(output.Path())
	if err != nil {
		return err
	}
	kept, all, err := cut.bytesOf(ctx, from, to)
	if err == nil && (kept != inRange || all != kept) {
		warn(fmt.Sprintf("a cut holds what was received in its range, and some traffic came late or out of order: of the %d bytes that passed in the range it has %d, and it has %d of other times", inRange, kept, all-kept))
	}
	return err
}

// bytesOf returns the traffic whose data time is in [from, to), and all of it.
func (a *Archive) bytesOf(ctx context.Context, from, to int64) (within, all uint64, err error) {
	_, stretches, err := a.summarise(ctx)
	for _, s := range stretches {
		for _, t := range s.totals {
			_, bytes := t.within(from, to)
			within, all = within+bytes, all+t.bytes
		}
	}
	return within, all, err
}

func (a *Archive) copy(ctx context.Context, from, to int64, output Output, warn func(string), makeWay func() error, incident []gamestate.IncidentNoted) error {
	catalogue, err := a.Refresh()
	start, end, recorded := catalogue.Span()
	if !recorded {
		return cmp.Or(err, errors.Join(catalogue.Unusable...), ErrNothingRecorded)
	}
	tags := slices.DeleteFunc(catalogue.Tags(), func(tag aar.Tag) bool { return int64(tag.Time) < from || int64(tag.Time) >= to })
	if from, to = max(from, start), min(to, end+1); from >= to {
		return fmt.Errorf("the range holds nothing of the recording, which runs from %s to %s", stamp(start), stamp(end))
	}
	p := NewPlayer(a)
	defer p.Close()
	p.onLoss = func(loss Loss) { warn(loss.String()) }
	inGap, err := p.seekBefore(catalogue, from)
	if err != nil {
		return err
	}
	var currentMap *gamestate.Map
	if m, ok := p.Map(); ok {
		currentMap = &m
	}
	d, err := newDraft(output, p.World(), currentMap)
	if err != nil {
		return err
	}
	defer d.discard()
	if !inGap {
		d.beginSecond(from)
	}
	replaces := incident != nil // any that the Archive carries
	d.carry(&incident)
	p.onApply = func(m *aar.Message, message gamestate.Message) {
		if !replaces || !isWholeIncident(message) {
			d.copy(p, m, message)
		}
		d.carry(&incident)
	}
	stop := func() bool { return ctx.Err() != nil || d.err != nil }
	if err := cmp.Or(p.PlayTo(float64(to-1)+endOfSecond, stop), ctx.Err()); err != nil {
		return err
	} else if !d.begun {
		return errors.New("nothing was recorded in that range")
	}
	if !p.InGap() {
		// The Player has gone on to here, also through a silence.
		d.second = int64(p.Position())
		d.hand(entry{time: float64(d.second), message: gamestate.Tick(d.second)})
		d.finish()
	}
	for _, tag := range tags {
		if d.err == nil {
			picture, _ := a.Picture(tag.ID) // a damaged picture costs only itself
			_, d.err = d.scribe.controller.InsertTag(tag, picture)
		}
	}
	return d.publish(makeWay)
}

// seekBefore goes to just before a second's messages, and says whether that
// second is in a gap.
func (p *Player) seekBefore(catalogue *Catalogue, second int64) (inGap bool, err error) {
	if err := p.rewind(catalogue.at(second), float64(second)); err != nil {
		return false, err
	}
	if err := p.PlayTo(float64(second-1)+endOfSecond, nil); err != nil {
		return false, err
	}
	return p.peeked && p.upcoming.Keyframe != nil && p.upcoming.Keyframe.AfterGap && int64(p.last) < second, nil
}

// copy logs what a Player is about to apply. The two share the Player's World.
func (d *draft) copy(p *Player, m *aar.Message, message gamestate.Message) {
	d.world = p.World()
	switch second := int64(m.Time); {
	case m.Keyframe != nil && (m.Keyframe.AfterGap || m.Keyframe.Name != closingKeyframe):
		d.keyframe(entry{time: m.Time, name: m.Keyframe.Name, afterGap: m.Keyframe.AfterGap})
		d.second, d.begun = second, true
	case message != nil && !d.repeatsMap(message):
		d.note(m.Time, message)
	}
}

// repeatsMap reports whether a message is the map that the draft has already.
func (d *draft) repeatsMap(message gamestate.Message) bool {
	m, ok := message.(gamestate.Map)
	return ok && d.scribe.currentMap != nil && string(d.scribe.currentMap.Text) == string(m.Text)
}
