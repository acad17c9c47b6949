package app

import (
	"net/netip"
	"testing"

	"github.com/flowhall/flowhall/internal/config"
)

// These words are in the names of users' imports, so the test is never changed.
func TestAnImportKeepsItsNameInEveryRelease(t *testing.T) {
	o := Options{Settings: config.Defaults()}
	if got := o.readingInWords(); got != "false false [] false\n[] [] [] 0\n" {
		t.Errorf("the defaults give %q", got)
	}
	prefixes := []netip.Prefix{netip.MustParsePrefix("192.0.2.0/24")}
	o.Tunnels, o.Uplink, o.Detectors = true, 1e9, config.Detectors{Off: []string{"flood"}, Unused: prefixes}
	o.Exports = config.Exports{Allow: prefixes, Exporters: []config.Exporter{{Address: netip.MustParseAddr("192.0.2.1"), SamplingRate: 100}}}
	if got := o.readingInWords(); got != "true false [192.0.2.0/24] false\n192.0.2.1 100 false\n[flood] [] [192.0.2.0/24] 1000000000\n" {
		t.Errorf("settings give %q", got)
	}
}
