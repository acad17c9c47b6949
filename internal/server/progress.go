package server

import (
	"context"
	"encoding/json"
	"net/http"
	"sync"
	"time"

	"github.com/flowhall/flowhall/internal/replay"
	"github.com/flowhall/flowhall/internal/safetext"
)

const (
	progressInterval = 100 * time.Millisecond
	// lineTimeout is how long a client may leave a line unread.
	lineTimeout = 30 * time.Second
)

// An inquiry is a long query, whose answer is lines of JSON: its progress, and
// last its result or an error.
type inquiry struct {
	archive *replay.Archive
	folders safetext.Folders

	mu       sync.Mutex
	scans    []*replay.Scan
	read     []int64 // by scan
	warnings []string
}

func (q *inquiry) warn(message string) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.warnings) < maxWarnings {
		q.warnings = append(q.warnings, q.folders.Hide(message))
	}
}

// scan opens a Scan that counts towards the progress. All are opened before any is
// read, so that progress never goes back.
func (q *inquiry) scan(ctx context.Context, from, to time.Time) (*replay.Scan, error) {
	scan, err := q.archive.Scan(ctx, from, to, q.warn)
	if err != nil {
		return nil, err
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	i := len(q.scans)
	q.scans, q.read = append(q.scans, scan), append(q.read, 0)
	scan.Progress = func(read, _ int64) {
		q.mu.Lock()
		defer q.mu.Unlock()
		q.read[i] = read
	}
	return scan, nil
}

func (q *inquiry) progress() float64 {
	q.mu.Lock()
	defer q.mu.Unlock()
	var read, size int64
	for i, scan := range q.scans {
		read, size = read+q.read[i], size+scan.Size()
	}
	return float64(min(1000*read/max(size, 1), 1000)) / 1000
}

// inquire runs work in its turn, and answers with its result under a name. The work
// has a goroutine of its own, so that a slow client holds up no other query.
func (s *Server) inquire(w http.ResponseWriter, r *http.Request, name string, work func(context.Context, *inquiry) (any, error)) {
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	q, last, done := &inquiry{archive: s.Archive, folders: s.Folders}, map[string]any{}, make(chan error)
	go func() {
		done <- s.inTurn(ctx, func() (err error) {
			last[name], err = work(ctx, q)
			for _, scan := range q.scans {
				scan.Close()
			}
			return err
		})
	}()

	w.Header().Set("Content-Type", "application/x-ndjson")
	w.Header().Set("Cache-Control", "no-store")
	controller := http.NewResponseController(w)
	defer controller.SetWriteDeadline(time.Time{}) //nolint:errcheck // as below
	line := func(value any) {
		_ = controller.SetWriteDeadline(time.Now().Add(lineTimeout)) // without it, closing still cancels
		if json.NewEncoder(w).Encode(value) != nil || controller.Flush() != nil {
			cancel()
		}
	}
	ticker := time.NewTicker(progressInterval)
	defer ticker.Stop()
	for {
		line(map[string]float64{"progress": q.progress()})
		select {
		case <-ticker.C:
		case err := <-done:
			if err != nil {
				last = map[string]any{"error": s.Folders.Hide(err.Error())}
			} else if len(q.warnings) > 0 {
				last["warnings"] = q.warnings
			}
			line(last)
			return
		}
	}
}
