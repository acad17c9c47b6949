package netcode

import (
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"sync"

	"github.com/quic-go/webtransport-go"
)

// A webTransportConn has two goroutines, one for the stream and one for
// datagrams. Each waits with one message until Receive takes it.
type webTransportConn struct {
	session  *webtransport.Session
	stream   *webtransport.Stream
	sending  sync.Mutex
	received chan []byte
	ctx      context.Context
	fail     context.CancelCauseFunc
}

func newWebTransportConn(session *webtransport.Session, stream *webtransport.Stream, limit uint32) *webTransportConn {
	c := &webTransportConn{session: session, stream: stream, received: make(chan []byte)}
	c.ctx, c.fail = context.WithCancelCause(context.Background())
	go c.pump(func() ([]byte, error) { return readFramed(stream, limit) })
	go c.pump(func() ([]byte, error) { return session.ReceiveDatagram(c.ctx) })
	return c
}

func (c *webTransportConn) pump(read func() ([]byte, error)) {
	for {
		message, err := read()
		if err != nil {
			c.fail(err)
			return
		}
		select {
		case c.received <- message:
		case <-c.ctx.Done():
			return
		}
	}
}

func readFramed(r io.Reader, limit uint32) ([]byte, error) {
	var length uint32
	if err := binary.Read(r, binary.LittleEndian, &length); err != nil {
		return nil, err
	}
	if length > limit {
		return nil, fmt.Errorf("a message of %d bytes is over the limit of %d", length, limit)
	}
	message := make([]byte, length)
	_, err := io.ReadFull(r, message)
	return message, err
}

func (c *webTransportConn) Send(message []byte) error {
	c.sending.Lock()
	defer c.sending.Unlock()
	_, err := c.stream.Write(append(binary.LittleEndian.AppendUint32(nil, uint32(len(message))), message...))
	return err
}

func (c *webTransportConn) SendDatagram(message []byte) error { return c.session.SendDatagram(message) }

func (c *webTransportConn) Receive() ([]byte, error) {
	select {
	case message := <-c.received:
		return message, nil
	case <-c.ctx.Done():
		return nil, context.Cause(c.ctx)
	}
}

func (c *webTransportConn) Close() error {
	c.fail(net.ErrClosed)
	return c.session.CloseWithError(0, "")
}
