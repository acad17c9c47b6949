package search

import (
	"net/netip"
	"strconv"
	"strings"
	"time"

	"github.com/flowhall/flowhall/hierarchy"
	"github.com/flowhall/flowhall/internal/digest"
)

// A matcher collects the best candidates for some text, in lower case.
type matcher struct {
	Recording
	index  *Index
	text   string
	moment int64
	best   []candidate
}

func (m *matcher) run() {
	m.index.mu.RLock()
	defer m.index.mu.RUnlock()
	bare := strings.TrimSpace(strings.TrimPrefix(strings.TrimPrefix(m.text, "host "), "net "))
	if addr, err := netip.ParseAddr(strings.Trim(bare, "[]")); err == nil {
		m.matchAddress(addr.WithZone(""))
	} else if prefix, err := netip.ParsePrefix(bare); err == nil {
		m.matchPrefix(prefix.Masked())
	}
	m.matchPartialAddresses(bare)
	m.matchHostNames()
	m.matchSubnetNames()
	m.matchPorts()
	m.matchEndpoints()
	for _, tag := range m.Tags {
		fit := fitOf(m.text, strings.ToLower(tag.Name))
		if fit == noFit && strings.Contains(strings.ToLower(tag.Description), m.text) {
			fit = inside
		}
		m.offer(rank{fit: fit, bytes: uint64(tag.Time), text: tag.ID}, func() candidate {
			return candidate{identity: "tag/" + tag.ID, Result: Result{Kind: tagKind, Title: tag.Name, Detail: tag.Description, Time: time.Unix(int64(tag.Time), 0).UTC()}}
		})
	}
}

// offerAddress offers an address at each site that has it, and reports whether any does.
func (m *matcher) offerAddress(addr netip.Addr, fit fit, by *naming) (seen bool) {
	for site := range m.index.sites {
		host := digest.Host{Addr: addr, Site: site}
		if e := m.index.hosts[host]; e != nil {
			m.offerHost(host, e, fit, by)
			seen = true
		}
	}
	return seen
}

// offerAnyAddress offers an address even if it was never seen.
func (m *matcher) offerAnyAddress(addr netip.Addr, fit fit) {
	if !m.offerAddress(addr, fit, nil) {
		m.offerHost(digest.Host{Addr: addr}, &entry{text: addr.String()}, fit, nil)
	}
}

func (m *matcher) offerAnySubnet(prefix netip.Prefix, fit fit) {
	seen := false
	for site := range m.index.sites {
		if id := hierarchy.SubnetID(site, prefix); m.index.subnets[id] != nil {
			m.offerSubnet(id, m.index.subnets[id], fit)
			seen = true
		}
	}
	if !seen {
		m.offerSubnet(hierarchy.SubnetID(0, prefix), &entry{text: prefix.String()}, fit)
	}
}

func (m *matcher) matchAddress(addr netip.Addr) {
	m.offerAnyAddress(addr, exact)
	for site := range m.index.sites {
		if id := hierarchy.SubnetHolding(hierarchy.HostID(site, addr), m.Directory); m.index.subnets[id] != nil {
			m.offerSubnet(id, m.index.subnets[id], unlikely)
		}
	}
}

func (m *matcher) matchPrefix(prefix netip.Prefix) {
	if prefix.IsSingleIP() {
		m.matchAddress(prefix.Addr())
		return
	}
	if _, ok := m.Directory.Subnet(prefix); ok {
		m.offerAnySubnet(prefix, exact)
	}
	for id, e := range m.index.subnets {
		if id.AS() == 0 && id.Prefix().Overlaps(prefix) {
			m.offerSubnet(id, e, atStart)
		}
	}
	for host, e := range m.index.hosts {
		if prefix.Contains(host.Addr) {
			m.offerHost(host, e, atWord, nil)
		}
	}
}

// matchPartialAddresses compares text with addresses as they are written. Letters
// alone are more likely a name than a part of an IPv6 address.
func (m *matcher) matchPartialAddresses(text string) {
	if strings.Trim(text, "0123456789abcdef.:/") != "" || !strings.ContainsAny(text, "0123456789:") {
		return
	}
	fitOfAddress := func(address string) fit {
		if fit := fitOf(text, address); fit <= atStart {
			return fit
		} else if fit != noFit && strings.ContainsAny(text, ".:") {
			return inside
		}
		return noFit
	}
	for id, e := range m.index.subnets {
		m.offerSubnet(id, e, fitOfAddress(e.text))
	}
	for host, e := range m.index.hosts {
		m.offerHost(host, e, fitOfAddress(e.text), nil)
	}
	for _, declared := range m.Inventory {
		if !declared.Prefix.IsSingleIP() {
			if fit := fitOfAddress(declared.Prefix.String()); fit != noFit {
				m.offerAnySubnet(declared.Prefix, fit)
			}
		}
	}
}

func (m *matcher) matchHostNames() {
	for addr, names := range m.index.names {
		for i := range names {
			if fit := fitOf(m.text, names[i].lower); fit != noFit && !m.offerAddress(addr, fit, &names[i]) {
				m.offerHost(digest.Host{Addr: addr}, &entry{text: names[i].lower}, fit, &names[i])
			}
		}
	}
	for _, declared := range m.Inventory {
		if fit := fitOf(m.text, strings.ToLower(declared.Name)); fit == noFit || !declared.Prefix.IsValid() {
			continue
		} else if declared.Prefix.IsSingleIP() {
			m.offerAnyAddress(declared.Prefix.Addr(), fit)
		} else {
			m.offerAnySubnet(declared.Prefix, fit)
		}
	}
}

// matchSubnetNames looks at well-known subnets, and at autonomous systems.
func (m *matcher) matchSubnetNames() {
	digits, prefixed := strings.CutPrefix(m.text, "as")
	number, err := strconv.ParseUint(strings.TrimSpace(digits), 10, 32)
	isNumber, found := err == nil && number > 0, false
	for id, e := range m.index.subnets {
		fit := fitOf(m.text, strings.ToLower(m.subnetName(id, e)))
		if id.AS() != 0 && isNumber && strings.HasPrefix(e.text, "as"+strconv.FormatUint(number, 10)) {
			if fit = min(fit, atStart); uint64(id.AS()) == number {
				fit, found = exact, true
			}
		}
		m.offerSubnet(id, e, fit)
	}
	if isNumber && prefixed && !found {
		m.offerSubnet(hierarchy.ASID(0, uint32(number)), &entry{}, unlikely)
	}
}
