package corpus

import (
	"os"
	"strconv"
	"strings"
	"testing"
)

// A row holds a table's fields by the names in its header.
type row map[string]string

func readTable(t testing.TB, path string) (rows []row) {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	lines := strings.Split(strings.TrimSpace(string(text)), "\n")
	header := strings.Split(lines[0], "\t")
	for _, line := range lines[1:] {
		r := row{}
		for i, field := range strings.SplitN(line, "\t", len(header)) {
			r[header[i]] = field
		}
		rows = append(rows, r)
	}
	if len(rows) == 0 {
		t.Fatalf("%s has no rows", path)
	}
	return rows
}

func (r row) number(t testing.TB, column string) uint64 {
	t.Helper()
	n, err := strconv.ParseUint(r[column], 10, 64)
	if err != nil {
		t.Fatalf("%s of %s: %v", column, r["file"], err)
	}
	return n
}
