package server

import (
	"cmp"
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/flowhall/flowhall/gamestate"
	"github.com/flowhall/flowhall/hierarchy/detect"
	"github.com/flowhall/flowhall/internal/hall"
	"github.com/flowhall/flowhall/internal/when"
)

const maxListedAlerts = 1000

// showsLive reports whether people see the server's own World rather than an opened log.
func (s *Server) showsLive() bool { return s.Archive == s.Live.Archive() }

func (s *Server) alerts(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	between, err := when.ParseRange(query.Get("from"), query.Get("to"), query.Get("zone"))
	from, to, rangeErr := between.Resolve(s.frame())
	if err = cmp.Or(err, rangeErr, checkTableFormat(r)); err != nil {
		s.refuseError(w, r, http.StatusBadRequest, err)
		return
	}
	alerts, err := s.Archive.Alerts(r.Context(), from, to)
	if err == nil && s.showsLive() {
		var current []gamestate.Alert
		current, err = hall.Consult(r.Context(), s.House, (*gamestate.World).Alerts)
		alerts = withCurrent(alerts, current, from, to)
	}
	if err != nil {
		s.refuseError(w, r, http.StatusServiceUnavailable, err)
		return
	}
	more := max(len(alerts)-maxListedAlerts, 0)
	alerts = append([]gamestate.Alert{}, alerts[more:]...)
	answerTable(w, r, "alerts", map[string]any{"alerts": alerts, "more": more}, func(row func(...any)) {
		row("id", "kind", "state", "source", "target", "start", "end", "title", "summary", "muted")
		for _, a := range alerts {
			row(a.ID, a.Kind, a.State, a.Source, a.Target, a.Start, a.End, a.Title, a.Summary, a.Muted)
		}
	})
}

// withCurrent brings recorded alerts up to the live World's, which the log trails.
func withCurrent(recorded, current []gamestate.Alert, from, to time.Time) []gamestate.Alert {
	for _, alert := range current {
		if i := slices.IndexFunc(recorded, func(old gamestate.Alert) bool { return old.ID == alert.ID }); i >= 0 {
			recorded[i] = alert
		} else if !alert.End.Before(from) && (to.IsZero() || alert.Start.Before(to)) {
			recorded = append(recorded, alert)
		}
	}
	slices.SortStableFunc(recorded, func(a, b gamestate.Alert) int { return a.Raised.Compare(b.Raised) })
	return recorded
}

func (s *Server) acknowledge(w http.ResponseWriter, r *http.Request) {
	id, actor := r.PathValue("id"), actorOf(r)
	s.commit(w, r, func(world *gamestate.World) (gamestate.Message, error) {
		for _, alert := range world.Alerts() {
			if alert.ID == id && alert.State == detect.Open {
				return gamestate.Acknowledged{Actor: actor, ID: id, Title: alert.Title}, nil
			}
		}
		return nil, errors.New("no such alert is open now")
	})
}

func actorOf(r *http.Request) gamestate.Actor { return gamestate.Actor{User: identityOf(r).User} }

// commit answers 204 once a message is on disk, or else why it is not.
func (s *Server) commit(w http.ResponseWriter, r *http.Request, decide func(*gamestate.World) (gamestate.Message, error)) {
	switch err := s.House.Commit(r.Context(), decide); {
	case errors.Is(err, hall.ErrBusy):
		s.refuseError(w, r, http.StatusServiceUnavailable, err)
	case err != nil:
		s.refuseError(w, r, http.StatusConflict, err)
	default:
		w.WriteHeader(http.StatusNoContent)
	}
}
