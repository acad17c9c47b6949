// Package maps turns a .map file into a floor plan, and holds the built-in maps.
// docs/map-keys.md lists the entities that it reads.
package maps

import (
	"crypto/sha256"
	"encoding/hex"
)

// A Plan is the rooms of a map. It is never changed.
type Plan struct {
	Name, Text string // of the map that it was parsed from; Name has no folder and no .map
	Hash       string // HashOf(Text)
	// Warnings have the form of Faults.Lines.
	Warnings []string

	// Reuse says that one drawn room may show several subnets or hosts, so that
	// saved positions are offsets.
	Reuse bool
	Show  Show

	// Floors is all of them, the lobby first.
	Floors []*Floor
	// Subnet and Host show what no Place leads to, in any number of copies. They
	// are never nil, and may be other Floors over again.
	Lobby, Subnet, Host *Floor
	// Reusable are the only rooms that show hosts, if there are any.
	Reusable []*Floor
}

// Show says which metric drives each channel of the scene.
type Show struct{ Size, Spin, Colour, Bounce Channel }

// A Channel shows a metric from Min to Max. The zero Channel is the default.
type Channel struct {
	// Metric is "connections", "bytes", "packet_rate" or "bit_rate", for which Min
	// and Max may both be 0, or else the name of an outside metric.
	Metric   string
	Min, Max float64
}

// HashOf returns the short hash by which a log and a client know a map's text.
func HashOf(text string) string {
	hash := sha256.Sum256([]byte(text))
	return hex.EncodeToString(hash[:8])
}

// Floor returns the floor with the given name, or nil.
func (p *Plan) Floor(name string) *Floor {
	for _, floor := range p.Floors {
		if floor.Name == name {
			return floor
		}
	}
	return nil
}
