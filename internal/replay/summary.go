package replay

import (
	"context"
	"maps"
	"math"
	"slices"
	"sync"

	"github.com/flowhall/flowhall/aar"
	"github.com/flowhall/flowhall/gamestate"
)

// maxActions is the most deeds of people that one stretch remembers.
const maxActions = 256

// A stretch is what lies between two keyframes, in brief.
type stretch struct {
	segment  *Segment
	keyframe aar.Keyframe
	end      int64 // the second of its last message

	totals           []total // at most 32 bytes for each second
	unsettled        series  // while it is read
	earliest, latest int64   // data times
	size             int64   // of its Batches
	actions          []Mark
	alerts           map[string]alertNote
	played           bool   // it holds a tick or traffic
	losses           []Loss // that end it
}

// overlaps reports whether the stretch has data from the seconds [from, to).
func (s *stretch) overlaps(from, to int64) bool { return s.earliest < to && s.latest >= from }

// summaries keeps the stretches of an Archive's logs, so that each is read once.
type summaries struct {
	mu     sync.Mutex
	byPath map[string][]stretch
}

// summarise returns the stretches of all logs that the Archive has now, in order.
func (a *Archive) summarise(ctx context.Context) (*Catalogue, []stretch, error) {
	s := &a.summaries
	s.mu.Lock()
	defer s.mu.Unlock()
	catalogue, err := a.Refresh()
	if err != nil {
		return nil, nil, err
	}
	if s.byPath == nil {
		s.byPath = map[string][]stretch{}
	}
	var all []stretch
	current := map[string]bool{}
	for _, segment := range catalogue.Segments {
		stretches, err := extend(ctx, s.byPath[segment.Path], segment)
		if err != nil {
			return nil, nil, err
		}
		s.byPath[segment.Path], current[segment.Path] = stretches, true
		for i, stretch := range stretches {
			// The logs between may have been dropped.
			if i == 0 && len(all) > 0 && int64(stretch.keyframe.Time) > all[len(all)-1].end+1 {
				stretch.keyframe.AfterGap = true
			}
			stretch.segment = segment
			all = append(all, stretch)
		}
	}
	maps.DeleteFunc(s.byPath, func(path string, _ []stretch) bool { return !current[path] })
	return catalogue, all, nil
}

// extend reads a log's last known stretch again, and all that came since.
func extend(ctx context.Context, known []stretch, segment *Segment) ([]stretch, error) {
	if len(known) > 0 && known[len(known)-1].segment == segment {
		return known, nil
	}
	r, err := openSegment(segment, "")
	if err != nil {
		return nil, err
	}
	defer r.close()

	var stretches []stretch
	begin := func(keyframe aar.Keyframe) {
		stretches = append(stretches, stretch{segment: segment, keyframe: keyframe, end: int64(keyframe.Time), earliest: math.MaxInt64, latest: math.MinInt64})
	}
	if last := len(known) - 1; last > 0 {
		if _, err := r.jump(known[last].keyframe); err == nil {
			stretches = slices.Clone(known[:last])
			begin(known[last].keyframe)
		} else {
			return extend(ctx, nil, segment) // the file was replaced
		}
	}
	r.onLoss = func(loss Loss) {
		if len(stretches) == 0 { // it holds nothing, so nothing reads it
			begin(aar.Keyframe{Time: segment.Start(), AfterGap: true})
			stretches[0].end--
		}
		stretches[len(stretches)-1].losses = append(stretches[len(stretches)-1].losses, loss)
	}
	err = r.each(func(m *aar.Message) error {
		if m.Keyframe != nil {
			begin(*m.Keyframe)
		} else if len(stretches) > 0 && m.Tag == nil {
			stretches[len(stretches)-1].note(r, m)
		}
		return ctx.Err()
	})
	for i := range stretches {
		if s := &stretches[i]; s.unsettled.steps != nil {
			s.totals, s.unsettled = s.unsettled.settle(), series{}
		}
	}
	return stretches, err
}

func (s *stretch) note(r *reader, m *aar.Message) {
	s.end = int64(m.Time)
	switch m.ID {
	case tickID:
		s.played = true
	case alertedID:
		if alert, ok := r.decode(m).(gamestate.Alerted); ok {
			s.noteAlert(alert, m.Offset)
		}
	case trafficID:
		s.played = true
		totals, _, err := parseTotals(m.Data)
		if err != nil {
			r.reject(m, err)
			return
		}
		s.size += int64(len(m.Data))
		for _, t := range totals {
			s.earliest, s.latest = min(s.earliest, t.first), max(s.latest, t.first+t.seconds-1)
			s.unsettled.add(t)
		}
	case joinedID, leftID, enteredID, actedID:
		if len(s.actions) < maxActions {
			if line := describe(m, r.decode(m)); line.Text != "" {
				s.actions = append(s.actions, Mark{Time: utc(s.end), Name: line.Sentence()})
			}
		}
	}
}
