package aar

import (
	"fmt"
	"os"
)

// Recover closes a log whose writer died: it drops a half-written last record
// and saves the index. If not even the first keyframe was written, it removes
// the file. Nothing may be writing the log.
func Recover(path string) error {
	if info, err := os.Stat(path); err == nil && info.Size() == 0 {
		return os.Remove(path)
	}
	scan, err := scanIndex(path)
	if err != nil || scan.Closed {
		return err
	}
	if len(scan.Keyframes) == 0 {
		if scan.damage != nil && !scan.damage.CutOff {
			return fmt.Errorf("%s: %w, and has no keyframe", path, scan.damage)
		}
		os.Remove(IndexPath(path))
		return os.Remove(path)
	}
	if scan.Torn > 0 {
		if err := os.Truncate(path, scan.Torn); err != nil {
			return err
		}
	}
	_ = saveIndex(path, scan.size, &scan.Index) // the disk may still be full, and the log alone is whole
	return markClosed(path, &scan.Index)
}
