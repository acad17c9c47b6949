package view

import (
	"math"
	"slices"
	"time"
)

// A Frame is all that one client may see at one tick. Nothing that it refers to
// is changed afterwards, and a pointer differs from the previous Frame's only
// if its value does.
type Frame struct {
	Update
	Scenery []Entity // objects and arcs, by slot from 0
	People  []Entity // by slot from FirstPerson
	Ghosts  []Entity // by slot from FirstGhost
	Self    Slot     // the client's own avatar, which it is not sent
	Eye     Point    // the client's camera; near changes are sent first
	Labels  []Label  // those in view
}

// Entity returns what the client is to see in a slot.
func (f *Frame) Entity(slot Slot) Entity {
	entities, index := f.Scenery, int(slot)
	switch {
	case slot >= FirstGhost:
		entities, index = f.Ghosts, int(slot-FirstGhost)
	case slot >= FirstPerson && slot == f.Self:
		entities = nil
	case slot >= FirstPerson:
		entities, index = f.People, int(slot-FirstPerson)
	}
	if index >= len(entities) {
		return Entity{}
	}
	return entities[index]
}

// An Update carries the parts of a client's state that are sent reliably. A nil
// part is unchanged.
type Update struct {
	Welcome   *Welcome   `json:"welcome,omitempty"`
	Room      *Room      `json:"room,omitempty"`
	Summary   *Subject   `json:"summary,omitempty"` // what the room shows
	Selection *Selection `json:"selection,omitempty"`
	Roster    *Roster    `json:"roster,omitempty"`
	Clock     *Clock     `json:"clock,omitempty"`
	Ride      *Ride      `json:"ride,omitempty"`
	Recording *Recording `json:"recording,omitempty"`
	Sources   *Sources   `json:"sources,omitempty"`
	Map       *Map       `json:"map,omitempty"`
	Uplink    *Uplink    `json:"uplink,omitempty"`
	Alerts    *Alerts    `json:"alerts,omitempty"`
	Filter    *Sieve     `json:"filter,omitempty"`
	Objects   *Objects   `json:"objects,omitempty"`
	Motion    *Motion    `json:"motion,omitempty"`
	Team      *Team      `json:"team,omitempty"`
	Company   *Company   `json:"company,omitempty"`
	Echoes    *Echoes    `json:"echoes,omitempty"`
	Latency   *Latency   `json:"latency,omitempty"`
	Revisions *Revisions `json:"revisions,omitempty"`
	Settings  *Settings  `json:"settings,omitempty"`
	Farewell  *Farewell  `json:"farewell,omitempty"`

	// These add to what the client has. Chat is all that is kept in a Frame, and on
	// the wire what is new.
	Chat    []ChatLine `json:"chat,omitempty"`
	Replies []Reply    `json:"replies,omitempty"`
}

// A Role says what a user may do. Each includes the ones before it.
type Role string

// The roles.
const (
	Viewer   Role = "viewer"
	Operator Role = "operator"
	Admin    Role = "admin"
)

// Includes reports whether r may do what other may. An unknown role includes
// none.
func (r Role) Includes(other Role) bool {
	ranks := []Role{Viewer, Operator, Admin}
	return slices.Contains(ranks[:slices.Index(ranks, r)+1], other)
}

// An Identity is who a connection, and so each of its commands, acts as.
type Identity struct {
	User string `json:"user"`
	Role Role   `json:"role"`
}

// A Welcome opens every connection.
type Welcome struct {
	Identity
	Person PersonID `json:"person,omitempty"`
	Name   string   `json:"name,omitempty"`   // under which the others see this connection
	Source string   `json:"source"`           // where the traffic comes from, in words
	Opened bool     `json:"opened,omitempty"` // home is a playback, not the live World
}

// A Room says where the client is.
type Room struct {
	Visit  uint16  `json:"visit"` // grows with each entry; snapshots and input cite it
	Ref    string  `json:"ref"`
	Level  string  `json:"level"` // "lobby", "subnet" or "host"
	Path   []Link  `json:"path"`  // from the lobby to this room
	Floor  string  `json:"floor"`
	Layout string  `json:"layout"` // "octet" or "rank"
	Seat   int     `json:"seat"`   // differs from that of everyone else in the room
	Scales []Scale `json:"scales"`
	Plots  []Plot  `json:"plots,omitempty"` // of a lobby that is divided among sites

	// Arrival is the id of the object at which a beam has put the person, if any.
	Arrival string `json:"arrival,omitempty"`
}

// A Plot is the ground on which one site's subnets stand.
type Plot struct {
	Site    string `json:"site"`
	Min     Point  `json:"min"`
	Max     Point  `json:"max"`
	Spacing int    `json:"spacing"` // between its places
}

// A Link leads to a room, and perhaps to an object in it.
type Link struct {
	Text   string `json:"text"`
	Room   string `json:"room"`
	Select string `json:"select,omitempty"`
}

// A Scale maps a metric to a channel. Level 0 is zero; levels 1 to 255 run from
// Min to Max logarithmically.
type Scale struct {
	Channel string  `json:"channel"` // "size", "spin", "colour" or "bounce"
	Metric  string  `json:"metric"`  // "connections", "bytes", "packet_rate" or "bit_rate"
	Min     float64 `json:"min"`
	Max     float64 `json:"max"`

	// Outside says that Metric names an outside metric. Its levels run linearly,
	// and level 0 means no value.
	Outside bool `json:"outside,omitempty"`
}

// Level returns where a value lies on the scale.
func (s Scale) Level(value float64) uint8 {
	var share float64
	switch {
	case s.Outside:
		share = (value - s.Min) / (s.Max - s.Min)
	case value <= 0:
		return 0
	default:
		share = math.Log(value/s.Min) / math.Log(s.Max/s.Min)
	}
	return 1 + uint8(math.Round(254*min(max(share, 0), 1)))
}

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

// A Roster says who is here.
type Roster struct {
	Online int        `json:"online"`  // people who see the same World
	InRoom int        `json:"in_room"` // of those, in this room
	People []Occupant `json:"people"`  // those with an avatar

	Ghosts []Absentee `json:"ghosts,omitempty"` // in a replay, from every room
}

// An Occupant is a person with an avatar in the client's room.
type Occupant struct {
	Person PersonID `json:"person,omitempty"`
	Slot   Slot     `json:"slot"`
	Name   string   `json:"name"`
	Role   Role     `json:"role"`
	You    bool     `json:"you,omitempty"`
}

// A Reply answers the Command with the same ID, after the changes that it made.
type Reply struct {
	ID     uint32 `json:"id"`
	Error  string `json:"error,omitempty"`
	Column int    `json:"column,omitempty"` // of a filter's mistake
}
