package app

import (
	"slices"
	"strings"
	"sync"
	"time"
)

const maxRecentLines, maxRecentLineLen = 200, 1000

// A recentLog keeps the last lines that the server printed, for the console.
type recentLog struct {
	mu   sync.Mutex
	kept []string
}

func (l *recentLog) Write(text []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for line := range strings.Lines(string(text)) {
		line = strings.TrimPrefix(strings.TrimSpace(line), "flowhall: ")
		l.kept = append(l.kept, time.Now().UTC().Format(time.RFC3339)+" "+line[:min(len(line), maxRecentLineLen)])
	}
	l.kept = slices.Delete(l.kept, 0, max(len(l.kept)-maxRecentLines, 0))
	return len(text), nil
}

func (l *recentLog) lines() []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return append([]string{}, l.kept...)
}
