package corpus

import (
	"testing"
)

// An Export is a capture of flow exports and the traffic that it tells of.
type Export struct {
	Name, Path              string
	Kind                    string // "netflow5", "netflow9", "ipfix" or "sflow5"
	Records, Packets, Bytes uint64 // sampling applied, where the file gives its rate
	Sampled                 bool
}

// Exports returns the rows of flows/truth.tsv, as corrected by traffic.tsv. It
// skips or fails as Path does.
func Exports(t testing.TB) []Export {
	t.Helper()
	corrections := map[string]row{}
	for _, r := range readTable(t, Path(t, "flows", "traffic.tsv")) {
		corrections[r["file"]] = r
	}
	var exports []Export
	for _, r := range readTable(t, Path(t, "flows", "truth.tsv")) {
		e := Export{Name: r["file"], Path: Path(t, "flows", r["file"]), Kind: r["protocol"]}
		if r["scaled_bytes"] == "-" {
			r["scaled_packets"], r["scaled_bytes"] = r["packets"], r["bytes"]
		}
		e.Sampled = r["scaled_bytes"] != r["bytes"]
		if corrected, ok := corrections[e.Name]; ok {
			r = corrected
		}
		e.Records, e.Packets, e.Bytes = r.number(t, "records"), r.number(t, "scaled_packets"), r.number(t, "scaled_bytes")
		exports = append(exports, e)
	}
	return exports
}
