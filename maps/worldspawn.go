package maps

import (
	"slices"
	"strconv"
	"strings"
	"time"
)

var trafficMetrics = []string{"connections", "bytes", "packet_rate", "bit_rate"}

func (c *compiler) show() Show {
	return Show{Size: c.channel("size"), Spin: c.channel("spin"), Colour: c.channel("colour"), Bounce: c.channel("bounce")}
}

func (c *compiler) channel(name string) Channel {
	w, metricKey, minKey, maxKey := c.world, name+"Metric", name+"Min", name+"Max"
	low, lowOK := w.number(minKey)
	high, highOK := w.number(maxKey)
	channel, ranged := Channel{w.text(metricKey), low, high}, w.has(minKey) || w.has(maxKey)
	ofTraffic := slices.Contains(trafficMetrics, w.name(metricKey))
	if ofTraffic {
		channel.Metric = w.name(metricKey)
	}
	switch {
	case w.has(minKey) && !lowOK, w.has(maxKey) && !highOK, channel.Metric == "" && !ranged:
	case channel.Metric == "":
		w.faults.add(max(w.lineOf(minKey), w.lineOf(maxKey)), "%s has a range but no metric; add %q", name, metricKey)
	case !ranged && !ofTraffic:
		w.wrong(metricKey, "make it one of %s, or add %q for an outside metric", strings.Join(trafficMetrics, ", "), maxKey)
	case ranged && high <= low:
		w.faults.add(max(w.lineOf(minKey), w.lineOf(maxKey)), "the range of %s is %v to %v; make %q more than %q", name, low, high, maxKey, minKey)
	default:
		return channel
	}
	return Channel{}
}

func (c *compiler) weather() Weather {
	const usualFog = 4096
	var weather Weather
	w := c.world
	if distance, ok := w.number("fogDistance"); ok {
		weather.Fog = &Fog{Distance: distance}
	}
	if colour, ok := w.colour("fogColour"); ok {
		if weather.Fog == nil {
			weather.Fog = &Fog{Distance: usualFog}
		}
		weather.Fog.Colour = &colour
	} else if w.has("fogColour") {
		w.wrong("fogColour", `give red, green and blue, such as "0.1 0.1 0.2"`)
	}
	if hours, ok := timeOfDay(w.name("timeOfDay")); ok {
		weather.TimeOfDay = &hours
	} else if w.has("timeOfDay") {
		w.wrong("timeOfDay", `give a time such as "18:30", or hours from 0 to 24`)
	}
	return weather
}

func timeOfDay(text string) (hours float64, ok bool) {
	if text == "24" || text == "24:00" {
		return 0, true
	}
	for _, layout := range []string{"15:04", "15:04:05", "3:04pm", "3pm"} {
		if t, err := time.Parse(layout, strings.ReplaceAll(text, " ", "")); err == nil {
			return float64(t.Hour()) + float64(t.Minute())/60, true
		}
	}
	hours, err := strconv.ParseFloat(text, 64)
	return hours, err == nil && hours >= 0 && hours < 24
}
