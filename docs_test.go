package flowhall_test

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	fencedCode  = regexp.MustCompile("(?s)```.*?```")
	link        = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.+)$`)
	punctuation = regexp.MustCompile(`[^\pL\pN _-]`)
	namedPage   = regexp.MustCompile(`docs/[a-z-]+\.md(?:#[a-z0-9-]+)?`)
)

func read(t *testing.T, file string) string {
	t.Helper()
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func glob(t *testing.T, pattern string) []string {
	t.Helper()
	files, _ := fs.Glob(os.DirFS("."), pattern)
	if len(files) == 0 {
		t.Fatalf("nothing matches %s", pattern)
	}
	return files
}

func prose(t *testing.T, page string) string {
	return fencedCode.ReplaceAllString(read(t, page), "")
}

// anchors returns those that GitHub makes of a page's headings.
func anchors(t *testing.T, page string) (all []string) {
	for _, match := range heading.FindAllStringSubmatch(prose(t, page), -1) {
		all = append(all, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-"))
	}
	return all
}

// follow fails unless target, a path from the root with perhaps an anchor, exists.
func follow(t *testing.T, from, target string) {
	t.Helper()
	file, anchor, _ := strings.Cut(target, "#")
	if _, err := os.Stat(file); err != nil {
		t.Errorf("%s leads to %s, which does not exist", from, file)
	} else if anchor != "" && !slices.Contains(anchors(t, file), anchor) {
		t.Errorf("%s leads to #%s in %s, which has only %v", from, anchor, file, anchors(t, file))
	}
}

func TestEveryLinkInTheManualLeadsSomewhere(t *testing.T) {
	for _, page := range append(glob(t, "docs/*.md"), "README.md") {
		for _, match := range link.FindAllStringSubmatch(prose(t, page), -1) {
			switch target := match[1]; {
			case strings.HasPrefix(target, "#"):
				follow(t, page, page+target)
			case !strings.Contains(target, "://"):
				follow(t, page, path.Join(path.Dir(page), target))
			}
		}
	}
}

func TestEveryPageIsInTheTableOfTheREADME(t *testing.T) {
	_, table, _ := strings.Cut(read(t, "README.md"), "## Manual")
	for _, page := range glob(t, "docs/*.md") {
		if !strings.Contains(table, "]("+page+")") {
			t.Errorf("%s is missing", page)
		}
	}
}

func TestEveryPageThatTheCodeNamesExists(t *testing.T) {
	sources := []string{".go", ".ts", ".tsx", ".html", ".yaml", ".service", ".sh"}
	named := 0
	err := filepath.WalkDir(".", func(file string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && slices.Contains([]string{".git", ".tools", "dist", "node_modules"}, entry.Name()):
			return fs.SkipDir
		case slices.Contains(sources, filepath.Ext(file)):
			for _, page := range namedPage.FindAllString(read(t, file), -1) {
				follow(t, file, page)
				named++
			}
		}
		return nil
	})
	if err != nil || named == 0 {
		t.Errorf("%d pages are named: %v", named, err)
	}
}
