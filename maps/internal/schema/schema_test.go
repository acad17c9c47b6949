package schema

import (
	"encoding/xml"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestTheManualListsEveryKeyAndNoOther(t *testing.T) {
	page, err := os.ReadFile("../../../docs/map-keys.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, class := range fixedClasses {
		_, section, _ := strings.Cut(string(page), "\n## `"+class.Name+"`\n")
		section, _, _ = strings.Cut(section, "\n## ")
		var listed, want []string
		for _, row := range regexp.MustCompile("(?m)^\\| `(\\w+)` \\| ([^|]*)\\|").FindAllStringSubmatch(section, -1) {
			listed = append(listed, row[1]+"="+strings.Trim(row[2], "` "))
		}
		for _, key := range class.Keys {
			want = append(want, key.Name+"="+key.Default)
		}
		if !slices.Equal(listed, want) {
			t.Errorf("%s is listed with %v, want %v", class.Name, listed, want)
		}
	}
}

// The guide has one table of the keys that kinds share, and one of each kind's own.
func TestTheGuideListsEveryKindOfObjectWithItsKeys(t *testing.T) {
	common := []string{"origin", "angle", "targetname", "title", "parent", "disabled", "target", "lock", "role"}
	page, err := os.ReadFile("../../../docs/objects.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, class := range Classes()[len(fixedClasses):] {
		if !strings.Contains(string(page), "\n| `"+class.Name+"` | ") {
			t.Errorf("%s is not listed", class.Name)
		}
		for _, key := range class.Keys {
			row := "\n| `" + key.Name + "` | "
			if !slices.Contains(common, key.Name) || class.Name == "obj_beamer" && key.Name == "target" {
				row = strings.Replace("\n| `"+class.Name+"` | `"+key.Name+"` | `"+key.Default+"` | "+key.Help+" |", " ``", "", 1)
			}
			if !strings.Contains(string(page), row) {
				t.Errorf("the guide lacks%s", row)
			}
		}
	}
}

func TestEditorsGetEveryKey(t *testing.T) {
	var ent struct {
		Classes []struct {
			Name string `xml:"name,attr"`
			Keys []struct {
				Key string `xml:"key,attr"`
			} `xml:",any"`
		} `xml:",any"`
	}
	if err := xml.Unmarshal([]byte(ENT()), &ent); err != nil || len(ent.Classes) != len(Classes()) {
		t.Fatal(ent, err)
	}
	fgd := strings.Split(FGD(), "\n@")[1:]
	for i, class := range Classes() {
		if ent.Classes[i].Name != class.Name || !strings.Contains(fgd[i], " = "+class.Name+" : ") || strings.Contains(fgd[i], `\`) {
			t.Errorf("%s is %s in the .ent, and in the .fgd %s", class.Name, ent.Classes[i].Name, fgd[i])
		}
		for j, key := range class.edited() {
			if ent.Classes[i].Keys[j].Key != key.Name || !regexp.MustCompile(`\t`+key.Name+`\(\w+\) : `).MatchString(fgd[i]) {
				t.Errorf("%s of %s is missing", key.Name, class.Name)
			}
		}
	}
}
