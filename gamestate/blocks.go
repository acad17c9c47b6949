package gamestate

import (
	"github.com/flowhall/flowhall/gamestate/view"
	"github.com/flowhall/flowhall/hierarchy"
	"github.com/flowhall/flowhall/ingest/flow"
)

// blocks is a World's blocks. It is saved as JSON.
type blocks struct{}

// Blocking is a change of a block.
type Blocking struct{ Actor }

func (Blocking) apply(*World) {}

// Words says what was done, after the user's name.
func (Blocking) Words() string { return "" }

// advanceBlocks follows every step in time.
func (w *World) advanceBlocks() {}

// watchBlocks sees every Batch.
func (w *World) watchBlocks(*flow.Batch) {}

// blockMarks returns how blocks show on an object.
func (w *World) blockMarks(hierarchy.ID) view.Marks { return 0 }

// blockFacts returns the inspector's lines on an object's blocks.
func (w *World) blockFacts(hierarchy.ID) []view.Fact { return nil }
