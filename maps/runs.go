package maps

import (
	"cmp"
	"slices"
)

// roomsByRuns returns the middle rooms of host entities that stand, in the order
// of roomNo, in one clear cluster for each room. Otherwise it returns nil.
func (c *compiler) roomsByRuns(middles []*room) map[*entity]*room {
	const wider = 1.5 // the gaps between clusters, against those within
	virtual := those(c.hosts, c.isVirtual)
	if len(middles) < 2 || len(virtual) <= len(middles) || !slices.ContainsFunc(middles, func(r *room) bool { return !r.closed() }) ||
		!c.work.spend(len(virtual)*(MaxPlaces+len(middles))) {
		return nil
	}
	slices.SortStableFunc(virtual, func(a, b *entity) int { return a.count("roomNo") - b.count("roomNo") })
	gaps := slices.Repeat([]float64{farAway}, len(virtual)) // to the nearest that came before
	for i, host := range virtual {
		for _, earlier := range virtual[max(0, i-MaxPlaces):i] {
			gaps[i] = min(gaps[i], host.origin.distance(earlier.origin))
		}
	}
	sorted := slices.Sorted(slices.Values(gaps))
	within, between := sorted[len(gaps)-len(middles)-1], sorted[len(gaps)-len(middles)]
	if between <= wider*within {
		return nil
	}
	rooms, confirmed, run := map[*entity]*room{}, map[*room]bool{}, -1
	for i, host := range virtual {
		if gaps[i] >= between {
			run++
		}
		rooms[host] = middles[run]
		nearest := slices.MinFunc(middles, func(a, b *room) int {
			return cmp.Compare(a.anchor.distance(host.origin), b.anchor.distance(host.origin))
		})
		if nearest == middles[run] {
			confirmed[nearest] = true
		}
	}
	if len(confirmed) < len(middles) {
		return nil
	}
	return rooms
}
