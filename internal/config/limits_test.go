package config

import (
	"fmt"
	"strings"
	"testing"
)

func TestASettingMayReachItsLimitButNotPassIt(t *testing.T) {
	list := func(n int, format string) string {
		items := make([]string, n)
		for i := range items {
			items[i] = fmt.Sprintf(format, i)
		}
		return "[" + strings.Join(items, ",") + "]"
	}
	const hook = `{name: h%d, url: "https://example.org/"}`
	for _, c := range []struct{ format, last, past, says string }{
		{"webhooks: %s", list(32, hook), list(33, hook), "at most 32"},
		{"mmdb: %s", list(4096, "%d"), list(4097, "%d"), "at most 4096"},
		{"nats: {sites: %s}", list(1024, "s%d"), list(1025, "s%d"), "at most 1024"},
		{"nats: {replicas: %s}", "5", "6", "1 to 5"},
		{"nats: {stream_size: %s}", "4MiB", "4194303B", "less than 4MiB"},
		{"nats: {stream_age: %s}", "1m", "59s", "less than 1m"},
		{"sensor: {site: %s}", strings.Repeat("a", 64), strings.Repeat("a", 65), "up to 64 bytes"},
		{"sensor: {spool_size: %s}", "64KiB", "65535B", "less than 64KiB"},
		{"blocking: {approvals: %s}", "16", "17", "1 to 16"},
		{"blocking: {longest: %s}", "365d", "365d1s", "1s to 365d"},
		{"blocking: {widest_ipv4: %s}", "32", "33", "1 to 32"},
		{"blocking: {widest_ipv6: %s}", "128", "129", "1 to 128"},
		{"limits: {subnets: %s}", "8", "7", "8 to 4194304"},
		{"limits: {flows: %s}", "4194304", "4194305", "8 to 4194304"},
		{"limits: {flow_idle: %s}", "5s", "4999ms", "less than 5s"},
		{"limits: {host_idle: %s}", "5s", "4999ms", "less than 5s"},
		{"recording: {keyframe_interval: %s}", "1s", "999ms", "at least 1s"},
		{"recording: {keep_for: %s}", "1s", "999ms", "less than 1s"},
		{"exports: {exporters: {address: 192.0.2.1, sampling_rate: %s}}", "4294967295", "4294967296", "0 to 4294967295"},
	} {
		if _, err := load(t, fmt.Sprintf(c.format, c.last)); err != nil {
			t.Errorf("%s at its limit: %v", c.format, err)
		}
		if _, err := load(t, fmt.Sprintf(c.format, c.past)); err == nil || !strings.Contains(err.Error(), c.says) {
			t.Errorf("%s past its limit: %v, want %q", c.format, err, c.says)
		}
	}
}
