package ingest

import (
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"sync"
	"time"
)

// pipeChunk is the most that is read from a pipe at once.
const pipeChunk = 64 << 10

var errPipeQuiet = errors.New("nothing came in time")

// A pipeReader opens and reads a pipe on a goroutine of its own, because a
// blocked open or read cannot be interrupted on every system. If the reader
// gives up first, that goroutine ends when the pipe next delivers or closes.
type pipeReader struct {
	ctx    context.Context
	chunks chan []byte // closed after end is set
	end    error
	closed chan struct{}
	close  func()

	// await gives Read its next chunk. A Feed replaces it, to work while it waits.
	await  func() ([]byte, error)
	unread []byte

	// start has the stream from its first byte, for as long as keeping is set.
	start   []byte
	keeping bool
}

func newPipeReader(ctx context.Context, open func() (io.ReadCloser, error)) *pipeReader {
	p := &pipeReader{ctx: ctx, chunks: make(chan []byte), closed: make(chan struct{}), keeping: true}
	p.close = sync.OnceFunc(func() { close(p.closed) })
	p.await = func() ([]byte, error) { return p.receive(ctx, nil) }
	go func() {
		defer close(p.chunks)
		p.end = p.pump(open)
	}()
	return p
}

func (p *pipeReader) pump(open func() (io.ReadCloser, error)) error {
	source, err := open()
	if err != nil {
		return err
	}
	defer source.Close()
	// One buffer is filled while the other is read.
	filling, other := make([]byte, pipeChunk), make([]byte, pipeChunk)
	for err == nil {
		var n int
		if n, err = source.Read(filling); n == 0 {
			continue
		}
		select {
		case p.chunks <- filling[:n]:
			filling, other = other, filling
		case <-p.closed:
			return os.ErrClosed
		case <-p.ctx.Done():
			return context.Cause(p.ctx)
		}
	}
	return err
}

// receive returns a chunk that is valid until the next call, or errPipeQuiet
// once the alarm rings.
func (p *pipeReader) receive(ctx context.Context, alarm <-chan time.Time) ([]byte, error) {
	select {
	case chunk, open := <-p.chunks:
		if !open {
			return nil, p.end
		}
		if len(p.start) >= maxLookAhead {
			p.forgetStart()
		}
		if p.keeping {
			p.start = append(p.start, chunk...)
		}
		return chunk, nil
	case <-alarm:
		return nil, errPipeQuiet
	case <-p.closed:
		return nil, os.ErrClosed
	case <-p.ctx.Done():
		return nil, context.Cause(p.ctx)
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

func (p *pipeReader) forgetStart() { p.start, p.keeping = nil, false }

func (p *pipeReader) Read(b []byte) (n int, err error) {
	if len(p.unread) == 0 {
		if p.unread, err = p.await(); err != nil {
			return 0, err
		}
	}
	n = copy(b, p.unread)
	p.unread = p.unread[n:]
	return n, nil
}

func (p *pipeReader) Close() error {
	p.close()
	return nil
}

// maxLookAhead bounds how much of a stream is held to tell whether it is live.
const maxLookAhead = 16 << 20

var errLookedFarEnough = errors.New("the look-ahead is used up")

// A lookAhead reads a pipe from its first byte, and leaves all for Read.
type lookAhead struct {
	ctx    context.Context
	pipe   *pipeReader
	alarm  <-chan time.Time
	offset int
}

func (p *pipeReader) lookAhead(ctx context.Context, alarm <-chan time.Time) *lookAhead {
	p.unread = slices.Clone(p.unread) // since its buffer is filled again
	return &lookAhead{ctx: ctx, pipe: p, alarm: alarm}
}

func (l *lookAhead) Read(b []byte) (int, error) {
	p := l.pipe
	if l.offset == len(p.start) {
		if l.offset >= maxLookAhead {
			return 0, errLookedFarEnough
		}
		chunk, err := p.receive(l.ctx, l.alarm)
		if err != nil {
			return 0, err
		}
		p.unread = append(p.unread, chunk...)
	}
	n := copy(b, p.start[l.offset:])
	l.offset += n
	return n, nil
}
