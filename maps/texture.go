package maps

import (
	"path"
	"strings"
)

// A material is what a texture's name says of a surface.
type material struct {
	seen, solid bool
	// fills says that one such face makes its whole brush passable, as with water.
	fills bool
}

var (
	ordinary = material{seen: true, solid: true}
	barrier  = material{solid: true}
	unused   = material{}
	marker   = material{fills: true}
	liquid   = material{seen: true, fills: true}
)

// tools are the textures of Quake, Half-Life, Quake III and Doom 3 that are
// never drawn, by their names without folder or separators.
var tools = func() map[string]material {
	tools := map[string]material{}
	for kind, names := range map[material]string{
		barrier: "caulk caulkshadow clip playerclip metalclip weapclip weaponclip fullclip slick cushion invisible null bevel",
		unused:  "nodraw nodrawnonsolid skip",
		marker: "trigger aaatrigger hint hintlocal hintskip areaportal antiportal clusterportal visportal donotenter nodrop origin " +
			"lightgrid botclip monsterclip missileclip moveableclip npcclip ikclip aasobstacle aassolid shadow " +
			"watercaulk lavacaulk slimecaulk waterskip lavaskip slimeskip contentwater contentempty",
	} {
		for name := range strings.FieldsSeq(names) {
			tools[name] = kind
		}
	}
	return tools
}()

var separators = strings.NewReplacer("_", "", "*", "")

func materialOf(texture string) material {
	folder, name := path.Split(texture)
	name = separators.Replace(strings.TrimPrefix(name, "tools"))
	inTools := folder == "common/" || folder == "tools/" || folder == "editor/" || folder == "system/"
	kind, isTool := tools[name]
	switch {
	case isTool && (inTools || folder == "" && name != "shadow" && name != "cushion" && name != "slick" || kind == unused || name == "clip"):
		return kind
	case inTools && strings.HasPrefix(name, "trig"), strings.Contains(folder, "fog"), folder == "sfx/" && strings.Contains(name, "fog"):
		return marker
	case inTools && name != "black" && name != "white" && !strings.HasPrefix(name, "terrain") && !strings.HasPrefix(name, "mirror"):
		return barrier
	case isSky(folder, name):
		return barrier // the client draws its own
	case strings.HasPrefix(texture, "*"), strings.HasPrefix(texture, "!"), strings.Contains(folder, "liquid"), strings.HasPrefix(folder, "water"):
		return liquid
	}
	return ordinary
}

func isSky(folder, name string) bool {
	name = strings.TrimRight(name, "0123456789")
	return strings.HasPrefix(folder, "skies") || strings.HasSuffix(folder, "sky/") || name == "sky" || strings.HasSuffix(name, "skybox")
}

// textureName returns the one spelling of a texture that all dialects share.
func textureName(drawn string) string {
	const longest = 128
	name := strings.ToLower(strings.ReplaceAll(drawn[:min(len(drawn), longest)], `\`, "/"))
	return strings.TrimPrefix(name, "textures/")
}
