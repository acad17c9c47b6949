package replay

import (
	"slices"

	"github.com/flowhall/flowhall/gamestate"
)

// A rank says how much a deed matters. None crowds out one of a higher rank.
type rank int

const (
	wandering rank = iota // coming, going, looking and steering a replay
	ordinary
	grave // blocks, incidents and acknowledgements
	ranks
)

// maxDeedMarks is the most seconds of one stretch with a mark of each rank.
var maxDeedMarks = [ranks]int{wandering: 256, ordinary: 1024, grave: 1024}

func rankOf(deed gamestate.Message) rank {
	switch deed := deed.(type) {
	case gamestate.Joined, gamestate.Left, gamestate.Entered:
		return wandering
	case gamestate.Acted:
		if deed.Person != 0 && !deed.Aloud {
			return wandering
		}
	case gamestate.Blocking, gamestate.IncidentNoted, gamestate.Acknowledged:
		return grave
	}
	return ordinary
}

// deedMarks has for each rank, in order of time, at most one Mark for a second.
type deedMarks [ranks][]Mark

func (d *deedMarks) add(r rank, mark Mark) {
	if last := len(d[r]) - 1; last >= 0 && d[r][last].Time.Equal(mark.Time) {
		d[r][last].More++
	} else if len(d[r]) < maxDeedMarks[r] {
		d[r] = append(d[r], mark)
	}
}

func (d *deedMarks) any() bool {
	return slices.ContainsFunc(d[:], func(marks []Mark) bool { return len(marks) > 0 })
}

// addDeeds names each bucket's Mark after its first deed of the highest rank.
func (t *Timeline) addDeeds(stretches []stretch) {
	byBucket := make([]Mark, len(t.Bytes))
	for r := ranks - 1; r >= wandering; r-- {
		for i := range stretches {
			for _, mark := range stretches[i].actions[r] {
				if bucket, within := t.bucket(mark.Time.Unix()); within && byBucket[bucket].Name == "" {
					byBucket[bucket] = mark
				} else if within {
					byBucket[bucket].More += 1 + mark.More
				}
			}
		}
	}
	t.Actions = slices.DeleteFunc(byBucket, func(mark Mark) bool { return mark.Name == "" })
}
