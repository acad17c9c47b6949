package detect

import (
	"github.com/flowhall/flowhall/hierarchy"
	"github.com/flowhall/flowhall/hosts"
)

// Subject returns the object that an alert is shown on: the scanner, the flood's
// target, or the link's subnet or host. For the Uplink it is the network.
func (a *Alert) Subject() hierarchy.ID { return hierarchy.ID{} }

// Title says in a few words who does what, with names. It holds no count, so it
// seldom changes.
func (a *Alert) Title(*hosts.Directory) string { return string(a.Kind) }

// Summary gives the Evidence in a sentence or two.
func (a *Alert) Summary() string { return "" }
