package view

import (
	"slices"
)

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
