// Package server is Flowhall's HTTP side: the page, the API, and the doors of
// both transports, behind one guard.
package server

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"

	"golang.org/x/net/netutil"
	"golang.org/x/sync/errgroup"

	"github.com/flowhall/flowhall/gamestate/view"
	"github.com/flowhall/flowhall/netcode"
)

const (
	webSocketPath    = "/api/v1/websocket"
	webTransportPath = "/api/v1/webtransport"

	maxTCPConnections = 2048 // further ones wait to be accepted
	maxHeaderBytes    = 32 << 10
	headerTimeout     = 10 * time.Second
	idleTimeout       = time.Minute
	// maxQueries run at once; further ones wait for their turn.
	maxQueries = 2
)

// Access says who may use a Server, and how.
type Access struct {
	Token string
}

// A Server answers on one port, over TCP and QUIC.
type Server struct {
	Config
	sockets *Sockets
	guard   *guard
	quic    *netcode.WebTransportServer
	queries chan struct{}
}

// New returns a Server that will answer on the sockets once it is Run.
func New(sockets *Sockets, config Config) *Server {
	names := []string{strings.ToLower(sockets.host)}
	if name, err := os.Hostname(); err == nil && !sockets.Loopback() {
		names = append(names, strings.ToLower(name))
	}
	s := &Server{
		Config: config, sockets: sockets, queries: make(chan struct{}, maxQueries),
		guard: newGuard(config.Token, strconv.Itoa(sockets.address().Port), names),
	}
	quicRoutes := http.NewServeMux()
	quicRoutes.Handle(webTransportPath, require(view.Viewer, s.guard.byTicket, s.webTransport))
	s.quic = netcode.NewWebTransportServer(s.guard.sameSite(quicRoutes))
	return s
}

// URL returns the address to open, with the token in it.
func (s *Server) URL() string { return s.sockets.URL() + "?token=" + url.QueryEscape(s.Token) }

// Run serves until ctx ends or a socket fails, and closes the sockets.
func (s *Server) Run(ctx context.Context) error {
	defer s.sockets.Close()
	group, ctx := errgroup.WithContext(ctx)
	web := &http.Server{
		Handler: s.routes(), BaseContext: func(net.Listener) context.Context { return ctx },
		ReadHeaderTimeout: headerTimeout, IdleTimeout: idleTimeout, MaxHeaderBytes: maxHeaderBytes,
	}
	group.Go(func() error { return s.quic.Serve(ctx, s.sockets.udp) })
	group.Go(func() error {
		defer context.AfterFunc(ctx, func() { web.Close() })()
		if err := web.Serve(netutil.LimitListener(s.sockets.tcp, maxTCPConnections)); !errors.Is(err, http.ErrServerClosed) {
			return err
		}
		return nil
	})
	return group.Wait()
}

func (s *Server) routes() http.Handler {
	guarded := http.NewServeMux()
	for _, route := range s.routeTable() {
		guarded.Handle(route.pattern, require(route.role, s.guard.byToken, route.handle))
	}
	all := http.NewServeMux()
	all.Handle("/", s.guard.sameSite(guarded))
	all.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("ok\n")) })
	return all
}

func (s *Server) page(w http.ResponseWriter, r *http.Request) {
	if strings.HasPrefix(r.URL.Path, "/api/") {
		refuse(w, r, http.StatusNotFound, "The API has no such route, or not for this method.")
		return
	}
	s.guard.rememberToken(w, r)
	s.Page.ServeHTTP(w, r)
}

func (s *Server) floor(w http.ResponseWriter, r *http.Request) {
	if floor := s.House.Floor(r.PathValue("name")); floor != nil {
		answer(w, http.StatusOK, floor)
	} else {
		refuse(w, r, http.StatusNotFound, "The map has no such floor.")
	}
}
