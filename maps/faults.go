package maps

import (
	"fmt"
	"slices"
	"strings"
)

// maxFaults is the most errors, and the most warnings, that are listed for a map.
const maxFaults = 100

// A Fault is something wrong at a line of a map.
type Fault struct {
	Line    int    `json:"line"`
	Message string `json:"message"` // what is wrong; the remedy
}

// Faults is the error of a map that has mistakes.
type Faults struct {
	file string
	list []Fault
}

// Lines returns each mistake as "FILE:LINE: what is wrong; remedy".
func (f *Faults) Lines() []string { return lines(f.file, f.list) }

func (f *Faults) Error() string { return strings.Join(f.Lines(), "\n") }

func lines(file string, faults []Fault) []string {
	var lines []string
	for _, fault := range faults {
		lines = append(lines, fmt.Sprintf("%s:%d: %s", file, fault.Line, fault.Message))
	}
	return lines
}

// A faultList keeps the first maxFaults and counts the rest.
type faultList struct {
	kept    []Fault
	dropped int
}

func (l *faultList) add(line int, format string, args ...any) {
	if len(l.kept) == maxFaults {
		l.dropped++
	} else if fault := (Fault{line, fmt.Sprintf(format, args...)}); !slices.Contains(l.kept, fault) {
		l.kept = append(l.kept, fault)
	}
}

// byLine never returns nil.
func (l *faultList) byLine() []Fault {
	faults := append([]Fault{}, l.kept...)
	slices.SortStableFunc(faults, func(a, b Fault) int { return a.Line - b.Line })
	if l.dropped > 0 {
		faults = append(faults, Fault{faults[len(faults)-1].Line, fmt.Sprintf("%d more are not listed; mend these and check again", l.dropped)})
	}
	return faults
}

// counted returns "1 room" or "2 rooms".
func counted(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}

func hostEntities(n int) string { return counted(n, "host entity", "host entities") }
