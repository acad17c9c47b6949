package datadir

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"golang.org/x/sys/unix"
)

func TestAFolderWhoseLogsCannotBeWrittenIsRefused(t *testing.T) {
	data := t.TempDir()
	if err := os.Mkdir(filepath.Join(data, "logs"), 0o500); err != nil {
		t.Fatal(err)
	}
	opened := make(chan error)
	go func() {
		// Modes hold for root too on a thread without capabilities, which ends with this goroutine.
		runtime.LockOSThread()
		err := unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &new([2]unix.CapUserData)[0])
		if err == nil {
			_, err = Open(data)
		}
		opened <- err
	}()
	if err := <-opened; !errors.Is(err, fs.ErrPermission) || !errors.As(err, new(*fs.PathError)) {
		t.Errorf("got %v", err)
	}
}
