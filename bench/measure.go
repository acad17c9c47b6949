package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"slices"
	"time"
)

// A program is one side of a comparison.
type program struct {
	name    string
	command []string
	check   func(stdout []byte, want totals) error
}

type usage struct {
	cpu       time.Duration // user and system
	peakBytes int64
}

// measure returns each program's median usage. They take turns, so that a busy
// stretch of the machine slows them alike.
func measure(ctx context.Context, programs []program, want totals, runs int) ([]usage, error) {
	cpus, peaks := make([][]time.Duration, len(programs)), make([][]int64, len(programs))
	for range runs {
		for i, p := range programs {
			stdout, used, err := execute(ctx, p.command...)
			if err != nil {
				return nil, err
			}
			if err := p.check(stdout, want); err != nil {
				return nil, fmt.Errorf("%s: %w", p.name, err)
			}
			cpus[i], peaks[i] = append(cpus[i], used.cpu), append(peaks[i], used.peakBytes)
		}
	}
	medians := make([]usage, len(programs))
	for i := range medians {
		slices.Sort(cpus[i])
		slices.Sort(peaks[i])
		medians[i] = usage{cpus[i][runs/2], peaks[i][runs/2]}
	}
	return medians, nil
}

func execute(ctx context.Context, command ...string) (stdout []byte, used usage, err error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Stderr = &stderr
	if stdout, err = cmd.Output(); err != nil {
		return nil, usage{}, fmt.Errorf("%s: %w\n%s", cmd, err, &stderr)
	}
	state := cmd.ProcessState
	return stdout, usage{state.UserTime() + state.SystemTime(), peakBytes(state)}, nil
}

func checkReport(stdout []byte, want totals) error {
	var got struct {
		counts
		Exact bool
	}
	if err := json.Unmarshal(stdout, &got); err != nil {
		return err
	}
	if !got.Exact { // these two are then lower bounds
		want.Hosts, want.Flows = min(want.Hosts, got.Hosts), min(want.Flows, got.Flows)
	}
	if got.counts != want.counts {
		return fmt.Errorf("got totals %+v, want %+v", got.counts, want.counts)
	}
	return nil
}

func checkSoftflowd(stdout []byte, want totals) error {
	if !bytes.Contains(stdout, fmt.Appendf(nil, "Packets processed: %d\n", want.Packets)) {
		return fmt.Errorf("it did not process %d packets:\n%s", want.Packets, stdout)
	}
	return nil
}
