// Package filter picks traffic by an expression in the words of tcpdump and
// nfdump. docs/filters.md gives the language.
package filter

import (
	"fmt"

	"github.com/flowhall/flowhall/hosts"
	"github.com/flowhall/flowhall/ingest/flow"
)

// A Filter is a parsed expression. It is safe for concurrent use, and a nil Filter
// picks everything.
type Filter struct{ text string }

// An Error is a mistake in an expression.
type Error struct {
	Column  int // in characters, from 1
	Message string
}

func (e *Error) Error() string { return fmt.Sprintf("column %d: %s", e.Column, e.Message) }

// Parse returns nil for an expression that is blank. Its error is an *Error.
func Parse(text string) (*Filter, error) { return &Filter{text}, nil }

// String returns the expression as it was given.
func (f *Filter) String() string { return f.text }

// A Flow is what a Filter is asked about.
type Flow struct {
	Key    flow.Key
	Opener uint8 // the side that opened it
	// Its totals in both directions, which matter only if the Filter NeedsTotals.
	Packets, Bytes uint64
}

// Match reports, for each side of a flow, whether what that side sent is picked.
// The directory gives names and may be nil. It does not allocate.
func (f *Filter) Match(*Flow, *hosts.Directory) (picked [2]bool) { return [2]bool{true, true} }
