package main

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"time"

	"github.com/google/gopacket"
	"github.com/google/gopacket/layers"
	"github.com/google/gopacket/pcapgo"
)

const (
	paceInterval = 20 * time.Millisecond

	// The first minute of the traffic is sent in a few seconds, so that the server
	// soon holds as many flows as it will.
	headStart, headStartTakes = time.Minute, 3 * time.Second
)

// A track plays a workload again and again.
type track struct {
	workload
	file   *os.File
	reader *pcapgo.Reader
	round  int

	// The next frame, and its time since the first round began.
	frame []byte
	info  gopacket.CaptureInfo
	due   time.Duration
}

func (t *track) advance() (err error) {
	if t.reader == nil {
		if _, err := t.file.Seek(0, io.SeekStart); err != nil {
			return err
		}
		if t.reader, err = pcapgo.NewReader(t.file); err != nil {
			return err
		}
	}
	if t.frame, t.info, err = t.reader.ZeroCopyReadPacketData(); errors.Is(err, io.EOF) {
		t.reader, t.round = nil, t.round+1
		return t.advance()
	}
	t.due = t.info.Timestamp.Sub(epoch) + time.Duration(t.round*t.seconds)*time.Second
	return err
}

// pace writes workloads as one capture that is being made now, until ctx ends.
func pace(ctx context.Context, to io.Writer, workloads []workload) (sent volume, err error) {
	tracks := make([]track, len(workloads))
	for i, w := range workloads {
		file, err := os.Open(w.path)
		if err != nil {
			return sent, err
		}
		defer file.Close()
		tracks[i] = track{workload: w, file: file}
		if err := tracks[i].advance(); err != nil {
			return sent, err
		}
	}
	buffered := bufio.NewWriterSize(to, 64<<10)
	out := pcapgo.NewWriter(buffered)
	err = out.WriteFileHeader(snapLength, layers.LinkTypeEthernet)
	for start := time.Now(); err == nil && sleep(ctx, paceInterval); err = errors.Join(err, buffered.Flush()) {
		now := time.Now()
		reached := now.Sub(start) + min(now.Sub(start)*(headStart/headStartTakes), headStart)
		for i := range tracks {
			for t := &tracks[i]; err == nil && t.due <= reached; err = errors.Join(err, t.advance()) {
				t.info.Timestamp = now
				err = out.WritePacket(t.info, t.frame)
				sent.Packets, sent.Bytes = sent.Packets+1, sent.Bytes+t.info.Length
			}
		}
	}
	return sent, err
}

// A fedServer follows a pipe of paced traffic.
type fedServer struct {
	*server
	stopTraffic context.CancelFunc
	stopped     chan struct{} // closed once the rest is set
	sent        volume
	err         error
}

// serveLive returns when the head start is over.
func (l *lab) serveLive(ctx context.Context, recipes []recipe, options ...string) (f *fedServer, err error) {
	workloads := make([]workload, len(recipes))
	for i, r := range recipes {
		if workloads[i], err = l.workload(r); err != nil {
			return nil, err
		}
	}
	from, to, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer from.Close()
	traffic, stopTraffic := context.WithCancel(ctx)
	f = &fedServer{stopTraffic: stopTraffic, stopped: make(chan struct{})}
	go func() {
		defer close(f.stopped)
		defer to.Close()
		f.sent, f.err = pace(traffic, to, workloads)
	}()
	if f.server, err = l.serve(ctx, from, append([]string{"open", "-"}, options...)...); err != nil {
		stopTraffic()
		return nil, err
	}
	sleep(ctx, headStartTakes+settle)
	return f, nil
}

// finish stops the traffic and the server, and checks that the log has it all.
func (f *fedServer) finish(ctx context.Context) (usage, error) {
	f.stopTraffic()
	<-f.stopped
	sleep(ctx, settle)
	used, err := f.stop()
	if err = errors.Join(f.err, err); err != nil {
		return used, err
	}
	return used, checkLog(ctx, f.data, f.sent)
}

func (f *fedServer) kill() {
	f.stopTraffic()
	f.server.kill()
}
