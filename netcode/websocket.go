package netcode

import (
	"context"
	"net/http"

	"github.com/coder/websocket"

	"github.com/flowhall/flowhall/netcode/internal/wire"
)

// AcceptWebSocket turns a request into a Conn. On an error it has answered. The
// caller must have checked the Origin, which behind a proxy may differ from the Host.
func AcceptWebSocket(w http.ResponseWriter, r *http.Request) (Conn, error) {
	socket, err := websocket.Accept(w, r, &websocket.AcceptOptions{InsecureSkipVerify: true})
	if err != nil {
		return nil, err
	}
	socket.SetReadLimit(wire.MaxFromClient)
	return webSocketConn{socket}, nil
}

func dialWebSocket(ctx context.Context, client *http.Client, url string, header http.Header) (Conn, error) {
	//nolint:bodyclose // the library owns the response's body
	socket, _, err := websocket.Dial(ctx, url, &websocket.DialOptions{HTTPClient: client, HTTPHeader: header})
	if err != nil {
		return nil, err
	}
	socket.SetReadLimit(wire.MaxFromServer)
	return webSocketConn{socket}, nil
}

type webSocketConn struct{ socket *websocket.Conn }

func (c webSocketConn) Send(message []byte) error {
	return c.socket.Write(context.Background(), websocket.MessageBinary, message)
}

func (c webSocketConn) SendDatagram(message []byte) error { return c.Send(message) }

func (c webSocketConn) Receive() ([]byte, error) {
	_, message, err := c.socket.Read(context.Background())
	return message, err
}

func (c webSocketConn) Close() error { return c.socket.CloseNow() }
