package packaging

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/flowhall/flowhall/internal/config"
)

func TestTheSettingsFileHoldsWithAndWithoutItsComments(t *testing.T) {
	text, err := os.ReadFile("flowhall.yaml")
	if err != nil {
		t.Fatal(err)
	}
	opened := filepath.Join(t.TempDir(), "flowhall.yaml")
	if err := os.WriteFile(opened, regexp.MustCompile(`(?m)^#([^#])`).ReplaceAll(text, []byte("$1")), 0o600); err != nil {
		t.Fatal(err)
	}
	for path, interfaces := range map[string]int{"flowhall.yaml": 0, opened: 1} {
		settings, err := config.Load(path, nil)
		if err == nil {
			err = settings.Check()
		}
		if err != nil || len(settings.Interfaces) != interfaces {
			t.Errorf("%s gives the interfaces %v: %v", path, settings.Interfaces, err)
		}
	}
}
