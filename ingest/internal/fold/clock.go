package fold

import "slices"

const (
	// grace is how long a second stays open after its end, in nanoseconds, for
	// packets that queues or merged interfaces put slightly out of order.
	grace = 250e6

	// witnesses is how many later packets judge a jump forward. If the move
	// would make half of them late, the jump is a lone one.
	witnesses = 4

	// lastLeap is the longest jump, in seconds, that is believed of the very
	// last packet, which has no witness.
	lastLeap = 24 * 60 * 60
)

// release counts held packets, up to one that may move the tick and has fewer
// than the needed witnesses.
func (f *Folder) release(needed int) {
	for len(f.held) > 0 {
		p, later := &f.held[0], f.held[1:]
		if p.Time >= f.horizon {
			if len(later) < needed {
				return
			}
			f.judge(p, later)
		}
		f.count(p, 1)
		f.held = slices.Delete(f.held, 0, 1)
	}
}

// judge moves the tick up to p, unless the later packets speak against it.
func (f *Folder) judge(p *Packet, later []Packet) {
	target := max(p.Time-grace, 0) / 1e9
	against, earliest := 0, target
	for i := range later {
		if time := later[i].Time / 1e9; time < target {
			against, earliest = against+1, min(earliest, time)
		}
	}
	first := f.horizon == 0
	switch {
	case len(later) == 0:
		if first || target-f.tick <= lastLeap {
			f.advance(target)
		}
	case 2*against < len(later):
		f.advance(target)
	case first:
		f.advance(earliest)
	}
}

// advance moves the tick, and closes every second but that one and the next.
func (f *Folder) advance(tick int64) {
	f.closeWhere(func(s *second) bool { return s.time != tick && s.time != tick+1 }, tick)
	f.tick, f.horizon = tick, (tick+1)*1e9+grace
}
