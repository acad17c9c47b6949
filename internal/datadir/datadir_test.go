package datadir

import (
	"path/filepath"
	"slices"
	"testing"
)

// Users' folders have these names, so they never change.
func TestTheLayoutStays(t *testing.T) {
	f := new(Folder)
	got := []string{f.Logs(), f.Imports(), f.Positions(), f.Templates(), f.Blocks(), f.SelfSigned()}
	if want := []string{"logs", "imports", "hosts", "templates.json", "blocks", "self-signed.pem"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	t.Setenv("XDG_DATA_HOME", "home")
	if path, err := DefaultPath("serve"); err != nil || path != filepath.Join("home", "flowhall", "serve") {
		t.Errorf("the default is %s (%v)", path, err)
	}
}
