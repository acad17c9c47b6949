package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// headroom is how much garbage may gather before it is collected.
const headroom = 28 << 20

// keepHeapTight is for commands that read a source through. Their heap is a few
// large tables without pointers. Go's default would collect a dozen times while
// they grow, and then let garbage double them: 310 MiB for a flood, against 230.
func keepHeapTight() {
	if os.Getenv("GOGC") == "" {
		paceCollector(struct{}{})
	}
}

// paceCollector sets the next collection's goal, and runs again after it.
func paceCollector(struct{}) {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	const smallestHeap, leastPercent = 4 << 20, 10
	debug.SetGCPercent(max(int(100*headroom/max(live[0].Value.Uint64(), smallestHeap)), leastPercent))
	runtime.AddCleanup(new([32]byte), paceCollector, struct{}{})
}
