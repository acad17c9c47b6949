package main

import (
	"regexp"
	"testing"

	"github.com/flowhall/flowhall/gamestate/view"
	"github.com/flowhall/flowhall/netcode"
)

func TestACallIsLoggedAfterTheSeekThatLedToIt(t *testing.T) {
	t.Parallel()
	data := t.TempDir()
	p := start(t, "serve", "--data", data)
	caller, _ := p.join(netcode.WebSocket), p.join(netcode.WebSocket)
	state := p.await(caller, "something is recorded", func(s *netcode.State) bool { return !s.Clock.Start.IsZero() })
	must(t, caller.Do(p.ctx, view.Command{Action: view.Seek, Time: state.Clock.Start}), caller.Do(p.ctx, view.Command{Action: view.Gather}))
	p.stop()
	if dump := output(t, "log", "dump", data); !regexp.MustCompile(`(?s)admin went to .*admin called everyone`).Match(dump) {
		t.Errorf("the log has %s", dump)
	}
}
