// Package datadir owns the layout of a data folder, and the lock that keeps it
// to one server.
package datadir

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"syscall"

	"github.com/gofrs/flock"

	"github.com/flowhall/flowhall/internal/atomicfile"
	"github.com/flowhall/flowhall/internal/replay"
)

const (
	lockFile = "lock"
	// A recording tells who talked to whom, so others may not look in.
	folderPermissions = 0o750
	// maxSpares is how many default folders servers of one kind may use at once.
	maxSpares = 32
)

var errInUse = errors.New("is in use by another server; stop that one, or choose another folder with --data")

// A Folder is a data folder that this process has locked.
type Folder struct {
	Path string
	lock *flock.Flock
}

// Open locks the folder at path, and makes it if need be.
func Open(path string) (*Folder, error) {
	f := &Folder{Path: path, lock: flock.New(filepath.Join(path, lockFile))}
	locked := false
	err := os.MkdirAll(f.Logs(), folderPermissions)
	if err == nil {
		locked, err = f.lock.TryLock()
	}
	if err == nil && !locked {
		return nil, fmt.Errorf("the data folder %s %w", path, errInUse)
	}
	if err == nil {
		err = cmp.Or(os.RemoveAll(f.Scratch()), os.MkdirAll(f.Scratch(), folderPermissions), checkRightToWrite(f.Logs()))
	}
	if err != nil {
		f.Close()
		return nil, fmt.Errorf("cannot write to the data folder (%w); choose another with --data", err)
	}
	atomicfile.Sweep(path)
	return f, nil
}

// checkRightToWrite lets a full disk pass, which the recording outlasts.
func checkRightToWrite(folder string) error {
	probe := filepath.Join(folder, ".flowhall-probe")
	err := os.WriteFile(probe, nil, 0o600)
	if os.Remove(probe); errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS) {
		return err
	}
	return nil
}

// OpenDefault locks the user's folder for a command. With spares, a folder that
// is in use gives way to one numbered after it.
func OpenDefault(command string, spares bool) (*Folder, error) {
	path, err := DefaultPath(command)
	if err != nil {
		return nil, err
	}
	f, err := Open(path)
	for n := 2; spares && n <= maxSpares && errors.Is(err, errInUse); n++ {
		f, err = Open(path + "-" + strconv.Itoa(n))
	}
	return f, err
}

// DefaultPath returns the user's folder for a command.
func DefaultPath(command string) (string, error) {
	home, err := dataHome()
	if err != nil {
		return "", fmt.Errorf("there is no default data folder (%w); name one with --data", err)
	}
	return filepath.Join(home, "flowhall", command), nil
}

func dataHome() (string, error) {
	if path := cmp.Or(os.Getenv("XDG_DATA_HOME"), os.Getenv("LOCALAPPDATA")); path != "" {
		return path, nil
	}
	home, err := os.UserHomeDir()
	if runtime.GOOS == "darwin" {
		return filepath.Join(home, "Library", "Application Support"), err
	}
	return filepath.Join(home, ".local", "share"), err
}

// Close releases the lock. So does the end of the process, however it comes.
func (f *Folder) Close() { _ = f.lock.Close() }

// Logs returns the folder of the server's recording.
func (f *Folder) Logs() string { return filepath.Join(f.Path, replay.LogsFolder) }

// Imports returns the folder of the logs that were made from opened captures.
func (f *Folder) Imports() string { return filepath.Join(f.Path, "imports") }

// Scratch returns a folder that is emptied at every start.
func (f *Folder) Scratch() string { return filepath.Join(f.Path, ".flowhall-scratch") }

// Positions returns the folder that has a folder of saved positions for each map.
func (f *Folder) Positions() string { return filepath.Join(f.Path, "hosts") }

// Templates returns the file that keeps the exporters' templates.
func (f *Folder) Templates() string { return filepath.Join(f.Path, "templates.json") }

// Blocks returns the folder of the blocks that stand.
func (f *Folder) Blocks() string { return filepath.Join(f.Path, "blocks") }

// SelfSigned returns the file of the server's own certificate and its key.
func (f *Folder) SelfSigned() string { return filepath.Join(f.Path, "self-signed.pem") }

// Guarded reports whether a log lies in a data folder that a server has locked.
func Guarded(logPath string) bool {
	folder, err := filepath.Abs(filepath.Dir(logPath))
	path := filepath.Join(filepath.Dir(folder), lockFile)
	if _, statErr := os.Stat(path); err != nil || statErr != nil || filepath.Base(folder) != replay.LogsFolder {
		return false
	}
	lock := flock.New(path)
	defer lock.Close()
	free, err := lock.TryRLock()
	return err == nil && !free
}
