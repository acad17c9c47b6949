package replay

import (
	"context"
	"io"
	"slices"
	"time"

	"github.com/flowhall/flowhall/aar"
	"github.com/flowhall/flowhall/gamestate"
	"github.com/flowhall/flowhall/hosts"
	"github.com/flowhall/flowhall/internal/when"
)

// DataSpan returns the first and last second that hold traffic or were recorded.
func (a *Archive) DataSpan(ctx context.Context) (start, end time.Time, err error) {
	catalogue, stretches, err := a.summarise(ctx)
	if err != nil || len(stretches) == 0 {
		return start, end, err
	}
	first, last, _ := catalogue.Span()
	for _, stretch := range stretches {
		first, last = min(first, stretch.earliest), max(last, stretch.latest)
	}
	return utc(first), utc(last), nil
}

// Knowledge returns the subnets and names as they were just before a time, or at
// the end for the zero time. What cannot be read is left out.
//
// Once the Archive is summarised, it also knows the sites whose traffic from before
// that time came later.
func (a *Archive) Knowledge(before time.Time) gamestate.Knowledge {
	_, limit := when.Seconds(time.Time{}, before)
	knowledge := a.knowledgeBefore(limit)
	for _, segment := range slices.Backward(a.Catalogue().Segments) {
		for _, s := range slices.Backward(a.summaries.of(segment.Path).stretches) {
			if s.end >= limit && s.earliest < min(limit, int64(s.keyframe.Time)) {
				knowledge.Learned.AddSitesOf(a.knowledgeBefore(s.end + 1).Learned)
				return knowledge
			}
		}
	}
	return knowledge
}

func (a *Archive) knowledgeBefore(limit int64) gamestate.Knowledge {
	knowledge := gamestate.Knowledge{Learned: hosts.NewLearned()}
	catalogue := a.Catalogue()
	if len(catalogue.Segments) == 0 {
		return knowledge
	}
	r, err := openSegment(catalogue.at(limit-1), "")
	if err != nil {
		return knowledge
	}
	defer r.close()
	for i, keyframe := range slices.Backward(r.segment.Keyframes) {
		if int64(keyframe.Time) >= limit && i > 0 {
			continue
		}
		m, _ := r.jump(keyframe)
		snapshot, _ := unpackState(m.Data)
		if known, err := gamestate.KnowledgeOf(snapshot); err == nil {
			knowledge = known
			break
		}
	}
	_ = r.each(func(m *aar.Message) error { // names are no reason to fail a query
		if int64(m.Time) >= limit {
			return io.EOF
		}
		knowledge.Step(r.decode(m))
		return nil
	})
	return knowledge
}
