package app

import (
	"github.com/flowhall/flowhall/internal/server"
)

// casework is the app's incidents.
type casework struct{}

// openIncidents reads the incidents, once the recording is resumed and before it runs.
func (a *app) openIncidents() error { return nil }

// startIncidents gives the server its incidents.
func (a *app) startIncidents(*server.Config) {}
