package main

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

// A histogram has, for each bound in milliseconds, how many ticks took at most that.
type histogram map[float64]float64

// ticksSince returns the ticks between two readings.
func (m metrics) ticksSince(before metrics) histogram {
	h := histogram{}
	for name, count := range m {
		if bound, is := strings.CutPrefix(name, `flowhall_tick_seconds_bucket{le="`); is {
			seconds, _ := strconv.ParseFloat(strings.TrimSuffix(bound, `"}`), 64)
			h[seconds*1000] = count - before[name]
		}
	}
	return h
}

func (h histogram) count() float64 { return h[math.Inf(1)] }

// quantile takes the ticks of a bucket to be spread evenly over it. Beyond the
// last bound it gives infinity.
func (h histogram) quantile(q float64) float64 {
	var lower float64
	for _, upper := range slices.Sorted(maps.Keys(h)) {
		if rank := q * h.count(); h[upper] >= rank {
			return lower + (upper-lower)*(rank-h[lower])/(h[upper]-h[lower])
		}
		lower = upper
	}
	return math.NaN()
}
