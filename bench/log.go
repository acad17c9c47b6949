package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/flowhall/flowhall/gamestate"
	"github.com/flowhall/flowhall/ingest"
	"github.com/flowhall/flowhall/ingest/flow"
	"github.com/flowhall/flowhall/internal/query"
	"github.com/flowhall/flowhall/internal/replay"
	"github.com/flowhall/flowhall/maps"
)

// measureLogs imports the campus once, and ten times over, and seeks in both.
func measureLogs(ctx context.Context, out io.Writer) error {
	dir, err := os.MkdirTemp("", "flowhall-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	capture := filepath.Join(dir, "campus.pcap")
	want, err := generate(ctx, "campus", capture, 1)
	if err != nil {
		return err
	}
	peerSize, err := nfpcapdSize(ctx, capture, filepath.Join(dir, "nfpcapd"))
	if err != nil {
		return err
	}

	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	defer table.Flush()
	fmt.Fprintf(table, "LOG\tMB\tOF NFPCAPD'S %.1f MB\tSEEK ms: MEDIAN\t99TH PERCENTILE\n", float64(peerSize)/1e6)
	for _, times := range []int{1, 10} {
		fmt.Fprintf(os.Stderr, "Measuring the campus %d times over\n", times)
		archive, err := importRepeated(ctx, capture, times, want)
		if err != nil {
			return err
		}
		waits, err := timeSeeks(ctx, archive)
		if err != nil {
			return err
		}
		size := float64(archive.Catalogue().Segments[0].Size)
		fmt.Fprintf(table, "campus × %d\t%.1f\t%.2f\t%d\t%d\n", times, size/1e6, size/float64(times)/float64(peerSize),
			waits[len(waits)/2].Milliseconds(), waits[len(waits)*99/100].Milliseconds())
	}
	return nil
}

func nfpcapdSize(ctx context.Context, capture, dir string) (size int64, err error) {
	if err := os.Mkdir(dir, 0o700); err != nil {
		return 0, err
	}
	if _, _, err := execute(ctx, "nfpcapd", "-r", capture, "-w", dir, "-y"); err != nil {
		return 0, fmt.Errorf("%w\nOn Debian, nfpcapd comes with: apt install nfdump", err)
	}
	files, err := os.ReadDir(dir)
	for _, file := range files {
		if info, err := file.Info(); err == nil {
			size += info.Size()
		}
	}
	return size, err
}

// A repeated source plays a capture again and again, each time later.
type repeated struct {
	path    string
	left    int
	shift   int64
	capture *ingest.Capture
}

func (r *repeated) Next() (batch *flow.Batch, err error) {
	for ; r.left > 0; r.left, r.shift, r.capture = r.left-1, r.shift+int64(*seconds), nil {
		if r.capture == nil {
			if r.capture, err = ingest.OpenCapture(r.path, ingest.Options{Names: true}); err != nil {
				return nil, err
			}
		}
		if batch, err = r.capture.Next(); err == nil {
			batch.Tick, batch.Time = batch.Tick+r.shift, batch.Time+r.shift
		}
		if !errors.Is(err, io.EOF) {
			return batch, err
		}
		r.capture.Close()
	}
	return nil, io.EOF
}

func importRepeated(ctx context.Context, capture string, times int, want totals) (*replay.Archive, error) {
	plan, err := maps.Load(maps.Default)
	if err != nil {
		return nil, err
	}
	importer := replay.Importer{Map: gamestate.Map{Name: plan.Name, Text: []byte(plan.Text)}}
	output := replay.Output{Name: capture, Force: true}
	if err := importer.Import(ctx, &repeated{path: capture, left: times}, output); err != nil {
		return nil, err
	}
	archive, err := replay.OpenArchive(output.Path())
	if err != nil {
		return nil, err
	}
	scan, err := archive.Scan(ctx, time.Time{}, time.Time{}, func(string) {}) // a loss shows in the totals
	if err != nil {
		return nil, err
	}
	defer scan.Close()
	report, err := query.Run(ctx, scan, nil, query.Options{By: query.ByHost, Top: 1})
	if err == nil && report.Bytes != uint64(times)*uint64(want.Bytes) {
		err = fmt.Errorf("the log has %d bytes, want %d times %d", report.Bytes, times, want.Bytes)
	}
	return archive, err
}

// timeSeeks returns how long seeks to random seconds take, in rising order. Each
// opens the log anew, as a person who leaves the live view does.
func timeSeeks(ctx context.Context, archive *replay.Archive) (waits []time.Duration, err error) {
	rng := rand.New(rand.NewPCG(1, 0))
	first, last, _ := archive.Catalogue().Span()
	for range *seeks {
		player, start := replay.NewPlayer(archive), time.Now()
		err := player.SeekTo(first + rng.Int64N(last-first+1))
		waits = append(waits, time.Since(start))
		if player.Close(); err != nil || ctx.Err() != nil {
			return nil, errors.Join(err, ctx.Err())
		}
	}
	slices.Sort(waits)
	return waits, nil
}
