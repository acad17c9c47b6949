package gamestate

import "github.com/flowhall/flowhall/ingest/flow"

// maxSensors is how many Sensors are remembered. The one heard longest ago gives way.
const maxSensors = 4096

// Sensors say how far each sensor's traffic has come, by its name.
type Sensors map[string]Progress

// Progress is the Position after a sensor's last Batch, and that Batch's tick.
type Progress struct {
	flow.Position
	Tick int64 `json:"tick"`
}

// Advance notes a Batch's Receipt, and reports whether the Batch is new.
func (s *Sensors) Advance(batch *flow.Batch) bool {
	progress, known := (*s)[batch.Receipt.Sensor]
	switch {
	case known && !batch.Receipt.After(progress.Position):
		return false
	case *s == nil:
		*s = Sensors{}
	case !known && len(*s) >= maxSensors:
		delete(*s, s.stalest())
	}
	(*s)[batch.Receipt.Sensor] = Progress{batch.Receipt.Position, batch.Tick}
	return true
}

func (s Sensors) stalest() (found string) {
	for name, progress := range s {
		if tick := s[found].Tick; found == "" || progress.Tick < tick || progress.Tick == tick && name < found {
			found = name
		}
	}
	return found
}
