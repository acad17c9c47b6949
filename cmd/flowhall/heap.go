package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// A pace is how much garbage may gather before it is collected: so many bytes, within
// two percentages of what is live.
type pace struct{ headroom, leastPercent, mostPercent uint64 }

// keepHeapTight is for commands that read a source through. Their heap is a few
// large tables without pointers. Go's default would collect a dozen times while
// they grow, and then let garbage double them: 310 MiB for a flood, against 230.
func keepHeapTight() { startPacing(pace{28 << 20, 10, 700}) }

// keepHeapModest is for servers. It is Go's default until the heap is large, as in
// a flood with replays, when that too is mostly tables without pointers.
func keepHeapModest() { startPacing(pace{128 << 20, 25, 100}) }

func startPacing(p pace) {
	if os.Getenv("GOGC") == "" {
		paceCollector(p)
	}
}

// paceCollector sets the next collection's goal, and runs again after it.
func paceCollector(p pace) {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(int(min(max(100*p.headroom/max(live[0].Value.Uint64(), 1), p.leastPercent), p.mostPercent)))
	runtime.AddCleanup(new([32]byte), paceCollector, p)
}
