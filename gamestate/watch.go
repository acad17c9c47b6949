package gamestate

import (
	"net/netip"
	"slices"

	"github.com/flowhall/flowhall/gamestate/view"
	"github.com/flowhall/flowhall/hierarchy"
	"github.com/flowhall/flowhall/hierarchy/detect"
)

const (
	maxBriefs = 16
	// alertBounce is about a bounce and a half a second.
	alertBounce = 190
)

// A version is a World after so many changes.
type version struct {
	world   *World
	changes uint64
}

func (w *World) version() version { return version{w, w.changes} }

// A watch is what all rooms of a Stage show of its alerts.
type watch struct {
	version
	alerts   *view.Alerts
	alerted  []alerted
	alarming []alarm // newest first
}

// An alarm is an alert that is neither acknowledged nor muted.
type alarm struct {
	subject, parent hierarchy.ID
	target          netip.Prefix
}

// alerted is the object of an alert, or one around it.
type alerted struct {
	id, parent hierarchy.ID
	unseen     bool // nobody has acknowledged it
}

func (s *Stage) currentWatch() *watch {
	if s.watch.version == s.world.version() {
		return &s.watch
	}
	alerts := &view.Alerts{Latest: []view.AlertBrief{}, Blind: s.world.detectors.Blindness()}
	s.watch = watch{version: s.world.version(), alerts: alerts}
	var muted []detect.Alert
	for _, alert := range slices.Backward(s.world.detectors.Alerts()) {
		switch {
		case alert.State == detect.Closed:
			continue
		case s.world.isMuted(alert.ID):
			muted = append(muted, alert)
			continue
		case alert.State == detect.Open:
			alerts.Open++
			s.watch.alarming = append(s.watch.alarming, alarm{alert.Subject(), parentOf(s.world.tree, alert.Subject()), targetPrefix(&alert)})
		default:
			alerts.Acknowledged++
		}
		for id := alert.Subject(); id.Level() != hierarchy.Network; id = parentOf(s.world.tree, id) {
			s.watch.alerted = append(s.watch.alerted, alerted{id, parentOf(s.world.tree, id), alert.State == detect.Open})
		}
		s.world.brief(alerts, alert)
	}
	alerts.Muted = len(muted)
	for _, alert := range muted {
		s.world.brief(alerts, alert)
	}
	return &s.watch
}

// brief lists an alert, if there is space.
func (w *World) brief(alerts *view.Alerts, alert detect.Alert) {
	if len(alerts.Latest) < maxBriefs {
		told := DescribeAlert(alert, w.Directory())
		alerts.Latest = append(alerts.Latest, view.AlertBrief{
			ID: told.ID, Kind: string(told.Kind), State: string(told.State), Raised: told.Raised, Muted: w.isMuted(told.ID),
			Link: view.Link{Text: clipped(told.Title), Room: told.Room, Select: told.Select},
		})
	}
}

// alarms reports whether an alarm's subject or target is in a subject's room.
func (w *watch) alarms(room hierarchy.ID) bool {
	return slices.ContainsFunc(w.alarming, func(a alarm) bool {
		return room.Level() == hierarchy.Network || a.subject == room || a.parent == room ||
			a.subject.Key().Site == room.Key().Site && lies(a.target, prefixOf(room))
	})
}

// mark rings an object that has an alert, and makes it bounce until that is acknowledged.
func (w *watch) mark(entity *view.Entity, id hierarchy.ID) {
	for i := range w.alerted {
		if w.alerted[i].id != id {
			continue
		}
		if entity.Flags |= view.Alert; w.alerted[i].unseen {
			entity.Bounce = max(entity.Bounce, alertBounce)
		}
	}
}
