package replay

import (
	"context"
	"io"

	"github.com/flowhall/flowhall/aar"
	"github.com/flowhall/flowhall/gamestate"
)

// maxHeadMessages are searched for the incident that a log carries.
const maxHeadMessages = 1 << 14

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
