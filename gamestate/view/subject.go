package view

import (
	"time"
)

// A Selection is the object that the client inspects. Subject is nil if there
// is none, Slot also while the room does not show it.
type Selection struct {
	Slot    *Slot    `json:"slot"`
	Subject *Subject `json:"subject"`
}

// A Subject is the exact state of the network, a subnet, a host, a flow or a
// room's "others".
type Subject struct {
	Ref         string    `json:"ref"`
	Kind        string    `json:"kind"`
	Title       string    `json:"title"`
	Detail      string    `json:"detail"`
	Site        string    `json:"site,omitempty"`
	Tracked     bool      `json:"tracked"`             // false before its first packet and once it expired
	Estimated   bool      `json:"estimated,omitempty"` // from samples
	Moved       bool      `json:"moved,omitempty"`     // it has a saved position
	Total       Traffic   `json:"total"`
	Parts       []Traffic `json:"parts"` // they sum to Total
	Connections uint64    `json:"connections"`
	Members     int       `json:"members"` // subnets, hosts or flows in it
	FirstSeen   time.Time `json:"first_seen,omitzero"`
	LastSeen    time.Time `json:"last_seen,omitzero"`
	Facts       []Fact    `json:"facts"`
	Links       []Link    `json:"links"`
}

// Traffic is totals and current rates.
type Traffic struct {
	Name       string  `json:"name"`
	Bytes      uint64  `json:"bytes"`
	Packets    uint64  `json:"packets"`
	BitRate    float64 `json:"bit_rate"`
	PacketRate float64 `json:"packet_rate"`
}

// A Fact is one more line of the inspector.
type Fact struct {
	Name  string `json:"name"`
	Value string `json:"value"`
	Stale bool   `json:"stale,omitempty"`
}
