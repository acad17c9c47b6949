package replay

import (
	"testing"
	"time"

	"github.com/flowhall/flowhall/aar"
)

func TestHoldsKeepLogsFromAgeAndSizeWhileTheirQuotaLasts(t *testing.T) {
	var segments []*Segment // a to f, of 10 seconds and 100 bytes each
	for i := range 6 {
		index := aar.Index{Keyframes: []aar.Keyframe{{Time: float64(10 * i)}}, End: float64(10*i) + 9.999, Closed: true}
		segments = append(segments, &Segment{Index: index, Path: string(rune('a' + i)), Size: 100})
	}
	for _, c := range []struct {
		holds   Holds
		dropped string
	}{
		{Holds{}, "edcba"},
		{Holds{[]Hold{{10, 30}}, 1000}, "eda"},
		{Holds{[]Hold{{9, 31}, {0, 5}}, 400}, "e"},
		{Holds{[]Hold{{30, 31}, {0, 99}}, 300}, "ec"},
		{Holds{[]Hold{{50, 99}}, 1000}, "edcba"},
	} {
		for _, retention := range []Retention{{MaxAge: time.Second, MaxSize: 1 << 30}, {MaxAge: time.Hour, MaxSize: 100}} {
			dropped := ""
			for _, segment := range retention.expired(c.holds.unheld(segments), utc(100)) {
				dropped += segment.Path
			}
			if dropped != c.dropped {
				t.Errorf("%+v under %+v drops %s, want %s", c.holds, retention, dropped, c.dropped)
			}
		}
	}
}
