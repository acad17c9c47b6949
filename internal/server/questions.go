package server

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/flowhall/flowhall/internal/query"
	"github.com/flowhall/flowhall/internal/search"
)

const defaultChanges = 10

func (s *Server) history(w http.ResponseWriter, r *http.Request) {
	options, ok := s.reportOptions(w, r)
	if !ok {
		return
	}
	s.inquire(w, r, "report", func(ctx context.Context, q *inquiry) (any, error) {
		scan, err := q.scan(ctx, options.From, options.To)
		if err != nil {
			return nil, err
		}
		return query.Run(ctx, scan, s.Archive.Knowledge(options.To).Directory(), options)
	})
}

func (s *Server) changes(w http.ResponseWriter, r *http.Request) {
	parameters := r.URL.Query()
	options, optionsErr := query.ParseOptions(func(name string) string {
		return map[string]string{"top": parameters.Get("top"), "filter": parameters.Get("filter")}[name]
	})
	if parameters.Get("top") == "" {
		options.Top = defaultChanges
	}
	first, limit, rangeErr := s.secondsOf(r)
	back, againstErr := secondsBack(parameters.Get("against"), limit-first)
	if err := cmp.Or(optionsErr, rangeErr, againstErr); err != nil {
		s.refuseMistake(w, r, err)
		return
	}
	s.inquire(w, r, "changes", func(ctx context.Context, q *inquiry) (any, error) {
		var sides [2]query.Side
		for i, shift := range []int64{0, back} {
			// Nothing is recorded before 1970.
			from, to := time.Unix(max(first-shift, 0), 0).UTC(), time.Unix(max(limit-shift, 0), 0).UTC()
			scan, err := q.scan(ctx, from, to)
			if err != nil {
				return nil, err
			}
			sides[i] = query.Side{From: from, To: to, Source: scan, Directory: s.Archive.Knowledge(to).Directory()}
		}
		changes, err := query.Compare(ctx, sides[0], sides[1], options)
		if err != nil {
			return nil, err
		}
		recorded, err := s.Archive.RecordedSeconds(ctx, sides[1].From.Unix(), sides[1].To.Unix())
		changes.Against.Recorded = float64(recorded) / float64(limit-first)
		return changes, err
	})
}

// secondsBack returns how much earlier a range is compared with.
func secondsBack(against string, length int64) (int64, error) {
	switch against {
	case "", "before":
		return length, nil
	case "day":
		return 24 * 60 * 60, nil
	default:
		return 0, fmt.Errorf("against must be before or day, not %.40q", against)
	}
}

func (s *Server) search(w http.ResponseWriter, r *http.Request) {
	parameters := r.URL.Query()
	moment, err := s.parseTime(parameters.Get("time"), parameters.Get("zone"))
	if err == nil && len(parameters.Get("q")) > search.MaxText {
		err = fmt.Errorf("q may have at most %d bytes", search.MaxText)
	}
	if err != nil {
		s.refuseError(w, r, http.StatusBadRequest, err)
		return
	}
	found, err := s.Archive.Search(r.Context(), parameters.Get("q"), moment)
	if err != nil {
		s.refuseError(w, r, http.StatusInternalServerError, err)
		return
	}
	found.AddBeams(s.House.HomePlan(), parameters.Get("q"))
	answer(w, http.StatusOK, found)
}
