package incidents

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/flowhall/flowhall/hierarchy/filter"
	"github.com/flowhall/flowhall/ingest/flow"
	"github.com/flowhall/flowhall/internal/safetext"
)

// A Host is an address or a prefix, at one site or at any: "10.0.0.5@annex", "10.0.0.5".
type Host struct {
	prefix netip.Prefix
	site   string
}

func (h Host) String() string {
	if h.site == "" {
		return h.place()
	}
	return h.place() + "@" + h.site
}

func (h Host) place() string {
	if h.prefix.IsSingleIP() {
		return h.prefix.Addr().String()
	}
	return h.prefix.String()
}

// MarshalText implements encoding.TextMarshaler.
func (h Host) MarshalText() ([]byte, error) { return []byte(h.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (h *Host) UnmarshalText(text []byte) error {
	trimmed, site, sited := strings.Cut(strings.TrimSpace(string(text)), "@")
	if sited && (site == "" || len(site) > flow.MaxNameLen || strings.ContainsRune(site, '"') || safetext.Printable(site) != site) {
		return fmt.Errorf("the host %.60q has no site's name after its @", text)
	} else if addr, err := netip.ParseAddr(trimmed); err == nil && addr.Zone() == "" {
		*h = Host{netip.PrefixFrom(addr.Unmap(), addr.Unmap().BitLen()), site}
	} else if prefix, err := netip.ParsePrefix(trimmed); err == nil && !prefix.Addr().Is4In6() {
		*h = Host{prefix.Masked(), site}
	} else {
		return fmt.Errorf("the host %.60q is neither an address nor a prefix", text)
	}
	return nil
}

// filterOf returns the filter that picks some hosts' traffic.
func filterOf(hosts ...Host) string {
	var terms []string
	for _, host := range hosts {
		term := "net " + host.place()
		if host.prefix.IsSingleIP() {
			term = "host " + host.place()
		}
		if host.site != "" {
			term = "(" + filter.AtSite(term, host.site) + ")"
		}
		terms = append(terms, term)
	}
	return strings.Join(terms, " or ")
}

func listOf(hosts []Host) string {
	words := make([]string, len(hosts))
	for i, host := range hosts {
		words[i] = host.String()
	}
	return strings.Join(words, ", ")
}

// involves reports whether any of the prefixes overlaps one of the incident's hosts. They
// are at a site, or at any for "".
func (h *Head) involves(site string, prefixes []netip.Prefix) bool {
	return slices.ContainsFunc(h.Hosts, func(host Host) bool {
		return (site == "" || host.site == "" || strings.EqualFold(site, host.site)) && slices.ContainsFunc(prefixes, host.prefix.Overlaps)
	})
}

// mentioned returns the addresses and prefixes that a text has as words.
func mentioned(text string) (prefixes []netip.Prefix) {
	for word := range strings.FieldsSeq(text) {
		var host Host
		if host.UnmarshalText([]byte(strings.Trim(word, `.,;!?()[]"'`))) == nil {
			prefixes = append(prefixes, host.prefix)
		}
	}
	return prefixes
}
