package digest

import (
	"cmp"
	"encoding/binary"
	"maps"
	"net/netip"
	"slices"
	"sort"

	"github.com/flowhall/flowhall/ingest/flow"
)

// A Host is an address at a site.
type Host struct {
	Addr netip.Addr
	Site flow.Site
}

// numberHosts returns the flows' hosts in order and the place of each, or nil if
// they are more than maxHosts.
func numberHosts(flows []Flow) (map[Host]uint32, []Host) {
	numbers := make(map[Host]uint32, min(len(flows), maxHosts))
	for i := range flows {
		for _, addr := range flows[i].Key.Addr {
			numbers[Host{addr, flows[i].Key.Site}] = 0
		}
		if len(numbers) > maxHosts {
			return nil, nil
		}
	}
	sorted := slices.SortedFunc(maps.Keys(numbers), func(a, b Host) int {
		return cmp.Or(cmp.Compare(a.Site, b.Site), a.Addr.Compare(b.Addr))
	})
	for i, host := range sorted {
		numbers[host] = uint32(i)
	}
	return numbers, sorted
}

// A group is the sorted addresses of one family at one site.
type group struct {
	site      flow.Site
	width     int
	addresses []byte
	first     int // the number of its first host
}

func (g *group) len() int { return len(g.addresses) / g.width }

func (g *group) at(i int) netip.Addr {
	addr, _ := netip.AddrFromSlice(g.addresses[i*g.width:][:g.width])
	return addr
}

// within returns the places [from, to) of the addresses in a prefix.
func (g *group) within(prefix netip.Prefix) (from, to int) {
	start := prefix.Masked().Addr()
	from = sort.Search(g.len(), func(i int) bool { return !g.at(i).Less(start) })
	return from, from + sort.Search(g.len()-from, func(i int) bool { return !prefix.Contains(g.at(from + i)) })
}

func encodeHosts(sorted []Host) (b []byte) {
	for len(sorted) > 0 {
		site, bits := sorted[0].Site, sorted[0].Addr.BitLen()
		var addresses []byte
		for ; len(sorted) > 0 && sorted[0].Site == site && sorted[0].Addr.BitLen() == bits; sorted = sorted[1:] {
			addresses, _ = sorted[0].Addr.AppendBinary(addresses) // it never fails
		}
		b = appendText(binary.AppendUvarint(binary.AppendUvarint(b, uint64(site)), uint64(bits/8)), addresses)
	}
	return b
}

func parseHosts(data []byte) (groups []group, count int, err error) {
	for c := (cursor{rest: data}); len(c.rest) > 0; {
		g := group{site: flow.Site(c.number()), width: int(c.number()), addresses: c.text(), first: count}
		if c.short || g.width != 4 && g.width != 16 || count+g.len() > maxHosts {
			return nil, 0, ErrDamaged
		}
		groups, count = append(groups, g), count+g.len()
	}
	return groups, count, nil
}
