package main

import (
	"errors"
	"io/fs"
	"os"
	"runtime"
	"syscall"
)

// inNewNetwork runs work, and the processes that it starts, in a network
// namespace of its own. That has no name, so even a crash leaves nothing behind.
func inNewNetwork(work func() error) error {
	done := make(chan error)
	go func() {
		runtime.LockOSThread() // for good, so that the thread ends with the goroutine
		if err := syscall.Unshare(syscall.CLONE_NEWNET); err != nil {
			done <- lack("no network namespace can be made (" + err.Error() + "); run it as root, or under: unshare -r")
			return
		}
		// Without IPv6, a link is silent until something is sent.
		err := os.WriteFile("/proc/sys/net/ipv6/conf/default/disable_ipv6", []byte("1"), 0)
		if err == nil || errors.Is(err, fs.ErrNotExist) {
			err = work()
		}
		done <- err
	}()
	return <-done
}
