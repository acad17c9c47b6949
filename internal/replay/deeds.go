package replay

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"net/netip"

	"github.com/flowhall/flowhall/aar"
	"github.com/flowhall/flowhall/gamestate"
)

// A Deed is something that a person did, as it was logged.
type Deed struct {
	Line
	Message  gamestate.Message
	Concerns []netip.Prefix // the addresses that it is about, if it tells
	Site     string         // their site, if it tells
}

// Concerning is a message that acts on the network or on some of its addresses.
type Concerning interface{ Concerns() []netip.Prefix }

// Deeds visits the deeds of the seconds [from, to) in order. It reads only the
// stretches that have any, and returns the first second that may yet get more.
func (a *Archive) Deeds(ctx context.Context, from, to int64, visit func(Deed)) (next int64, err error) {
	_, stretches, err := a.summarise(ctx)
	if err != nil || len(stretches) == 0 {
		return from, err
	}
	for i := range stretches {
		if s := &stretches[i]; s.actions.any() && s.end >= from && int64(s.keyframe.Time) < to {
			err := s.deeds(ctx, func(deed Deed) {
				if second := deed.Time.Unix(); from <= second && second < to {
					visit(deed)
				}
			})
			if err != nil && !errors.Is(err, fs.ErrNotExist) { // else it was dropped just now
				return from, err
			}
		}
	}
	last := &stretches[len(stretches)-1]
	if last.segment.Closed {
		return last.end + 1, nil
	}
	return last.end, nil
}

func (s *stretch) deeds(ctx context.Context, visit func(Deed)) error {
	r, err := openSegment(s.segment, "")
	if err != nil {
		return err
	}
	defer r.close()
	if _, err := r.jump(s.keyframe); err != nil {
		return err
	}
	// An acknowledgement learns its hosts from the note of its alert, which follows it.
	var deeds []Deed
	flush := func() {
		for _, deed := range deeds {
			visit(deed)
		}
		deeds = deeds[:0]
	}
	defer flush()
	return r.each(func(m *aar.Message) error {
		switch {
		case m.Keyframe != nil:
			return io.EOF
		case m.ID == alertedID && len(deeds) > 0:
			acknowledged, _ := deeds[0].Message.(gamestate.Acknowledged)
			if alert, ok := r.decode(m).(gamestate.Alerted); ok && alert.ID == acknowledged.ID {
				deeds[0].Concerns, deeds[0].Site = HostsOfAlert(gamestate.Alert(alert)), alert.SiteName
			}
		case isDeed(m.ID):
			flush()
			message := r.decode(m)
			deed := Deed{Line: describe(m, message), Message: message}
			if concerning, ok := message.(Concerning); ok {
				deed.Concerns = concerning.Concerns()
			}
			deeds = append(deeds, deed)
		}
		return ctx.Err()
	})
}

// HostsOfAlert returns an alert's source and target, as far as they are addresses or prefixes.
func HostsOfAlert(alert gamestate.Alert) (prefixes []netip.Prefix) {
	for _, end := range []string{alert.Source, alert.Target} {
		if prefix, err := netip.ParsePrefix(end); err == nil {
			prefixes = append(prefixes, prefix)
		} else if addr, err := netip.ParseAddr(end); err == nil {
			prefixes = append(prefixes, netip.PrefixFrom(addr, addr.BitLen()))
		}
	}
	return prefixes
}
