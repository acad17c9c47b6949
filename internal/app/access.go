package app

import (
	"cmp"
	"context"
	"crypto/rand"
	"sync"

	"github.com/flowhall/flowhall/internal/server"
)

// openAccess reads the accounts and certificates, before anything has started.
func (a *app) openAccess() error { return nil }

// startAccess fills in who may use the server, and how.
func (a *app) startAccess(_ context.Context, _ *sync.WaitGroup, config *server.Config) {
	config.Token = cmp.Or(a.Token, rand.Text())
	if !a.sockets.Loopback() {
		a.warn("other machines can connect, and the token and the page travel unencrypted; prefer a tunnel such as ssh -L")
	}
}

// access is the app's accounts and certificates.
type access struct{}
