package gamestate

import "encoding/json"

// IncidentNoted logs a change of an incident. Incidents are kept outside the
// World, which it leaves as it is but for a notice.
type IncidentNoted struct {
	Actor
	ID     string `json:"id"`
	What   string `json:"what"`             // in words that follow the user's name
	Notice bool   `json:"notice,omitempty"` // tell it in the chat
	// Whole is the incident's file, at the head of a log that hands it on.
	Whole json.RawMessage `json:"whole,omitempty"`
}

func (n IncidentNoted) apply(w *World) {
	if n.Notice {
		w.notice(n.User + " " + n.What)
	}
}

// Words says what was done, after the user's name.
func (n IncidentNoted) Words() string { return n.What }
