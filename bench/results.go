package main

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
)

// A figure is one line of the results.
type figure struct {
	what, value string
	target      target
}

// A target is what a figure should be. The zero target asks nothing.
type target struct {
	text string
	met  bool
}

func atLeast(value, limit float64, unit string) target {
	return target{fmt.Sprintf("at least %v%s", limit, unit), value >= limit}
}

func atMost(value, limit float64, unit string) target {
	return target{fmt.Sprintf("at most %v%s", limit, unit), value <= limit}
}

// results gather the figures of a run.
type results struct {
	figures         []figure // of the comparison under way
	met             int
	missed, skipped []string
}

// add notes a figure, whose value is formatted as by Printf.
func (r *results) add(what string, t target, format string, values ...any) {
	r.figures = append(r.figures, figure{what, fmt.Sprintf(format, values...), t})
}

// flush prints the figures of a comparison.
func (r *results) flush(out io.Writer, name string) {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, f := range r.figures {
		var verdict string
		if f.target.met {
			verdict, r.met = "met", r.met+1
		} else if f.target.text != "" {
			verdict, r.missed = "MISSED", append(r.missed, name+": "+f.what)
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", f.what, f.value, f.target.text, verdict)
	}
	table.Flush()
	r.figures = nil
}

func (r *results) summarise(out io.Writer) {
	fmt.Fprintf(out, "%d of %d targets are met.\n", r.met, r.met+len(r.missed))
	for _, what := range r.missed {
		fmt.Fprintln(out, "Missed", what)
	}
	if r.skipped != nil {
		fmt.Fprintln(out, "Skipped", strings.Join(r.skipped, ", "))
	}
}
