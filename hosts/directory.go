// Package hosts owns what people know of addresses: which subnet an address
// belongs to, and what subnets, hosts and services are called.
package hosts

import (
	"net/netip"

	"github.com/gaissmai/bart"

	"github.com/flowhall/flowhall/ingest/flow"
)

// An Entry declares a local subnet or, if its prefix is one address, names a
// host.
type Entry struct {
	Prefix netip.Prefix `json:"prefix"`
	Name   string       `json:"name"`
	Site   string       `json:"site,omitempty"`  // where it is
	Speed  uint64       `json:"speed,omitempty"` // of its link, in bits a second
}

// An Origin is what an MMDB file knows of an outside network.
type Origin struct {
	Prefix  netip.Prefix `json:"prefix"`
	AS      uint32       `json:"as,omitempty"`
	Owner   string       `json:"owner,omitempty"`   // of the AS
	Country string       `json:"country,omitempty"` // ISO 3166-1 alpha-2
}

// A Directory places and names addresses. A nil Directory declares nothing and
// uses the default rules alone.
type Directory struct {
	subnets *bart.Table[Entry]
	hosts   map[netip.Addr]Entry
	learned *Learned // or nil
}

// NewDirectory returns an immutable Directory of the entries. Of two for the
// same prefix the later wins; invalid prefixes are ignored.
func NewDirectory(entries []Entry) *Directory {
	d := &Directory{subnets: new(bart.Table[Entry]), hosts: map[netip.Addr]Entry{}}
	for _, entry := range entries {
		switch {
		case entry.Prefix.IsSingleIP():
			d.hosts[entry.Prefix.Addr()] = entry
		case entry.Prefix.IsValid():
			d.subnets.Insert(entry.Prefix.Masked(), entry)
		}
	}
	return d
}

// With returns a Directory that falls back on what is learned, now and later.
func (d *Directory) With(learned *Learned) *Directory {
	return &Directory{subnets: d.subnets, hosts: d.hosts, learned: learned}
}

// SubnetOf returns the longest declared subnet that holds addr, or else the
// one that the default rules give.
func (d *Directory) SubnetOf(addr netip.Addr) Subnet {
	if d == nil {
		return defaultSubnet(addr)
	}
	if prefix, _, ok := d.subnets.LookupPrefixLPM(netip.PrefixFrom(addr, addr.BitLen())); ok {
		return Subnet{Prefix: prefix, Scope: Local}
	}
	subnet := defaultSubnet(addr)
	if subnet.Scope == Outside {
		origin, _ := d.learned.Origin(addr)
		subnet.AS = origin.AS
	}
	return subnet
}

// ScopeOf returns the Scope of SubnetOf, several times as fast.
func (d *Directory) ScopeOf(addr netip.Addr) Scope {
	if d != nil && d.subnets.Contains(addr) {
		return Local
	}
	return defaultScope(addr)
}

// Origin returns what is known of an outside address's network.
func (d *Directory) Origin(addr netip.Addr) (Origin, bool) {
	if d == nil {
		return Origin{}, false
	}
	return d.learned.Origin(addr)
}

// Owner returns the name of an autonomous system, or "".
func (d *Directory) Owner(as uint32) string {
	if d == nil || d.learned == nil || d.learned.owners[as] == nil {
		return ""
	}
	return d.learned.owners[as].name
}

// Subnet returns the subnet with exactly this prefix, if the rules can give it.
func (d *Directory) Subnet(prefix netip.Prefix) (Subnet, bool) {
	if !prefix.IsValid() {
		return Subnet{}, false
	}
	if _, ok := d.Declared(prefix); ok && !prefix.IsSingleIP() {
		return Subnet{Prefix: prefix.Masked(), Scope: Local}, true
	}
	// Either end, since a special address can shadow the first.
	for _, addr := range []netip.Addr{prefix.Addr(), prefix.Addr().Next().Next()} {
		if subnet := defaultSubnet(addr); subnet.Prefix == prefix {
			return subnet, true
		}
	}
	return Subnet{}, false
}

// SubnetName returns the subnet's declared or well-known name, or "".
func (d *Directory) SubnetName(prefix netip.Prefix) string {
	if entry, ok := d.Declared(prefix); ok && !prefix.IsSingleIP() {
		return entry.Name
	}
	for _, special := range specialSubnets {
		if special.Prefix == prefix {
			return special.name
		}
	}
	return ""
}

// HostName returns the host's most trusted name, or "".
func (d *Directory) HostName(addr netip.Addr) string {
	name, _ := d.HostNameFrom(addr)
	return name
}

// HostNameFrom also says where the name is from; 0 is the inventory.
func (d *Directory) HostNameFrom(addr netip.Addr) (string, flow.NameOrigin) {
	if d == nil {
		return "", 0
	} else if name := d.hosts[addr].Name; name != "" || d.learned == nil {
		return name, 0
	}
	name, _ := d.learned.names.Peek(addr)
	return name.text, name.origin
}

// Declared returns the Entry of a subnet or, for one address, of a host.
func (d *Directory) Declared(prefix netip.Prefix) (Entry, bool) {
	switch {
	case d == nil:
		return Entry{}, false
	case prefix.IsSingleIP():
		entry, ok := d.hosts[prefix.Addr()]
		return entry, ok
	default:
		return d.subnets.Get(prefix)
	}
}
