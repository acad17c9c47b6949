//go:build unix

package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"syscall"
)

// peakBytes returns the most memory that a finished process held.
func peakBytes(state *os.ProcessState) int64 {
	peak := int64(state.SysUsage().(*syscall.Rusage).Maxrss) //nolint:unconvert // it is an int32 on 32-bit systems
	if runtime.GOOS == "darwin" {
		return peak
	}
	return peak << 10
}

// forgetPeak lowers this process's peak memory to what it needs now, because on
// Linux a child's starts at that of its parent.
func forgetPeak() {
	runtime.GC() // a pool lets go at the second collection
	debug.FreeOSMemory()
	_ = os.WriteFile("/proc/self/clear_refs", []byte("5"), 0)
}
