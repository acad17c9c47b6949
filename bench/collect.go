package main

import (
	"context"
	"fmt"
	"net"
	"os/exec"
	"time"
)

// settle is the time that a program gets to start, and to take what is queued.
const settle = time.Second

// A collection is one run of a collector.
type collection struct {
	usage
	received, lost int
	megabytes      float64
	folder         string
}

// millionsPerCPUSecond counts only the records that arrived.
func (c collection) millionsPerCPUSecond() float64 { return float64(c.received) / c.cpu / 1e6 }

// A collector is one side of the comparison. It writes into a folder.
type collector struct {
	start func(ctx context.Context, l *lab, address string) (d *daemon, folder string, err error)
	sum   func(ctx context.Context, folder string) (recorded, error)
}

// compareCollectors sends the same IPFIX to flowhall serve and to nfcapd, in turns.
func compareCollectors(ctx context.Context, l *lab) error {
	if _, err := find("nfcapd", "nfdump"); err != nil {
		return err
	}
	var all [2][]collection
	var lost [2]int
	var summaries usage
	for run := range *runs {
		for i, c := range []collector{{startCollecting, sumLog}, {startNfcapd, sumPeerFiles}} {
			result, err := c.measure(ctx, l)
			if err != nil {
				return err
			}
			all[i], lost[i] = append(all[i], result), lost[i]+result.lost
			// A server makes its summaries some seconds later, so a short run leaves most undone.
			if i == 0 && run == 0 {
				if _, summaries, err = execute(ctx, l.flowhall, "report", result.folder, "--top", "1"); err != nil {
					return err
				}
			}
		}
	}
	medians := func(value func(collection) float64) (ours, theirs float64) {
		return median(all[0], value), median(all[1], value)
	}
	ours, theirs := medians(collection.millionsPerCPUSecond)
	l.add("records a CPU second", atLeast(ours, 1, " M"), "%.2f M, %.2f of nfcapd's %.2f", ours, ours/theirs, theirs)
	l.add("with the summaries made too", target{}, "%.2f M", float64(all[0][0].received)/(all[0][0].cpu+summaries.cpu)/1e6)
	l.add(fmt.Sprintf("lost at %d a second", *rate), target{"none", lost[0] == 0}, "%d in all runs; nfcapd %d", lost[0], lost[1])
	ours, theirs = medians(func(c collection) float64 { return c.peakMiB })
	l.add("peak memory", target{}, "%.0f MiB; nfcapd %.0f", ours, theirs)
	ours, theirs = medians(func(c collection) float64 { return c.megabytes * 1e6 / float64(c.received) })
	l.add("bytes on disk a record", target{}, "%.1f; nfcapd %.1f", ours, theirs)
	return nil
}

func startCollecting(ctx context.Context, l *lab, address string) (*daemon, string, error) {
	s, err := l.serve(ctx, nil, "serve", "--collect", address)
	if err != nil {
		return nil, "", err
	}
	return &s.daemon, s.data, nil
}

func startNfcapd(ctx context.Context, l *lab, address string) (*daemon, string, error) {
	folder, err := l.emptyFolder("nfcapd")
	if err != nil {
		return nil, "", err
	}
	host, port, _ := net.SplitHostPort(address)
	d := new(daemon)
	err = d.start(exec.CommandContext(ctx, "nfcapd", "-b", host, "-p", port, "-w", folder, "-B", "4194304", "-y"))
	sleep(ctx, settle)
	return d, folder, err
}

func (c collector) measure(ctx context.Context, l *lab) (collection, error) {
	address, err := freeUDPAddress()
	if err != nil {
		return collection{}, err
	}
	d, folder, err := c.start(ctx, l, address)
	if err != nil {
		return collection{}, err
	}
	defer d.kill()
	sent, err := sendIPFIX(ctx, address, *records, *rate)
	if err != nil {
		return collection{}, err
	}
	sleep(ctx, settle)
	used, err := d.stop()
	if err != nil {
		return collection{}, err
	}
	got, err := c.sum(ctx, folder)
	if err == nil && got.exported >= sent.exported && got != sent {
		err = fmt.Errorf("%s wrote %+v, want %+v", d.cmd, got, sent)
	}
	return collection{used, got.exported, sent.exported - got.exported, megabytes(folder), folder}, err
}

func freeUDPAddress() (string, error) {
	conn, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return conn.LocalAddr().String(), conn.Close()
}
