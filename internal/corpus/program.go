package corpus

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Program returns the path of a program that a test needs. Without it the test
// is skipped or fails as with Path.
func Program(t testing.TB, name string) string {
	t.Helper()
	for _, candidate := range []string{name, filepath.Join("/usr/sbin", name)} {
		if path, err := exec.LookPath(candidate); err == nil {
			return path
		}
	}
	if os.Getenv("FLOWHALL_REQUIRE_CORPUS") != "" {
		t.Fatalf("FLOWHALL_REQUIRE_CORPUS is set, but %s is not installed", name)
	}
	t.Skipf("this test needs %s; on Debian, run: apt install %s", name, name)
	return ""
}
