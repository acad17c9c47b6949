package maps

import (
	"fmt"

	"github.com/flowhall/flowhall/maps/internal/starter"
)

// maxStarterHosts keeps a Starter within the limits of a map.
const maxStarterHosts = 32_768

// A Starter is a map to begin from, laid out as in the L3DGEWorld paper.
type Starter struct {
	Subnets int // places in the lobby, each with a middle room
	Hosts   int // places in each middle room
	Flows   int // places in each reusable room
	Rooms   int // reusable rooms
}

// Validate says why a Starter cannot be drawn, if it cannot.
func (s Starter) Validate() error {
	for i, n := range []int{s.Subnets, s.Hosts, s.Flows, s.Rooms} {
		if n < 1 || n > MaxPlaces {
			return fmt.Errorf("the number of %s must be from 1 to %d, not %d", []string{"subnets", "hosts", "flows", "rooms"}[i], MaxPlaces, n)
		}
	}
	if n := s.Subnets + s.Subnets*s.Hosts + s.Rooms*s.Flows; n > maxStarterHosts {
		return fmt.Errorf("that takes %d host entities, and a new map may have %d; ask for fewer", n, maxStarterHosts)
	}
	return nil
}

// Text returns the .map file of a valid Starter.
func (s Starter) Text() string { return starter.Text(s.Subnets, s.Hosts, s.Flows, s.Rooms) }
