package replay

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"net/netip"

	"github.com/flowhall/flowhall/aar"
	"github.com/flowhall/flowhall/gamestate"
)

// maxHeadMessages are searched for the incident that a log carries.
const maxHeadMessages = 1 << 14

// A Deed is something that a person did, as it was logged.
type Deed struct {
	Line
	Message  gamestate.Message
	Concerns []netip.Prefix // the addresses that it is about, if it tells
	Site     string         // their site, if it tells
}

// Concerning is a message that acts on the network or on some of its addresses.
type Concerning interface{ Concerns() []netip.Prefix }

// Deeds visits the deeds of the seconds [from, to) in order. It reads only the
// stretches that have any, and returns the first second that may yet get more.
func (a *Archive) Deeds(ctx context.Context, from, to int64, visit func(Deed)) (next int64, err error) {
	_, stretches, err := a.summarise(ctx)
	if err != nil || len(stretches) == 0 {
		return from, err
	}
	for i := range stretches {
		if s := &stretches[i]; s.actions.any() && s.end >= from && int64(s.keyframe.Time) < to {
			err := s.deeds(ctx, func(deed Deed) {
				if second := deed.Time.Unix(); from <= second && second < to {
					visit(deed)
				}
			})
			if err != nil && !errors.Is(err, fs.ErrNotExist) { // else it was dropped just now
				return from, err
			}
		}
	}
	last := &stretches[len(stretches)-1]
	if last.segment.Closed {
		return last.end + 1, nil
	}
	return last.end, nil
}

func (s *stretch) deeds(ctx context.Context, visit func(Deed)) error {
	r, err := openSegment(s.segment, "")
	if err != nil {
		return err
	}
	defer r.close()
	if _, err := r.jump(s.keyframe); err != nil {
		return err
	}
	// An acknowledgement learns its hosts from the note of its alert, which follows it.
	var deeds []Deed
	flush := func() {
		for _, deed := range deeds {
			visit(deed)
		}
		deeds = deeds[:0]
	}
	defer flush()
	return r.each(func(m *aar.Message) error {
		switch {
		case m.Keyframe != nil:
			return io.EOF
		case m.ID == alertedID && len(deeds) > 0:
			acknowledged, _ := deeds[0].Message.(gamestate.Acknowledged)
			if alert, ok := r.decode(m).(gamestate.Alerted); ok && alert.ID == acknowledged.ID {
				deeds[0].Concerns, deeds[0].Site = HostsOfAlert(gamestate.Alert(alert)), alert.SiteName
			}
		case isDeed(m.ID):
			flush()
			message := r.decode(m)
			deed := Deed{Line: describe(m, message), Message: message}
			if concerning, ok := message.(Concerning); ok {
				deed.Concerns = concerning.Concerns()
			}
			deeds = append(deeds, deed)
		}
		return ctx.Err()
	})
}

// HostsOfAlert returns an alert's source and target, as far as they are addresses or prefixes.
func HostsOfAlert(alert gamestate.Alert) (prefixes []netip.Prefix) {
	for _, end := range []string{alert.Source, alert.Target} {
		if prefix, err := netip.ParsePrefix(end); err == nil {
			prefixes = append(prefixes, prefix)
		} else if addr, err := netip.ParseAddr(end); err == nil {
			prefixes = append(prefixes, netip.PrefixFrom(addr, addr.BitLen()))
		}
	}
	return prefixes
}

// HandOn is Cut, with an incident at the head of the new log. It waits for the
// last seconds of a range that reaches the present.
func (a *Archive) HandOn(ctx context.Context, from, to int64, incident []gamestate.IncidentNoted, output Output, warn func(string)) error {
	a.Await(to)
	return a.cut(ctx, from, to, output, warn, incident)
}

// Await waits a few seconds at most for the seconds before limit to be in a log
// that is growing.
func (a *Archive) Await(limit int64) {
	if a.live != nil && a.live.Status().State == string(aar.Record) {
		a.awaitSecond(limit)
	}
}

// carry writes what is left of an incident, once the draft has its first keyframe.
func (d *draft) carry(incident *[]gamestate.IncidentNoted) {
	if d.begun {
		for _, message := range *incident {
			d.hand(entry{time: d.scribe.last, message: message})
		}
		*incident = nil
	}
}

func isWholeIncident(message gamestate.Message) bool {
	noted, ok := message.(gamestate.IncidentNoted)
	return ok && len(noted.Whole) > 0
}

// Carried returns the file of the incident at the head of each log that has one.
// It reads no further than a log's first tick or traffic.
func (a *Archive) Carried() (files [][]byte, err error) {
	for _, segment := range a.Catalogue().Segments {
		r, err := openSegment(segment, "")
		if err != nil {
			return files, err
		}
		read := 0
		err = r.each(func(m *aar.Message) error {
			if read++; m.ID == tickID || m.ID == trafficID || read > maxHeadMessages {
				return io.EOF
			} else if m.ID != incidentID {
				return nil
			}
			if message := r.decode(m); isWholeIncident(message) {
				files = append(files, message.(gamestate.IncidentNoted).Whole)
				return io.EOF
			}
			return nil
		})
		if r.close(); err != nil {
			return files, err
		}
	}
	return files, nil
}

// Path returns the Archive's file, or the folder that its logs lie in.
func (a *Archive) Path() (path string, isFolder bool) { return a.path, a.isFolder }
