//go:build !unix

package main

import "os"

// peakBytes returns 0, since this system does not report a process's peak memory.
func peakBytes(*os.ProcessState) int64 { return 0 }

func forgetPeak() {}
