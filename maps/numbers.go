package maps

import (
	"slices"
)

// checkNumbers holds the counts that worldspawn declares, and each roomNo,
// against what is drawn.
func (c *compiler) checkNumbers() {
	if len(c.hosts) == 0 && !slices.ContainsFunc(c.rooms, func(r *room) bool { return len(r.grids) > 0 }) {
		c.warnings.add(c.world.Line, "the map has no host entities, so objects stand around the spawn point; add info_host entities or an info_grid")
	}
	static := those(c.hosts, func(e *entity) bool { return !c.isReusable(e) && (e.room == nil || e.room.kind != reusableRoom) })
	c.checkDeclared("numStaticEnts", len(static), "the map has "+hostEntities(len(static))+" outside reusable rooms")
	if !c.reuse {
		if i := slices.IndexFunc(c.hosts, func(e *entity) bool { return e.has("reuseid") }); i >= 0 {
			c.warnings.add(c.hosts[i].lineOf("reuseid"), `"reuseid" does nothing while room reuse is off; set "roomReuse" "1" on worldspawn`)
		}
	}
	sound := c.checkRoomNumbers()
	c.checkOrder()
	if c.adrift {
		return
	}
	reusables := c.roomsOf(reusableRoom)
	c.checkDeclared("numReusableRooms", len(reusables), "the map has "+counted(len(reusables), "reusable room", "reusable rooms"))
	c.checkEach("numEntsPerReusableRoom", reusables)
	middles := those(c.roomsAt(subnetLevel), func(r *room) bool { return r.kind != template && (len(r.hosts) > 0 || len(r.grids) == 0) })
	if sound || !slices.ContainsFunc(middles, func(r *room) bool { return !r.closed() }) {
		c.checkEach("numEntsPerMiddleLevelRoom", middles)
	}
}

func (c *compiler) checkDeclared(key string, drawn int, fact string) {
	if declared, ok := c.world.number(key); ok && int(declared) != drawn {
		c.errors.add(c.world.lineOf(key), "%q is %d, but %s; make it %d, or leave the key out", key, int(declared), fact, drawn)
	}
}

// checkEach holds a declared number of host entities against each of the rooms.
func (c *compiler) checkEach(key string, rooms []*room) {
	declared, ok := c.world.number(key)
	if !ok || len(rooms) == 0 {
		return
	}
	if first := len(rooms[0].hosts); !slices.ContainsFunc(rooms, func(r *room) bool { return len(r.hosts) != first }) {
		c.checkDeclared(key, first, "each such room has "+hostEntities(first))
		return
	}
	for _, r := range rooms {
		if remedy := "add or remove some"; len(r.hosts) != int(declared) {
			if r.kind != reusableRoom {
				remedy += ", or leave the key out to let rooms differ"
			}
			c.errors.add(c.world.lineOf(key), "%q is %d, but %s (line %d) has %s; %s", key, int(declared), r.title(), r.line, hostEntities(len(r.hosts)), remedy)
		}
	}
}

// checkRoomNumbers returns whether every virtual room has a number of its own.
func (c *compiler) checkRoomNumbers() bool {
	virtual := those(c.hosts, c.isVirtual)
	if !c.checkNumbering(virtual, "roomNo") {
		return false
	}
	for _, host := range virtual {
		if host.count("roomNo") <= len(virtual) {
			continue
		}
		// Only the paper's arithmetic needs them without gaps.
		faults := &c.warnings
		if c.world.count("numEntsPerMiddleLevelRoom")*len(c.roomsOf(middleRoom)) == len(virtual) {
			faults = &c.errors
		}
		reportGap(faults, host, virtual, "roomNo")
		break
	}
	return true
}

// checkNumbering reports the host entities that lack a key or repeat its value.
func (c *compiler) checkNumbering(hosts []*entity, key string) (sound bool) {
	unused, holders := unusedNumbers(hosts, key), map[int]*entity{}
	for _, host := range hosts {
		number := host.count(key)
		if number > 0 && holders[number] == nil {
			holders[number] = host
			continue
		}
		if !host.has(key) {
			c.errors.add(host.Line, `this host entity has no %q; add %[1]q "%d"`, key, unused[0])
		} else if number > 0 {
			c.errors.add(host.lineOf(key), "%q %d is used twice, here and at line %d; make one of them %d", key, number, holders[number].lineOf(key), unused[0])
		}
		unused = unused[1:]
	}
	return len(holders) == len(hosts)
}

// unusedNumbers returns those from 1 to len(hosts) that no host entity has.
func unusedNumbers(hosts []*entity, key string) []int {
	used := map[int]bool{}
	for _, host := range hosts {
		used[host.count(key)] = true
	}
	var unused []int
	for number := 1; number <= len(hosts); number++ {
		if !used[number] {
			unused = append(unused, number)
		}
	}
	return unused
}

func reportGap(faults *faultList, host *entity, hosts []*entity, key string) {
	faults.add(host.lineOf(key), "%q %d is missing, and this one is %d; number them from 1 to %d", key, unusedNumbers(hosts, key)[0], host.count(key), len(hosts))
}

// checkOrder warns of what L3DGEWorld itself would get wrong.
func (c *compiler) checkOrder() {
	first := slices.IndexFunc(c.hosts, c.isReusable)
	if first < 0 {
		return
	}
	if late := slices.IndexFunc(c.hosts[first:], func(e *entity) bool { return !c.isReusable(e) && e.room != nil && e.room.kind != reusableRoom }); late >= 0 {
		c.warnings.add(c.hosts[first+late].Line, "this static host entity is out of order, after the reusable one at line %d; "+
			"Flowhall takes any order, but for L3DGEWorld put the static ones first", c.hosts[first].Line)
	}
}
