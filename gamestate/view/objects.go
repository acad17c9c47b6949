package view

import (
	"math"
	"time"
)

// Objects are the shared objects of the client's room, as they are for this person.
type Objects struct {
	Visit  uint16   `json:"visit"`
	Keys   []string `json:"keys"`   // that the person carries
	States []Object `json:"states"` // in the order of the floor's objects
}

// An Object is the state of one of a floor's objects.
type Object struct {
	ID       string    `json:"id"`
	On       bool      `json:"on,omitempty"`
	Disabled bool      `json:"disabled,omitempty"`
	Text     string    `json:"text,omitempty"` // the state in words
	By       string    `json:"by,omitempty"`
	Since    time.Time `json:"since,omitzero"`
	Until    time.Time `json:"until,omitzero"` // when it falls back

	// Verb names what working it would do, and is "" if nobody can. Next is the On
	// of that Command, and Refusal why it would be refused.
	Verb    string `json:"verb,omitempty"`
	Next    bool   `json:"next,omitempty"`
	Refusal string `json:"refusal,omitempty"`
}

// Motion is the targets of the objects that turn in the client's room.
type Motion struct {
	Visit   uint16   `json:"visit"`
	Age     float64  `json:"age"`  // the World's seconds from the targets' moment until they were sent
	Rate    float64  `json:"rate"` // the World's seconds in one of the wall clock
	Targets []Target `json:"targets"`
}

// A Target is an object's angle at one moment, in degrees, and its change in a second.
type Target struct {
	ID    string  `json:"id"`
	Angle float64 `json:"angle"`
	Speed float64 `json:"speed"`
}

// Angle returns where a target stands, some time after the Motion was received.
func (m *Motion) Angle(target Target, roundTrip, elapsed time.Duration) float64 {
	angle := target.Angle + target.Speed*(m.Age+m.Rate*(roundTrip/2+elapsed).Seconds())
	return angle - 360*math.Floor(angle/360)
}
