package replay

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
)

// Repair writes what can be read of a log as a whole one. With an Output whose
// Name is empty it takes the original's place, and the original is kept beside
// it, under the path that is returned.
func Repair(ctx context.Context, path string, output Output, warn func(string)) (kept string, err error) {
	a, err := OpenArchive(path)
	if err != nil {
		return "", err
	}
	var makeWay func() error
	if output.Name == "" {
		output, kept = Output{Name: path, Force: true}, path+".damaged"
		if output.Path() != path {
			return "", fmt.Errorf("%s does not end in .dlm; name the repaired log with -o", path)
		} else if _, err := os.Lstat(kept); !errors.Is(err, fs.ErrNotExist) {
			return "", fmt.Errorf("%s exists; move it away, or name the repaired log with -o", kept)
		}
		makeWay = func() error { return os.Rename(path, kept) }
	}
	return kept, a.copy(ctx, 0, math.MaxInt64, output, warn, makeWay, nil)
}
