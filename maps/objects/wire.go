package objects

import (
	"cmp"
	"slices"
	"strings"
)

// Wire joins the objects of a map's rooms, and leaves what is wrong in their Faults.
// Ids must be unique within a room.
func Wire(rooms []*Room) {
	each := func(step func(*Object)) {
		for _, room := range rooms {
			for _, o := range room.Objects {
				step(o)
			}
		}
	}
	for _, room := range rooms {
		room.all = rooms
		for _, o := range room.Objects {
			o.room = room
		}
	}
	each((*Object).connect)
	each((*Object).check)
	for _, room := range rooms {
		slices.SortStableFunc(room.Objects, func(a, b *Object) int { return cmp.Compare(a.depth(), b.depth()) })
	}
}

func (o *Object) connect() {
	if o.Kind.sends {
		o.targets = o.named("target", MaxPerRoom, "takes no signal", func(k *Kind) bool { return k.signal != nil })
	}
	for _, target := range o.targets {
		target.targeted = true
	}
	for _, lock := range o.named("lock", 1, "is no lock", func(k *Kind) bool { return k.guard != nil }) {
		o.lock, lock.locks = lock, true
	}
	for _, parent := range o.named("parent", 1, "is not seen", func(k *Kind) bool { return !k.Hidden }) {
		o.Parent = parent
		for above := parent; above != nil; above = above.Parent {
			if above == o {
				o.Parent = nil
				o.wrong("parent", "the parent %q is itself nested in this object; remove one of the parents", parent.ID)
				break
			}
		}
	}
}

// named returns the objects in the room that a key names, and reports the other names.
func (o *Object) named(key string, most int, unfit string, fits func(*Kind) bool) (found []*Object) {
	names := o.words(key)
	if len(names) > most {
		o.wrong(key, "%q names %d objects; keep %d", key, len(names), most)
		return nil
	}
	for _, name := range names {
		switch other := o.room.Find(name); {
		case other == nil:
			o.wrong(key, `the %s %.40q names nothing in %s; give an object there that "targetname"%s`, key, name, o.room.Title, o.room.choices(fits, o))
		case !fits(other.Kind):
			o.wrong(key, "the %s %q is an %s, which %s; remove it%s", key, name, other.class(), unfit, o.room.choices(fits, o))
		default:
			found = append(found, other)
		}
	}
	return found
}

// choices ends a remedy with the first few names that would do.
func (r *Room) choices(fits func(*Kind) bool, asker *Object) string {
	const most = 5
	var names []string
	for _, o := range r.Objects {
		if o != asker && fits(o.Kind) && IsName(o.ID) && len(names) < most {
			names = append(names, o.ID)
		}
	}
	if names == nil {
		return ""
	}
	return ", or name " + strings.Join(names, " or ")
}

func (o *Object) check() {
	if o.Kind.check != nil {
		o.Kind.check(o)
	}
	if o.Kind.idle != nil && len(o.Faults) == 0 {
		if remedy := o.Kind.idle(o); remedy != "" {
			o.Idle = true
			o.doubt("classname", "this %s is wired to nothing; %s", o.class(), remedy)
		}
	}
	for _, target := range o.targets {
		if target.lock != nil && o.Values["lock"] == "" {
			o.doubt("target", `this works %q without its key, since a lock stops no signal; unless that is meant, add "lock" %q here`, target.ID, target.lock.ID)
		}
	}
	// A loop is told once, at its first object.
	later := o.room.Objects[slices.Index(o.room.Objects, o):]
	if path := o.pathTo(o, later, map[*Object]bool{}); path != nil {
		o.doubt("target", "the targets go round in a loop, %s → %s, in which each is worked once; remove one", o.ID, strings.Join(path, " → "))
	}
}

// pathTo returns the ids along the targets from o to an end, among some objects, or nil.
func (o *Object) pathTo(end *Object, among []*Object, seen map[*Object]bool) []string {
	for _, target := range o.targets {
		if target == end {
			return []string{end.ID}
		} else if !seen[target] && slices.Contains(among, target) {
			seen[target] = true
			if rest := target.pathTo(end, among, seen); rest != nil {
				return append([]string{target.ID}, rest...)
			}
		}
	}
	return nil
}

func (o *Object) depth() (depth int) {
	for ; o.Parent != nil; o = o.Parent {
		depth++
	}
	return depth
}

// idleWithoutTarget is the idle of a kind that only sends.
func idleWithoutTarget(o *Object) string {
	if o.Values["target"] == "" {
		return `give it a "target"`
	}
	return ""
}

// idleUnlessTargeted is the idle of a kind that only takes signals.
func idleUnlessTargeted(o *Object) string {
	if !o.targeted {
		return `make it the "target" of an obj_switch or obj_trigger`
	}
	return ""
}
