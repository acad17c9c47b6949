package main

import (
	"os"
	"runtime/debug"
)

// keepHeapTight is for commands that read a source through. Their heap is a few
// large tables without pointers, which cost the collector next to nothing, and
// Go's default would let garbage double it.
func keepHeapTight() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(15)
	}
}
