package flowhall_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/flowhall/flowhall/"

// mayImport lists, for each folder, the other folders that it may import. A
// package belongs to the longest folder that holds it.
var mayImport = map[string][]string{
	"ingest/flow":    {},
	"ingest":         {"ingest/flow"},
	"hosts":          {"ingest/flow"},
	"hierarchy":      {"ingest/flow", "hosts"},
	"maps":           {},
	"rooms":          {"maps", "hosts", "hierarchy"},
	"gamestate/view": {},
	"gamestate":      {"ingest/flow", "hosts", "hierarchy", "maps", "rooms", "gamestate/view"},
	"netcode":        {"gamestate/view"},
	"aar":            {},
	"web":            {},
}

// anyMayImport is a leaf that the tables of several folders share.
const anyMayImport = module + "internal/hashing"

var mayImportAny = []string{"internal", "cmd", "bench", "packaging"}

func folderOf(pkg string) string {
	path := strings.Split(strings.TrimPrefix(pkg, module), "/")
	if two := strings.Join(path[:min(len(path), 2)], "/"); mayImport[two] != nil {
		return two
	}
	return path[0]
}

func TestImportsFollowThePathOfTheData(t *testing.T) {
	listing, err := exec.Command("go", "list", "-f", `{{if .GoFiles}}{{.ImportPath}} {{join .Imports " "}}{{end}}`, "./...").Output()
	if err != nil || len(listing) == 0 {
		t.Fatalf("go list: %v", err)
	}
	for line := range strings.Lines(string(listing)) {
		packages := strings.Fields(line)
		folder := folderOf(packages[0])
		if slices.Contains(mayImportAny, folder) {
			continue
		} else if mayImport[folder] == nil {
			t.Errorf("%s has no rule", folder)
		}
		for _, imported := range packages[1:] {
			if target := folderOf(imported); strings.HasPrefix(imported, module) && imported != anyMayImport && target != folder && !slices.Contains(mayImport[folder], target) {
				t.Errorf("%s may not import %s", packages[0], imported)
			}
		}
	}
}

func TestTheBinaryHoldsOnlyTheBrokersClient(t *testing.T) {
	listing, err := exec.Command("go", "list", "-deps", "./cmd/flowhall").Output()
	if packages := string(listing); err != nil || !strings.Contains(packages, "nats-io/nats.go") || strings.Contains(packages, "nats-server") {
		t.Errorf("it depends on (%v):\n%s", err, packages)
	}
}
