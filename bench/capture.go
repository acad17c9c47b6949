package main

import (
	"context"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// A replaying is one run of tcpreplay into a server.
type replaying struct {
	usage
	rate    float64 // packets a second
	dropped int
}

// measureCapture plays the workloads into one end of a veth pair, and captures at the other.
func measureCapture(ctx context.Context, l *lab) error {
	tcpreplay, err := find("tcpreplay", "tcpreplay")
	if err != nil {
		return err
	}
	ip, err := find("ip", "iproute2")
	if err != nil {
		return err
	}
	return inNewNetwork(func() error {
		for _, step := range []string{"set lo up", "add sender type veth peer name mirror", "set sender up", "set mirror up"} {
			if _, _, err := execute(ctx, append([]string{ip, "link"}, strings.Fields(step)...)...); err != nil {
				return lack("no veth pair can be made: " + err.Error())
			}
		}
		for _, r := range []recipe{campus(), flood()} {
			w, err := l.workload(r)
			if err != nil {
				return err
			}
			all, dropped := make([]replaying, *runs), 0
			for i := range all {
				if all[i], err = l.replayInto(ctx, tcpreplay, w); err != nil {
					return err
				}
				dropped += all[i].dropped
			}
			l.add(r.kind+", dropped", target{"none", dropped == 0}, "%d of %d, at %.2f M packets a second",
				dropped, *runs*w.Packets, median(all, func(r replaying) float64 { return r.rate })/1e6)
			l.add(r.kind+", the server", target{}, "%.2f CPU s; peak %.0f MiB",
				median(all, func(r replaying) float64 { return r.cpu }), median(all, func(r replaying) float64 { return r.peakMiB }))
		}
		return nil
	})
}

var replayRate = regexp.MustCompile(`([0-9.]+) pps`)

func (l *lab) replayInto(ctx context.Context, tcpreplay string, w workload) (r replaying, err error) {
	s, err := l.serve(ctx, nil, "serve", "--interface", "mirror")
	if err != nil {
		return r, err
	}
	defer s.kill()
	// It sends what the file holds of each frame, which gives the most packets a second.
	stdout, _, err := execute(ctx, tcpreplay, "--intf1", "sender", "--topspeed", "--preload-pcap", "--no-flow-stats", w.path)
	if err != nil {
		return r, err
	}
	if match := replayRate.FindSubmatch(stdout); match != nil {
		r.rate, _ = strconv.ParseFloat(string(match[1]), 64)
	}
	sleep(ctx, settle)
	if r.usage, err = s.stop(); err != nil {
		return r, err
	}
	got, err := sumLog(ctx, s.data)
	if r.dropped = got.drops; err == nil && (got.Packets+got.drops != w.Packets || got.drops == 0 && got.Bytes != w.Stored) {
		err = fmt.Errorf("the log has %+v, want %d packets and %d bytes\n%s%s", got, w.Packets, w.Stored, stdout, &s.stderr)
	}
	return r, err
}
