package hosts

import (
	"net/netip"
	"testing"

	"github.com/flowhall/flowhall/ingest/flow"
)

const sitedInventory = `prefix,name,site
192.168.1.0/24,Annex office,Annex
192.168.1.0/24,Lab benches,lab
192.168.0.0/16,Depot,depot
192.168.1.9,printer,annex
10.1.0.0/16,Data centre,
10.1.0.0/16,The far end,lab
10.2.0.0/16,Cellar,Building 2
203.0.113.0/24,Annex DMZ,annex
`

func TestNamesAndRowsHoldAtTheirSites(t *testing.T) {
	entries, warnings, err := parseInventory("sites.csv", sitedInventory)
	if err != nil || len(warnings) > 0 {
		t.Fatal(warnings, err)
	}
	if got := NewDirectory(entries).SubnetName(netip.MustParsePrefix("192.168.1.0/24")); got != "Annex office" {
		t.Errorf("without sensors the subnet is %q, want the first row's", got)
	}
	learned := NewLearned()
	for _, site := range []string{"annex", "lab", "depot", "shop"} {
		learned.AddSite(site)
	}
	for addr, name := range map[string]string{"192.168.1.5": "laptop", "fe80::1": "router", "198.51.100.1": "www"} {
		learned.AddName(flow.SiteOf("lab"), flow.Name{Addr: netip.MustParseAddr(addr), Text: name, Origin: flow.FromDHCP}, 0)
	}
	restored, _, err := RestoreLearned(learned.AppendSnapshot(nil))
	if err != nil {
		t.Fatal(err)
	}
	directory := NewDirectory(entries).With(restored)
	for _, c := range []struct{ site, addr, want string }{
		{"annex", "192.168.1.5", "192.168.1.0/24 Annex office/"}, {"lab", "192.168.1.5", "192.168.1.0/24 Lab benches/laptop"},
		{"depot", "192.168.1.5", "192.168.0.0/16 Depot/"}, {"shop", "192.168.1.5", "192.168.1.0/24 /"}, {"", "192.168.1.5", "192.168.1.0/24 /"},
		{"annex", "192.168.1.9", "192.168.1.0/24 Annex office/printer"}, {"lab", "192.168.1.9", "192.168.1.0/24 Lab benches/"},
		{"annex", "10.1.0.1", "10.1.0.0/16 Data centre/"}, {"lab", "10.1.0.1", "10.1.0.0/16 The far end/"}, {"shop", "10.2.0.1", "10.2.0.0/16 Cellar/"},
		{"shop", "203.0.113.1", "203.0.113.0/24 Annex DMZ/"}, {"shop", "198.51.100.1", "198.51.0.0/16 /www"}, {"shop", "fe80::1", "fe80::/10 IPv6 link-local/"},
	} {
		there, addr := directory.At(flow.SiteOf(c.site)), netip.MustParseAddr(c.addr)
		subnet := there.SubnetOf(addr)
		if got := subnet.Prefix.String() + " " + there.SubnetName(subnet.Prefix) + "/" + there.HostName(addr); got != c.want {
			t.Errorf("%s at %q is %q, want %q", c.addr, c.site, got, c.want)
		}
		if directory.ScopeOf(addr) != subnet.Scope || directory.SiteName(flow.SiteOf(c.site)) != c.site {
			t.Errorf("%s at %q has another scope or site", c.addr, c.site)
		}
	}
	site, addr := flow.SiteOf("lab"), netip.MustParseAddr("192.168.1.5")
	if n := testing.AllocsPerRun(10, func() { directory.At(site).SubnetOf(addr) }); n > 0 && testing.CoverMode() == "" {
		t.Errorf("placing a site's host allocates %v times", n)
	}
}

func TestSitesAreBounded(t *testing.T) {
	learned := NewLearned()
	for addr := netip.MustParseAddr("10.0.0.0"); learned.AddSite(addr.String()); {
		addr = addr.Next()
	}
	directory := NewDirectory(nil).With(learned)
	if got := directory.SiteName(0xbeef); len(directory.Sites()) != maxSites || got != "0000beef" {
		t.Errorf("%d sites are named, and another is %q", len(directory.Sites()), got)
	}
}
