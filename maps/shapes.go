package maps

import (
	"slices"
	"strings"

	"github.com/flowhall/flowhall/maps/internal/mapfile"
	"github.com/flowhall/flowhall/maps/internal/schema"
)

// volumes are parts of the names of classes whose brushes only mark a space.
var volumes = []string{"trigger", "ladder", "portal", "zone", "dust", "fog", "clip", "occluder", "viscluster", "precipitation", "macro_template"}

// passables are those whose brushes are drawn but stop nobody. Doors are among
// them, since nothing would open them.
var passables = []string{"door", "illusionary", "water"}

func (e *entity) isAny(parts []string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(e.classname, part) })
}

// shape turns the brushes and patches of all entities into pieces.
func (c *compiler) shape() {
	for _, e := range c.entities {
		drawn := e.class == schema.World || e.class == nil && !e.isAny(volumes)
		solid := !e.isAny(passables)
		if e.isObject() {
			solid = e.class.Object.Solid
		}
		box := nothing
		keep := func(p *piece, line int, kind string) {
			if p == nil {
				c.warnings.add(line, "this %s and is left out; delete it or draw it again", kind)
			} else if box = box.union(p.Box); drawn && len(p.surfaces)+len(p.solids) > 0 {
				c.pieces = append(c.pieces, p)
			} else if e.isObject() && len(p.surfaces)+len(p.solids) > 0 {
				e.pieces = append(e.pieces, p)
			}
		}
		for _, brush := range e.Brushes {
			keep(c.brush(brush, e.origin, solid), brush.Line, "brush encloses no volume")
		}
		for _, patch := range e.Patches {
			texture, kind := c.material(patch.Texture)
			kind.solid = kind.solid && solid
			keep(newPatch(patch, texture, kind, &c.work), patch.Line, "patch has no area")
		}
		if !box.empty() {
			if e.box = box; e.class == schema.Host || !e.has("origin") {
				e.origin = box.centre()
			}
		}
	}
	c.space = newSpace(c.pieces, &c.work)
}

func (c *compiler) brush(drawn mapfile.Brush, origin Vector, maySolid bool) *piece {
	const faceWork = 100
	if !c.work.spend(faceWork * len(drawn.Faces)) {
		return nil
	}
	sides := make([]side, 0, len(drawn.Faces))
	solid := false
	for _, face := range drawn.Faces {
		normal := Vector(face.Normal).unit()
		if normal == (Vector{}) {
			continue
		}
		texture, kind := c.material(face.Texture)
		s := side{plane{normal, face.Distance / Vector(face.Normal).length()}, texture, kind.seen}
		if drawn.Relative {
			s.distance += normal.dot(origin)
		}
		sides, solid, maySolid = append(sides, s), solid || kind.solid, maySolid && !kind.fills
	}
	return newBrush(sides, solid && maySolid, &c.work)
}

func (c *compiler) material(drawn string) (texture string, kind material) {
	texture = textureName(drawn)
	kind, known := c.materials[texture]
	if !known {
		kind = materialOf(texture)
		c.materials[texture] = kind
	}
	return texture, kind
}
