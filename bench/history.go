package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/flowhall/flowhall/hierarchy"
	"github.com/flowhall/flowhall/internal/query"
	"github.com/flowhall/flowhall/internal/replay"
)

// historyScale is how many times larger and longer the campus of -history is.
const historyScale = 10

// A past is one workload as a log and as nfpcapd's files.
type past struct {
	flowhall, log, peerFiles string
	want                     totals
}

// measureHistory asks Flowhall and nfdump the same of a long campus.
func measureHistory(ctx context.Context, out io.Writer) error {
	dir := *keep
	if dir == "" {
		var err error
		if dir, err = os.MkdirTemp("", "flowhall-bench"); err != nil {
			return err
		}
		defer os.RemoveAll(dir)
	}
	p, err := recordPast(ctx, dir)
	if err != nil {
		return err
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	defer table.Flush()

	fmt.Fprintln(os.Stderr, "Measuring")
	bare, err := p.timeTimeline(ctx)
	if err != nil {
		return err
	}
	_, first, err := execute(ctx, p.report("--top", "10")...)
	if err != nil {
		return err
	}
	fmt.Fprintln(table, "QUESTION\tFLOWHALL CPU s\tNFDUMP CPU s\tRATIO")
	rare := p.want.Rare.Addr.String()
	for _, q := range []struct {
		name     string
		programs []program
	}{
		{fmt.Sprintf("the %d flows of %s", p.want.Rare.Flows, rare), []program{
			{"flowhall", p.report("--filter", "host "+rare, "--by", "flow", "--top", "0"), checkRareReport},
			{"nfdump", []string{"nfdump", "-R", p.peerFiles, "-N", "host " + rare}, checkRareDump},
		}},
		{"the top ten hosts", []program{
			{"flowhall", p.report("--top", "10"), checkTopReport},
			{"nfdump", []string{"nfdump", "-R", p.peerFiles, "-N", "-6", "-s", "ip/bytes", "-n", "10"}, checkTopDump},
		}},
	} {
		medians, err := measure(ctx, q.programs, p.want, *runs)
		if err != nil {
			return fmt.Errorf("%s: %w", q.name, err)
		}
		ours, theirs := medians[0].cpu.Seconds(), medians[1].cpu.Seconds()
		fmt.Fprintf(table, "%s\t%.3f\t%.3f\t%.1f\n", q.name, ours, theirs, theirs/ours)
	}
	var waits []time.Duration
	for range *runs {
		wait, err := p.timeTimeline(ctx)
		if err != nil {
			return err
		}
		waits = append(waits, wait)
	}
	slices.Sort(waits)
	archive, err := replay.OpenArchive(p.log)
	if err != nil {
		return err
	}
	log := archive.Catalogue().Segments[0]
	fmt.Fprintf(table, "\nThe whole timeline takes %d ms, and %d ms without a summary.\n", waits[*runs/2].Milliseconds(), bare.Milliseconds())
	fmt.Fprintf(table, "The first report makes the summary in %.1f CPU s and %d MiB. It has %.1f MB, beside a log of %.1f MB.\n",
		first.cpu.Seconds(), first.peakBytes>>20, float64(log.DiskSize()-log.Size)/1e6, float64(log.Size)/1e6)
	return nil
}

// recordPast writes the workload into a folder, unless an earlier run has.
func recordPast(ctx context.Context, dir string) (p past, err error) {
	p = past{flowhall: filepath.Join(dir, "flowhall"), log: filepath.Join(dir, "campus.dlm"), peerFiles: filepath.Join(dir, "nfpcapd")}
	if _, _, err := execute(ctx, "go", "build", "-o", p.flowhall, "github.com/flowhall/flowhall/cmd/flowhall"); err != nil {
		return p, err
	}
	totalsFile := filepath.Join(dir, "totals.json")
	if text, err := os.ReadFile(totalsFile); err == nil {
		os.Remove(filepath.Join(dir, "campus.dls")) // making it is measured too
		err = json.Unmarshal(text, &p.want)
		return p, err
	}
	fmt.Fprintf(os.Stderr, "Writing a campus of %d packets, and importing it into both\n", historyScale**packets)
	capture := filepath.Join(dir, "campus.pcap")
	defer os.Remove(capture)
	if p.want, err = generate(ctx, "campus", capture, historyScale); err != nil {
		return p, err
	}
	if _, err := nfpcapdSize(ctx, capture, p.peerFiles); err != nil {
		return p, err
	}
	if _, _, err := execute(ctx, p.flowhall, "import", capture, "-o", p.log); err != nil {
		return p, err
	}
	text, err := json.Marshal(p.want)
	return p, errors.Join(err, os.WriteFile(totalsFile, text, 0o600))
}

func (p *past) report(options ...string) []string {
	return append([]string{p.flowhall, "report", p.log, "--format", "json"}, options...)
}

// timeTimeline opens the log and makes its whole timeline, by the wall clock.
func (p *past) timeTimeline(ctx context.Context) (time.Duration, error) {
	start := time.Now()
	archive, err := replay.OpenArchive(p.log)
	if err != nil {
		return 0, err
	}
	first, last, _ := archive.Catalogue().Span()
	timeline, err := archive.Timeline(ctx, first, last+1, replay.MaxBuckets, hierarchy.ID{})
	if err != nil {
		return 0, err
	}
	_, err = json.Marshal(timeline)
	wait, sum := time.Since(start), 0
	for _, bytes := range timeline.Bytes {
		sum += int(bytes)
	}
	if sum != p.want.Bytes {
		return 0, fmt.Errorf("the timeline has %d bytes, want %d", sum, p.want.Bytes)
	}
	return wait, err
}

func checkRareReport(stdout []byte, want totals) error {
	var r query.Report
	err := json.Unmarshal(stdout, &r)
	got := talker{Addr: want.Rare.Addr, Flows: len(r.Rows)}
	for _, row := range r.Rows {
		got.Packets, got.Bytes = got.Packets+int(row.Packets), got.Bytes+int(row.Bytes)
	}
	if got != want.Rare || !r.Exact {
		return errors.Join(err, fmt.Errorf("got %+v, exact %v, want %+v", got, r.Exact, want.Rare))
	}
	return nil
}

func checkTopReport(stdout []byte, want totals) error {
	var r query.Report
	if err := errors.Join(json.Unmarshal(stdout, &r), checkReport(stdout, want)); err != nil {
		return err
	}
	for i, top := range want.Top {
		if i >= len(r.Rows) || r.Rows[i].Key != top.Addr.String() || int(r.Rows[i].Bytes) != top.Bytes || int(r.Rows[i].Packets) != top.Packets {
			return fmt.Errorf("got %+v, want %+v", r.Rows, want.Top)
		}
	}
	return nil
}

// nfdump counts bytes from the IP header on, so only its packets are compared.
func checkRareDump(stdout []byte, want totals) error {
	if !bytes.Contains(stdout, fmt.Appendf(nil, "total packets: %d,", want.Rare.Packets)) {
		return fmt.Errorf("it did not find %d packets:\n%s", want.Rare.Packets, stdout)
	}
	return nil
}

func checkTopDump(stdout []byte, want totals) error {
	for line := range strings.Lines(string(stdout)) {
		if top := want.Top[0]; strings.Contains(line, " "+top.Addr.String()+" ") && strings.Contains(line, " "+strconv.Itoa(top.Packets)+"(") {
			return nil
		}
	}
	return fmt.Errorf("it did not find %+v:\n%s", want.Top[0], stdout)
}
