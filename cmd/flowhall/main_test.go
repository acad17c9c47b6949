package main

import (
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestMain puts the test binary on the PATH as flowhall, so that scripts and
// exec.Command("flowhall", ...) run the real command.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"flowhall": main, "nats-node": runNode})
}
