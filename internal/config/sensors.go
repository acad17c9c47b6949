package config

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode"
)

// NATS says how to reach the broker between sensors and servers.
type NATS struct {
	URL   string   `yaml:"url"`   // or several, with commas; may hold a secret, so it is never printed
	Sites []string `yaml:"sites"` // that a server takes; all if empty

	Credentials string `yaml:"credentials" path:"always"`
	CA          string `yaml:"ca" path:"always"`
	Cert        string `yaml:"cert" path:"always"`
	Key         string `yaml:"key" path:"always"`

	// Of the stream, if it has to be made.
	StreamSize Size     `yaml:"stream_size"`
	StreamAge  Duration `yaml:"stream_age"`
	Replicas   int      `yaml:"replicas"`
}

// Sensor is what only a sensor is told.
type Sensor struct {
	Site      string `yaml:"site"`
	SpoolSize Size   `yaml:"spool_size"`
}

const (
	maxSiteLen    = 64 // bytes
	maxSites      = 1024
	maxReplicas   = 5
	minStreamSize = 4 << 20
	minSpoolSize  = 64 << 10
)

// CheckSite says why a name cannot be a sensor's site.
func CheckSite(name string) error {
	odd := func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Mark, unicode.Digit) && !strings.ContainsRune("-_. ", r)
	}
	if name == "" || len(name) > maxSiteLen || strings.ContainsFunc(name, odd) || name != strings.TrimSpace(name) {
		return fmt.Errorf("%.70q is not a site's name: up to %d bytes of letters, digits, -, _, . and spaces between them", name, maxSiteLen)
	}
	return nil
}

// Servers returns the addresses in URL, or false if one is malformed.
func (n *NATS) Servers() (servers []*url.URL, ok bool) {
	for text := range strings.SplitSeq(n.URL, ",") {
		// A comma in a password would leave a part of it standing as a host.
		if !strings.Contains(text, "://") && !strings.Contains(n.URL, "@") {
			text = "nats://" + strings.TrimSpace(text)
		}
		server, err := url.Parse(strings.TrimSpace(text))
		if err != nil || server.Hostname() == "" || !slices.Contains([]string{"nats", "tls", "ws", "wss"}, server.Scheme) ||
			len(server.Path) > 1 || strings.ContainsAny(text, "?#") {
			return nil, false
		}
		servers = append(servers, server)
	}
	return servers, true
}

func (s *Settings) checkSensors(p *problems) {
	n := &s.NATS
	_, wellFormed := n.Servers()
	p.require(n.URL == "" || wellFormed, "nats.url",
		"write it like nats://host:4222 or tls://user:password@host:4222, with commas between several, and with any of , / ? # %% in a password as %%XX")
	p.require(len(n.Sites) <= maxSites, "nats.sites", "there may be at most %d", maxSites)
	for i, site := range n.Sites {
		p.require(CheckSite(site) == nil, "nats.sites", "%v", CheckSite(site))
		p.require(!slices.Contains(n.Sites[:i], site), "nats.sites", "%.70q is given twice", site)
	}
	p.require(n.StreamSize >= minStreamSize, "nats.stream_size", "%v is less than %v", n.StreamSize, Size(minStreamSize))
	p.require(n.StreamAge >= Duration(time.Minute), "nats.stream_age", "%v is less than 1m", n.StreamAge)
	p.require(1 <= n.Replicas && n.Replicas <= maxReplicas, "nats.replicas", "%d is not from 1 to %d", n.Replicas, maxReplicas)
	p.require(s.Sensor.Site == "" || CheckSite(s.Sensor.Site) == nil, "sensor.site", "%v", CheckSite(s.Sensor.Site))
	p.require(s.Sensor.SpoolSize >= minSpoolSize, "sensor.spool_size", "%v is less than %v", s.Sensor.SpoolSize, Size(minSpoolSize))
}
