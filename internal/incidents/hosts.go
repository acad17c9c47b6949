package incidents

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"
)

// A Host is an address or a prefix.
type Host netip.Prefix

func (h Host) prefix() netip.Prefix { return netip.Prefix(h) }

func (h Host) String() string {
	if h.prefix().IsSingleIP() {
		return h.prefix().Addr().String()
	}
	return h.prefix().String()
}

// MarshalText implements encoding.TextMarshaler.
func (h Host) MarshalText() ([]byte, error) { return []byte(h.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (h *Host) UnmarshalText(text []byte) error {
	trimmed := strings.TrimSpace(string(text))
	if addr, err := netip.ParseAddr(trimmed); err == nil && addr.Zone() == "" {
		*h = Host(netip.PrefixFrom(addr.Unmap(), addr.Unmap().BitLen()))
	} else if prefix, err := netip.ParsePrefix(trimmed); err == nil && !prefix.Addr().Is4In6() {
		*h = Host(prefix.Masked())
	} else {
		return fmt.Errorf("the host %.60q is neither an address nor a prefix", text)
	}
	return nil
}

// filterOf returns the filter that picks some hosts' traffic.
func filterOf(hosts ...Host) string {
	var terms []string
	for _, host := range hosts {
		if host.prefix().IsSingleIP() {
			terms = append(terms, "host "+host.String())
		} else {
			terms = append(terms, "net "+host.String())
		}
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

// involves reports whether any of the prefixes overlaps one of the incident's hosts.
func (h *Head) involves(prefixes []netip.Prefix) bool {
	return slices.ContainsFunc(h.Hosts, func(host Host) bool { return slices.ContainsFunc(prefixes, host.prefix().Overlaps) })
}

// mentioned returns the addresses and prefixes that a text has as words.
func mentioned(text string) (prefixes []netip.Prefix) {
	for word := range strings.FieldsSeq(text) {
		var host Host
		if host.UnmarshalText([]byte(strings.Trim(word, `.,;!?()[]"'`))) == nil {
			prefixes = append(prefixes, host.prefix())
		}
	}
	return prefixes
}
