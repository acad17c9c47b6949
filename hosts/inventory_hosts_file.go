package hosts

import (
	"net/netip"
	"strings"
)

// hostsFields returns the address and names on a line of /etc/hosts.
func hostsFields(line string) []string {
	line, _, _ = strings.Cut(line, "#")
	return strings.Fields(tidy(line))
}

// isHostsFile reports whether the first line that is no comment starts with an
// address on its own.
func isHostsFile(text string) bool {
	for line := range strings.Lines(text) {
		if fields := hostsFields(line); len(fields) > 0 {
			isRow := len(fields) > 1 && strings.ContainsAny(fields[1][:1], separators)
			_, err := parseAddress(fields[0])
			return err == nil && !isRow
		}
	}
	return false
}

// readHostsFile takes the first name of each address, as a resolver does.
func (v *inventory) readHostsFile(text string) error {
	for line := range strings.Lines(text) {
		v.line++
		fields := hostsFields(line)
		if len(fields) == 0 {
			continue
		}
		addr, err := parseAddress(fields[0])
		if err != nil {
			return err
		}
		prefix := netip.PrefixFrom(addr, addr.BitLen())
		switch {
		case len(fields) == 1:
			v.warn("%v has no name", addr)
		case v.taken[prefix], addr.IsUnspecified(): // block lists send many names there
		default:
			err = v.add(Entry{Prefix: prefix, Name: fields[1]})
		}
		if err != nil {
			return err
		}
	}
	return nil
}
