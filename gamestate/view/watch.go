package view

import "time"

// A Map says which map the rooms are drawn from.
type Map struct {
	Name   string   `json:"name"`
	Errors []string `json:"errors,omitempty"` // of its file as last saved, which is not in use
}

// An Uplink is the traffic between local and outside addresses.
type Uplink struct {
	Speed   uint64   `json:"speed"` // bits a second each way; 0 if it is not declared
	In      float64  `json:"in"`    // bits a second
	Out     float64  `json:"out"`
	Talkers []Talker `json:"talkers"` // the busiest local hosts
}

// A Talker is a local host's part in the Uplink.
type Talker struct {
	Title   string  `json:"title"`
	Site    string  `json:"site,omitempty"`
	Host    string  `json:"host"` // its ref, and so its room's
	In      float64 `json:"in"`
	Out     float64 `json:"out"`
	Peer    string  `json:"peer"`    // the title of the outside host that it exchanges most with
	Service string  `json:"service"` // of Flow
	Flow    string  `json:"flow"`    // the ref of its largest flow with that peer
}

// Alerts are those of the client's World, in brief.
type Alerts struct {
	Open         int          `json:"open"`
	Acknowledged int          `json:"acknowledged"`
	Muted        int          `json:"muted,omitempty"` // by maintenance, and so in neither count
	Latest       []AlertBrief `json:"latest"`          // of all those, the newest first and the muted last
	Blind        string       `json:"blind,omitempty"` // what sampling hides from the detectors
}

// An AlertBrief is the part of an alert that seldom changes.
type AlertBrief struct {
	ID     string    `json:"id"`
	Kind   string    `json:"kind"`
	State  string    `json:"state"`
	Raised time.Time `json:"raised"`
	Muted  bool      `json:"muted,omitempty"`
	Link   Link      `json:"link"` // to its object, with its title for text
}

// A Sieve is the client's filter and what it picks in the room. Text is "" if there
// is none.
type Sieve struct {
	Text    string   `json:"text"`
	Members int      `json:"members"` // the room's objects that it picks, on any page
	Total   *Traffic `json:"total,omitempty"`
}
