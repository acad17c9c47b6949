package gamestate

import (
	"slices"

	"github.com/flowhall/flowhall/gamestate/view"
	"github.com/flowhall/flowhall/hierarchy"
	"github.com/flowhall/flowhall/hierarchy/detect"
)

const (
	maxBriefs  = 16
	maxTalkers = 5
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
	alerts  *view.Alerts
	alerted []alerted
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
	for _, alert := range slices.Backward(s.world.detectors.Alerts()) {
		switch alert.State {
		case detect.Open:
			alerts.Open++
		case detect.Acknowledged:
			alerts.Acknowledged++
		default:
			continue
		}
		for id := alert.Subject(); id.Level() != hierarchy.Network; id = parentOf(s.world.tree, id) {
			s.watch.alerted = append(s.watch.alerted, alerted{id, parentOf(s.world.tree, id), alert.State == detect.Open})
		}
		if len(alerts.Latest) < maxBriefs {
			told := DescribeAlert(alert, s.world.Directory())
			alerts.Latest = append(alerts.Latest, view.AlertBrief{
				ID: told.ID, Kind: string(told.Kind), State: string(told.State), Raised: told.Raised,
				Link: view.Link{Text: clipped(told.Title), Room: told.Room, Select: told.Select},
			})
		}
	}
	return &s.watch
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

// Uplink returns the current traffic between local and outside addresses.
func (w *World) Uplink() *view.Uplink {
	network, _ := w.tree.Read(hierarchy.ID{}, hierarchy.ID{})
	uplink := &view.Uplink{
		Speed: w.setup.Settings.Detectors.Uplink, Talkers: []view.Talker{},
		In: network.Rate.Bits(hierarchy.In), Out: network.Rate.Bits(hierarchy.Out),
	}
	for _, talker := range w.tree.Talkers(maxTalkers) {
		id := talker.Flow.ID
		uplink.Talkers = append(uplink.Talkers, view.Talker{
			Title: placeCaption(w.Directory(), talker.Host).title, Host: talker.Host.String(),
			In: talker.Rate.Bits(hierarchy.In), Out: talker.Rate.Bits(hierarchy.Out),
			Peer:    placeCaption(w.Directory(), id.End(1-sideOf(id, talker.Host))).title,
			Service: serviceOf(id.Key(), int(talker.Flow.Opener.Side&1)), Flow: id.String(),
		})
	}
	return uplink
}
