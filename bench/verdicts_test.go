package main

import (
	"math"
	"testing"
)

func TestQuantilesComeFromTheTicksBetweenTwoReadings(t *testing.T) {
	reading := func(upTo10, upTo20, all float64) metrics {
		const name = "flowhall_tick_seconds_bucket"
		return metrics{name + `{le="0.01"}`: upTo10, name + `{le="0.02"}`: upTo20, name + `{le="+Inf"}`: all, "go_goroutines": 9}
	}
	ticks := reading(55, 105, 150).ticksSince(reading(5, 15, 50))
	for q, want := range map[float64]float64{0.25: 5, 0.7: 15, 0.99: math.Inf(1)} {
		if got := ticks.quantile(q); got != want {
			t.Errorf("quantile %v is %v ms, want %v", q, got, want)
		}
	}
}

func TestASoakFailsOnALeakAndNotOnAReplay(t *testing.T) {
	for name, c := range map[string]struct {
		change func(r *round, number float64)
		flat   bool
	}{
		"replays":    {func(r *round, n float64) { r.heapMiB += 300 * math.Mod(n, 3) }, true},
		"heap":       {func(r *round, n float64) { r.heapMiB += 10 * n }, false},
		"resident":   {func(r *round, n float64) { r.residentMiB += 200 * n }, false},
		"goroutines": {func(r *round, n float64) { r.goroutines += n }, false},
	} {
		rounds := make([]round, fewestRounds)
		for i := range rounds {
			rounds[i] = round{heapMiB: 150, residentMiB: 500, goroutines: 25}
			c.change(&rounds[i], float64(i))
		}
		if flat := new(lab).addGrowth(rounds); flat != c.flat {
			t.Errorf("%s: flat is %v", name, flat)
		}
	}
}
