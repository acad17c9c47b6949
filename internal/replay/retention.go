package replay

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/flowhall/flowhall/aar"
)

// Retention says when logs are rotated and dropped.
type Retention struct {
	RotateEvery time.Duration // and at an eighth of MaxSize, or maxLogSize
	MaxAge      time.Duration
	MaxSize     int64 // of the logs that are not kept for their tags, with their summaries
	// TagQuota is the most bytes of logs with tags that are kept whatever their
	// age. Beyond it the oldest of them count as any other.
	TagQuota int64
}

const maxLogSize = 256 << 20

func (r Retention) full(segment *Segment) bool {
	// A large World's keyframes alone must not fill one log after another.
	grown := segment.Size >= min(r.MaxSize/8, maxLogSize) && segment.End-segment.Start() >= 10
	return grown || segment.End-segment.Start() >= r.RotateEvery.Seconds()-1
}

// expired returns the logs to drop. The newest and any open one always stay.
func (r Retention) expired(segments []*Segment, now time.Time) (drop []*Segment) {
	var size, tagged int64
	for i, segment := range slices.Backward(segments) {
		onDisk := segment.DiskSize()
		if len(segment.Tags) > 0 && tagged+onDisk <= r.TagQuota {
			tagged += onDisk
			continue
		}
		size += onDisk
		if segment.Closed && i < len(segments)-1 && (size > r.MaxSize || now.Sub(utc(int64(segment.End))) > r.MaxAge) {
			drop = append(drop, segment)
		}
	}
	return drop
}

// prune drops the logs that have expired.
func (a *Archive) prune(r Retention, now time.Time) (*Catalogue, error) {
	a.editing.Lock()
	defer a.editing.Unlock()
	catalogue, err := a.Refresh()
	drop := r.expired(a.holds.unheld(catalogue.Segments), now)
	if err != nil || len(drop) == 0 {
		return catalogue, err
	}
	for _, segment := range drop {
		err = errors.Join(err, RemoveLog(segment.Path))
	}
	catalogue, refreshErr := a.Refresh()
	return catalogue, errors.Join(err, refreshErr)
}

// RemoveLog removes a .dlm file, its index and its summary.
func RemoveLog(path string) error {
	if err := os.Remove(aar.IndexPath(path)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	// The log goes first: whoever is saving its summary looks for it afterwards.
	err := os.Remove(path)
	removeTemporaries(summaryPath(path), 0)
	if summaryErr := os.Remove(summaryPath(path)); !errors.Is(summaryErr, fs.ErrNotExist) {
		return errors.Join(err, summaryErr)
	}
	return err
}
