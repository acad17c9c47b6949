// Package maps turns a .map file into a floor plan, and holds the built-in map.
// docs/maps.md lists the entities that it reads.
package maps

import (
	"crypto/sha256"
	_ "embed" // for the built-in map
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/flowhall/flowhall/maps/internal/mapfile"
)

// Default is the name of the built-in map.
const Default = "hall"

const maxFileSize = 16 << 20

//go:embed builtin/hall.map
var hall string

// A Plan is the rooms of a map. It is never changed.
type Plan struct {
	Name, Text string // of the map that it was parsed from; Name has no folder and no .map
	Hash       string // HashOf(Text)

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

// Load returns the Plan of the built-in map with that name, or else of a file.
func Load(nameOrPath string) (*Plan, error) {
	if nameOrPath == Default {
		return Parse(Default, hall)
	}
	file, err := os.Open(nameOrPath)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("map %s is no file, and the built-in map is called %s", nameOrPath, Default)
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, maxFileSize+1))
	if err != nil {
		return nil, err
	}
	if len(text) > maxFileSize {
		return nil, fmt.Errorf("%s: a map may have at most %d MiB", nameOrPath, maxFileSize>>20)
	}
	return Parse(nameOrPath, string(text))
}

// Parse returns the Plan of a map's text. An error gives name and the line.
func Parse(name, text string) (*Plan, error) {
	entities, err := mapfile.Parse(text)
	if err != nil {
		return nil, fmt.Errorf("%s, %w", name, err)
	}
	plan, err := compile(entities)
	if err != nil {
		return nil, fmt.Errorf("%s, %w", name, err)
	}
	plan.Name, plan.Text, plan.Hash = strings.TrimSuffix(filepath.Base(name), ".map"), text, HashOf(text)
	return plan, nil
}
