// Bench measures flowhall report beside softflowd on synthetic captures, and
// checks the totals of both. Run it from the checkout: go run ./bench
//
// With -exports it measures the collector beside nfcapd instead, and with -log
// the size of a log beside nfpcapd's files, and the time that a seek takes. With
// -history it asks flowhall report and nfdump the same of a long recording.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strconv"
	"strings"
	"text/tabwriter"
)

var (
	workloadNames = flag.String("workloads", "campus,flood", "the workloads, separated by commas")
	packets       = flag.Int("packets", 5_000_000, "packets in each workload")
	seconds       = flag.Int("seconds", 600, "the time that they span")
	runs          = flag.Int("runs", 3, "runs of each program, of which the median counts")
	writeTo       = flag.String("write", "", "only write one workload to this `file`, and print its totals")
	exports       = flag.Bool("exports", false, "compare collectors of IPFIX instead")
	logs          = flag.Bool("log", false, "measure a log's size and seeks instead")
	history       = flag.Bool("history", false, "compare questions about ten times the campus with nfdump instead")
	keep          = flag.String("keep", "", "with -history, keep the recordings in this `folder`, or use those that it has")
	seeks         = flag.Int("seeks", 300, "seeks in each log with -log")
	records       = flag.Int("records", 4_000_000, "records to send with -exports")
	burst         = flag.Int("burst", 512, "datagrams to send at once with -exports")
	collectOn     = flag.String("collect", "", "only collect on this `address` until interrupted, and print the totals")
)

func main() {
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context) error {
	if *packets < packetsPerFlow || *packets > floodSources || *seconds < 1 || *seconds > 1e9 || *runs < 1 {
		return fmt.Errorf("-packets must be from %d to %d, -seconds from 1 to 1e9, and -runs at least 1", packetsPerFlow, floodSources)
	}
	switch {
	case *records < 1 || *burst < 1 || *seeks < 1:
		return errors.New("-records, -burst and -seeks must be at least 1")
	case *logs:
		return measureLogs(ctx, os.Stdout)
	case *history:
		return measureHistory(ctx, os.Stdout)
	case *collectOn != "":
		return collect(ctx, *collectOn)
	case *exports:
		return compareCollectors(ctx, os.Stdout, *records, *runs)
	case *writeTo == "":
		return compareAll(ctx)
	}
	want, err := writeWorkload(*writeTo, *workloadNames, *packets, *seconds)
	if err != nil {
		return err
	}
	return json.NewEncoder(os.Stdout).Encode(want)
}

func compareAll(ctx context.Context) error {
	peer, err := exec.LookPath("softflowd")
	if err != nil {
		if peer, err = exec.LookPath("/usr/sbin/softflowd"); err != nil {
			return errors.New("softflowd is not installed; on Debian, run: apt install softflowd")
		}
	}
	dir, err := os.MkdirTemp("", "flowhall-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	flowhall, capture := filepath.Join(dir, "flowhall"), filepath.Join(dir, "workload.pcap")
	if _, _, err := execute(ctx, "go", "build", "-o", flowhall, "github.com/flowhall/flowhall/cmd/flowhall"); err != nil {
		return err
	}
	programs := []program{
		{"flowhall report", []string{flowhall, "report", capture, "--format", "json"}, checkReport},
		{"softflowd", []string{peer, "-d", "-6", "-m", "6000000", "-r", capture}, checkSoftflowd},
	}

	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	defer table.Flush()
	fmt.Fprintln(table, "WORKLOAD\tPROGRAM\tCPU s\tPEAK MiB\tCPU RATIO")
	for name := range strings.SplitSeq(*workloadNames, ",") {
		fmt.Fprintf(os.Stderr, "Measuring %s\n", name)
		want, err := generate(ctx, name, capture, 1)
		if err != nil {
			return err
		}
		medians, err := measure(ctx, programs, want, *runs)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		for i, m := range medians {
			fmt.Fprintf(table, "%s\t%s\t%.2f\t%d\t%.1f\n", name, programs[i].name, m.cpu.Seconds(), m.peakBytes>>20, m.cpu.Seconds()/medians[0].cpu.Seconds())
		}
	}
	return nil
}

// generate writes a workload, scale times as large and as long, in a process of its own, because on Linux a
// child's peak memory starts at that of its parent.
func generate(ctx context.Context, name, path string, scale int) (want totals, err error) {
	self, err := os.Executable()
	if err != nil {
		return want, err
	}
	output, _, err := execute(ctx, self, "-write", path, "-workloads", name, "-packets", strconv.Itoa(scale**packets), "-seconds", strconv.Itoa(scale**seconds))
	if err != nil {
		return want, err
	}
	err = json.Unmarshal(output, &want)
	return want, err
}
