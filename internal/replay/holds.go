package replay

import "slices"

// A Hold keeps the logs of the seconds [From, To) from being dropped.
type Hold struct{ From, To int64 }

func (h Hold) covers(s *Segment) bool { return int64(s.Start()) < h.To && int64(s.End) >= h.From }

// Holds are served in order, each from its oldest log on, while Quota lasts.
type Holds struct {
	List  []Hold
	Quota int64 // bytes
}

// SetHolds replaces the Holds. No log that they keep is dropped after it returns.
func (a *Archive) SetHolds(holds Holds) {
	a.editing.Lock()
	defer a.editing.Unlock()
	a.holds = holds
}

// Kept returns the logs that are held.
func (h Holds) Kept(segments []*Segment) map[*Segment]bool {
	kept, left := map[*Segment]bool{}, h.Quota
	for _, hold := range h.List {
		for _, segment := range segments {
			if kept[segment] || !hold.covers(segment) {
				continue
			}
			size := segment.DiskSize()
			if size > left {
				break
			}
			kept[segment], left = true, left-size
		}
	}
	return kept
}

// Sizes returns the bytes of the Hold's logs that are kept, and of the others.
func (h Hold) Sizes(segments []*Segment, kept map[*Segment]bool) (safe, atRisk int64) {
	for _, segment := range segments {
		if h.covers(segment) && kept[segment] {
			safe += segment.DiskSize()
		} else if h.covers(segment) {
			atRisk += segment.DiskSize()
		}
	}
	return safe, atRisk
}

// unheld returns the logs that retention decides on. The newest is among them,
// since it always stays and no other may be taken for it.
func (h Holds) unheld(segments []*Segment) []*Segment {
	kept := h.Kept(segments)
	return slices.DeleteFunc(slices.Clone(segments), func(s *Segment) bool { return kept[s] && s != segments[len(segments)-1] })
}
