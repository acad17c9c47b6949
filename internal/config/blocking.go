package config

import "net/netip"

// Blocking says how addresses are blocked.
type Blocking struct {
	Backend    string         `yaml:"backend"` // "" is off
	Webhook    string         `yaml:"webhook"`
	Approvals  int            `yaml:"approvals"`
	Protect    []netip.Prefix `yaml:"protect"`
	WidestIPv4 int            `yaml:"widest_ipv4"`
	WidestIPv6 int            `yaml:"widest_ipv6"`
	Longest    Duration       `yaml:"longest"`
}

func defaultBlocking() Blocking {
	return Blocking{Approvals: 2, WidestIPv4: 24, WidestIPv6: 48, Longest: Duration(30 * day)}
}

func (s *Settings) checkBlocking(*problems) {}
