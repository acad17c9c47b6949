package capfile

import (
	"errors"
	"io"
)

// readSize is how much is asked of the source at once. More would push the
// tables out of the processor's cache.
const readSize = 64 << 10

// A window buffers a stream so that a record can be read where it lies. It
// grows to the largest record asked for, which callers bound.
type window struct {
	source     io.Reader
	compressed bool
	buffer     []byte
	unread     []byte // part of buffer
	offset     int64  // of unread in the stream
	err        error  // the source's, held until unread runs out
}

// peek returns the next n bytes, which stay valid until the next peek. It
// returns io.EOF if the stream has ended cleanly, and a *CutError if it ends
// within them.
func (w *window) peek(n int) ([]byte, error) {
	if len(w.unread) < n {
		return w.fill(n)
	}
	return w.unread[:n], nil
}

// skip passes over n bytes that were peeked at.
func (w *window) skip(n int) {
	w.unread = w.unread[n:]
	w.offset += int64(n)
}

func (w *window) fill(n int) ([]byte, error) {
	if len(w.buffer) < n {
		w.buffer = make([]byte, max(n, readSize))
	}
	have := copy(w.buffer, w.unread)
	for have < n && w.err == nil {
		var read int
		read, w.err = w.source.Read(w.buffer[have:])
		have += read
	}
	w.unread = w.buffer[:have]
	switch {
	case have >= n:
		return w.unread[:n], nil
	case errors.Is(w.err, io.ErrUnexpectedEOF), errors.Is(w.err, io.EOF) && have > 0:
		return nil, &CutError{Offset: w.offset, Compressed: w.compressed}
	default:
		return nil, w.err
	}
}
