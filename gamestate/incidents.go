package gamestate

// IncidentNoted logs a change of an incident.
type IncidentNoted struct{ Actor }

func (IncidentNoted) apply(*World) {}

// Words says what was done, after the user's name.
func (IncidentNoted) Words() string { return "" }
