package main

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"time"
)

// usage is what a process took.
type usage struct {
	cpu, wall float64 // in seconds; CPU is user and system time
	peakMiB   float64
}

func usageOf(state *os.ProcessState, start time.Time) usage {
	return usage{(state.UserTime() + state.SystemTime()).Seconds(), time.Since(start).Seconds(), float64(peakBytes(state)) / (1 << 20)}
}

// A program is one side of a comparison.
type program struct {
	command []string
	prepare func() error // or nil
	check   func(stdout []byte) error
}

func (p program) run(ctx context.Context) (usage, error) {
	if p.prepare != nil {
		if err := p.prepare(); err != nil {
			return usage{}, err
		}
	}
	stdout, used, err := execute(ctx, p.command...)
	if err != nil {
		return used, err
	}
	if err := p.check(stdout); err != nil {
		return used, fmt.Errorf("%v: %w", p.command, err)
	}
	return used, nil
}

// measure returns each program's median usage. They take turns, so that a busy
// stretch of the machine slows them alike.
func measure(ctx context.Context, programs ...program) ([]usage, error) {
	all := make([][]usage, len(programs))
	for range *runs {
		for i, p := range programs {
			used, err := p.run(ctx)
			if err != nil {
				return nil, err
			}
			all[i] = append(all[i], used)
		}
	}
	medians := make([]usage, len(programs))
	for i, used := range all {
		medians[i] = usage{
			median(used, func(u usage) float64 { return u.cpu }),
			median(used, func(u usage) float64 { return u.wall }),
			median(used, func(u usage) float64 { return u.peakMiB }),
		}
	}
	return medians, nil
}

func median[T any, V cmp.Ordered](all []T, value func(T) V) V {
	values := make([]V, len(all))
	for i, one := range all {
		values[i] = value(one)
	}
	slices.Sort(values)
	return values[len(values)/2]
}

func execute(ctx context.Context, command ...string) (stdout []byte, used usage, err error) {
	return finish(exec.CommandContext(ctx, command[0], command[1:]...))
}

// finish runs a command to its end.
func finish(cmd *exec.Cmd) (stdout []byte, used usage, err error) {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	forgetPeak()
	start := time.Now()
	if stdout, err = cmd.Output(); err != nil {
		return nil, usage{}, fmt.Errorf("%s: %w\n%s%s", cmd, err, stdout, &stderr)
	}
	return stdout, usageOf(cmd.ProcessState, start), nil
}

// A daemon is a process that runs until it is stopped.
type daemon struct {
	cmd     *exec.Cmd
	stderr  bytes.Buffer
	started time.Time
}

func (d *daemon) start(cmd *exec.Cmd) error {
	forgetPeak()
	d.cmd, cmd.Stderr, d.started = cmd, &d.stderr, time.Now()
	return cmd.Start()
}

// stop asks the process to finish its work, and waits for that.
func (d *daemon) stop() (usage, error) {
	if d.cmd.Process.Signal(os.Interrupt) != nil {
		_ = d.cmd.Process.Kill()
	}
	if err := d.cmd.Wait(); err != nil {
		return usage{}, fmt.Errorf("%s: %w\n%s", d.cmd, err, &d.stderr)
	}
	return usageOf(d.cmd.ProcessState, d.started), nil
}

// kill ends the process, unless stop has.
func (d *daemon) kill() {
	if d.cmd.ProcessState == nil {
		_ = d.cmd.Process.Kill()
		_ = d.cmd.Wait()
	}
}

// sleep reports whether ctx lasted.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}
