package maps

import (
	"slices"
	"strings"

	"github.com/flowhall/flowhall/maps/internal/mapfile"
	"github.com/flowhall/flowhall/maps/internal/schema"
)

const maxGroupDepth = 32

// readEntities gives each entity its class and origin. It returns false if
// there is no worldspawn.
func (c *compiler) readEntities(parsed []mapfile.Entity) bool {
	for _, drawn := range parsed {
		e := &entity{Entity: drawn, faults: &c.errors}
		e.classname = e.name("classname")
		if e.class = schema.Find(e.classname); e.class == schema.World && c.world == nil {
			c.world = e
		}
		c.entities = append(c.entities, e)
	}
	if c.world == nil {
		c.errors.add(1, `the map has no worldspawn; begin it with { "classname" "worldspawn" }`)
		return false
	}
	c.dropOmittedLayers()
	c.ours = c.world.has("roomReuse") || c.world.has("hostClass") || slices.ContainsFunc(c.entities, func(e *entity) bool {
		return e.class == schema.Host || e.class == schema.Grid || e.class == schema.Room || looksLikeHost(e)
	})
	c.checkKeys(c.world)
	hostClass := c.world.name("hostClass")
	for _, e := range c.entities {
		if hostClass != "" && e.classname == hostClass && e != c.world {
			e.class = schema.Host
		}
	}
	strangers := map[string]bool{}
	for _, e := range c.entities {
		if e.faults = c.doubts(); e.class == nil && c.work.spend(foreignNameWork) {
			c.guessClass(e, strangers)
		}
		if e.class != nil && e != c.world {
			c.checkKeys(e)
		}
		c.readOrigin(e)
	}
	return true
}

// doubts takes what is a mistake in a map made for Flowhall, but need not stop
// a game's map from being shown.
func (c *compiler) doubts() *faultList {
	if c.ours {
		return &c.errors
	}
	return &c.warnings
}

// dropOmittedLayers removes what TrenchBroom would leave out of an export.
func (c *compiler) dropOmittedLayers() {
	groups := map[string]*entity{}
	for _, e := range c.entities {
		if e.has("_tb_type") && e.has("_tb_id") {
			groups[e.text("_tb_id")] = e
		}
	}
	parents, omitted := map[*entity]*entity{}, map[*entity]bool{}
	for _, e := range c.entities {
		omitted[e] = e != c.world && e.text("_tb_layer_omit_from_export") == "1"
		if parents[e] = groups[e.text("_tb_group")]; parents[e] == nil {
			parents[e] = groups[e.text("_tb_layer")]
		}
	}
	c.entities = slices.DeleteFunc(c.entities, func(member *entity) bool {
		for e, depth := member, 0; e != nil; e, depth = parents[e], depth+1 {
			if omitted[e] {
				return true
			} else if depth > maxGroupDepth {
				c.errors.add(e.Line, "groups are nested more than %d deep, or in a ring; ungroup some", maxGroupDepth)
				break
			}
		}
		return false
	})
}

func looksLikeHost(e *entity) bool {
	return e.has("reuseid") || e.has("roomNo") || e.name("target") == reuseTarget
}

// foreignNameWork is the cost of comparing a name with all of ours.
const foreignNameWork = 400

// guessClass reports a class that must be a slip. The entity is then read as
// what was meant, so that nothing else is reported on its account.
func (c *compiler) guessClass(e *entity, strangers map[string]bool) {
	line := e.lineOf("classname")
	switch meant := schema.MeantClass(e.classname); {
	case e.classname == "":
		if looksLikeHost(e) {
			e.class = schema.Host
			e.faults.add(line, `an entity has no "classname"; add "classname" "info_host"`)
		} else {
			c.warnings.add(line, `an entity has no "classname"; give it one, or delete it`)
		}
	case meant != nil && meant != schema.World:
		e.class = meant
		e.faults.add(line, "the class %.40q is unknown; did you mean %q?", e.text("classname"), meant.Name)
	case looksLikeHost(e) || numbered(e.name("target"), middlePrefix) > 0 && c.ours && !isTeleporter(e) && len(e.Brushes) == 0:
		if e.class = schema.Host; !strangers[e.classname] {
			strangers[e.classname] = true
			e.faults.add(line, `%.40q has the keys of a host entity; make it info_host, or add "hostClass" %.40[1]q to worldspawn`, e.classname)
		}
	}
}

// checkKeys reports misspelt and contradictory keys, and gives each key of ours its proper name.
func (c *compiler) checkKeys(e *entity) {
	first := map[*schema.Key]mapfile.Pair{}
	for i, pair := range e.Pairs {
		key := e.class.Key(pair.Key)
		if key == nil && e.class.Strict && !strings.EqualFold(pair.Key, "classname") && c.work.spend(foreignNameWork) {
			if key = e.class.MeantKey(pair.Key); key != nil {
				c.doubts().add(pair.Line, "the key %.40q is unknown; did you mean %q?", pair.Key, key.Name)
			}
		}
		if key == nil {
			continue
		}
		e.Pairs[i].Key = key.Name
		if earlier, twice := first[key]; !twice {
			first[key] = pair
		} else if earlier.Value != pair.Value {
			c.warnings.add(pair.Line, "%q is given twice, and the one at line %d counts; delete one", key.Name, earlier.Line)
		}
	}
}

func (c *compiler) readOrigin(e *entity) {
	used := e.class != nil && e.class != schema.World
	if origin := e.numbers("origin"); len(origin) == 3 && e.class != schema.World {
		e.origin = Vector(origin)
	} else if used && e.has("origin") {
		e.wrong("origin", `make it three numbers within ±%d, such as "0 0 24"`, mapfile.MaxCoordinate)
		c.adrift = true
	} else if used && len(e.Brushes) == 0 && (e.class == schema.Host || e.class == schema.Teleporter) {
		// Radiant leaves out an origin of 0 0 0, so this is no error.
		c.warnings.add(e.Line, `this %s has no "origin", so it stands at 0 0 0; give it one`, e.class.Name)
	}
	e.box = Box{e.origin, e.origin}
}
