package maps

import (
	"net/netip"
	"slices"
)

// place returns the Place of a host entity, or nil if its room had no space for it.
func (e *entity) place() *Place {
	if e.room == nil {
		return nil
	}
	places := e.room.floor.Places
	if i := slices.IndexFunc(places, func(p Place) bool { return p.hostID == e.id }); i >= 0 {
		return &places[i]
	}
	return nil
}

// pinPlaces reads the subnet, address and site keys.
func (c *compiler) pinPlaces() {
	type claim struct {
		level level
		pin   netip.Prefix
		site  string
	}
	claimed := map[claim]*entity{}
	for _, host := range c.hosts {
		pin, key := readPin(host)
		if !pin.IsValid() || host.place() == nil {
			continue
		}
		r, site := host.room, host.text("site")
		switch earlier := claimed[claim{r.level, pin, site}]; {
		case r.level == hostLevel:
			c.warnings.add(host.lineOf(key), "%s shows flows, which cannot be pinned; remove %q", r.title(), key)
		case r != c.lobby && !pin.IsSingleIP():
			host.wrong(key, `move it to a host entity of the lobby, or pin a host here with "address"`)
		case earlier != nil:
			host.wrong(key, "remove it here or from the host entity at line %d, as one object has one place", earlier.Line)
		default:
			claimed[claim{r.level, pin, site}], host.place().Pin, host.place().PinSite = host, pin, site
		}
	}
	for _, r := range c.roomsAt(subnetLevel) {
		if r.entrance != nil && r.entrance.place() != nil {
			c.pinEntrance(r)
		}
	}
}

// pinEntrance keeps a middle room for the subnet of the hosts that are pinned in it.
func (c *compiler) pinEntrance(r *room) {
	above := r.entrance.place()
	for i, host := range r.hosts[:min(len(r.hosts), MaxPlaces)] {
		switch pin := r.floor.Places[i].Pin; {
		case !pin.IsValid():
		case !above.Pin.IsValid():
			above.Pin, above.PinSite = pin, r.floor.Places[i].PinSite
		case !above.Pin.IsSingleIP() && !above.Pin.Contains(pin.Addr()):
			c.warnings.add(host.lineOf("address"), "%s is not in %s, which %s shows; pin it in its own subnet's room", pin.Addr(), above.Pin, r.title())
		}
	}
}

func readPin(host *entity) (pin netip.Prefix, key string) {
	if host.has("subnet") && host.has("address") {
		host.faults.add(host.lineOf("address"), `this host entity has both "subnet" and "address"; keep one`)
	}
	key, remedy := "address", `make it an address such as "10.1.0.5"`
	if host.has("subnet") {
		key, remedy = "subnet", `make it a prefix such as "10.1.0.0/24"`
	} else if !host.has(key) {
		return pin, key
	}
	if address, err := netip.ParseAddr(host.text(key)); err == nil {
		address = address.Unmap().WithZone("")
		return netip.PrefixFrom(address, address.BitLen()), key
	}
	pin, err := netip.ParsePrefix(host.text(key))
	if err != nil || key == "address" && !pin.IsSingleIP() {
		host.wrong(key, "%s", remedy)
		return netip.Prefix{}, key
	}
	return pin.Masked(), key
}
