package safetext

import (
	"path/filepath"
	"slices"
	"strings"
)

// Folders are those of a server, which its clients need not know.
type Folders []string

// Hide returns a text whose paths begin within the Folders.
func (f Folders) Hide(text string) string {
	const separator = string(filepath.Separator)
	if !strings.Contains(text, separator) {
		return text
	}
	// The longest first, since one may lie in another.
	for _, folder := range slices.SortedFunc(slices.Values(f), func(a, b string) int { return len(b) - len(a) }) {
		if folder = filepath.Clean(folder); filepath.Dir(folder) != folder {
			text = strings.ReplaceAll(text, folder+separator, "")
		}
	}
	return text
}
