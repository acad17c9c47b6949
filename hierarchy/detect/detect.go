// Package detect finds sweeps, port scans, floods and saturated links in Batches.
//
// It reads no clock and depends on no map's order, so the same calls always give
// the same alerts. Its memory is bounded, and it needs no hierarchy.Tree.
package detect

import (
	"net/netip"

	"github.com/flowhall/flowhall/hosts"
	"github.com/flowhall/flowhall/ingest/flow"
)

// Settings are what a site tells its Detectors. The zero value has all of them on.
type Settings struct {
	Off    []Kind         `json:"off,omitempty"`
	Allow  []netip.Prefix `json:"allow,omitempty"`  // the site's own scanners
	Unused []netip.Prefix `json:"unused,omitempty"` // ranges that nobody has reason to touch
	Uplink uint64         `json:"uplink,omitempty"` // bits a second each way; 0 if unknown
}

// Detectors watch one stream of Batches. They are not safe for concurrent use.
type Detectors struct{}

// New returns Detectors that have seen nothing.
func New() *Detectors { return &Detectors{} }

// Configure sets the Settings, the Directory that tells local from outside, and
// the inventory, whose entries with a Speed are links. Snapshots hold none of them.
func (d *Detectors) Configure(Settings, *hosts.Directory, []hosts.Entry) {}

// Advance moves time forward to a Unix second. The result does not depend on the
// steps that it takes to get there.
func (d *Detectors) Advance(int64) {}

// Add advances to the Batch's tick and judges its records.
func (d *Detectors) Add(*flow.Batch) {}

// Acknowledge marks an open alert as seen by a user, and reports whether there was one.
func (d *Detectors) Acknowledge(_, _ string) bool { return false }

// Alerts returns copies of the alerts that are not closed and of the last few that
// are, oldest first.
func (d *Detectors) Alerts() []Alert { return nil }

// News returns the alerts whose State has changed since the last call, each as it
// was then. They are no part of the state.
func (d *Detectors) News() []Alert { return nil }

// Blindness says in a sentence what the sampling seen lately hides from the
// Detectors, or returns "".
func (d *Detectors) Blindness() string { return "" }

// AppendSnapshot appends the whole state. Equal states give equal bytes.
func (d *Detectors) AppendSnapshot(b []byte) []byte { return b }

// Restore returns the Detectors of a snapshot, to be configured, and what follows it.
func Restore(snapshot []byte) (d *Detectors, rest []byte, err error) { return New(), snapshot, nil }
