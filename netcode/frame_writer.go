package netcode

import (
	"reflect"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/flowhall/flowhall/gamestate/view"
	"github.com/flowhall/flowhall/netcode/internal/delta"
	"github.com/flowhall/flowhall/netcode/internal/wire"
)

// maxCachedLabels is the most labels that a client has to keep.
const maxCachedLabels = 4096

// A frameWriter sends what a client does not yet know of each Frame.
type frameWriter struct {
	conn      Conn
	sent      view.Update
	cached    *simplelru.LRU[view.LabelID, struct{}] // mirrors the client's labels
	strings   wire.Strings
	snapshots delta.Sender
	buffer    []byte
}

func newFrameWriter(conn Conn) *frameWriter {
	w := &frameWriter{conn: conn}
	forget := func(id view.LabelID, _ struct{}) { w.strings.Forget = append(w.strings.Forget, id) }
	w.cached, _ = simplelru.NewLRU(maxCachedLabels, forget) // fails only for a size below 1
	return w
}

func (w *frameWriter) write(frame *view.Frame, ack wire.Ack) error {
	if err := w.writeUpdate(frame.Update); err != nil {
		return err
	}
	if err := w.writeStrings(frame.Labels); err != nil {
		return err
	}
	w.snapshots.Acknowledge(ack)
	if w.buffer = w.snapshots.Append(w.buffer[:0], frame); len(w.buffer) == 0 {
		return nil
	}
	return w.conn.SendDatagram(w.buffer)
}

func (w *frameWriter) writeUpdate(current view.Update) error {
	news := false
	update := view.Update{
		Welcome:   ifChanged(current.Welcome, w.sent.Welcome, &news),
		Room:      ifChanged(current.Room, w.sent.Room, &news),
		Summary:   ifChanged(current.Summary, w.sent.Summary, &news),
		Selection: ifChanged(current.Selection, w.sent.Selection, &news),
		Roster:    ifChanged(current.Roster, w.sent.Roster, &news),
		Clock:     ifChanged(current.Clock, w.sent.Clock, &news),
		Ride:      ifChanged(current.Ride, w.sent.Ride, &news),
		Recording: ifChanged(current.Recording, w.sent.Recording, &news),
		Sources:   ifChanged(current.Sources, w.sent.Sources, &news),
		Map:       ifChanged(current.Map, w.sent.Map, &news),
		Uplink:    ifChanged(current.Uplink, w.sent.Uplink, &news),
		Alerts:    ifChanged(current.Alerts, w.sent.Alerts, &news),
		Filter:    ifChanged(current.Filter, w.sent.Filter, &news),
		Replies:   current.Replies,
	}
	if w.sent = current; !news && len(update.Replies) == 0 {
		return nil
	}
	message, err := wire.EncodeUpdate(update)
	if err != nil {
		return err
	}
	return w.conn.Send(message)
}

// ifChanged returns current, and sets news, unless it equals what was sent.
func ifChanged[T any](current, sent *T, news *bool) *T {
	if current == nil || current == sent || reflect.DeepEqual(current, sent) {
		return nil
	}
	*news = true
	return current
}

func (w *frameWriter) writeStrings(inView []view.Label) error {
	w.strings = wire.Strings{}
	for _, label := range inView {
		if _, known := w.cached.Get(label.ID); !known {
			w.cached.Add(label.ID, struct{}{})
			w.strings.Labels = append(w.strings.Labels, label)
		}
	}
	if len(w.strings.Labels) == 0 {
		return nil
	}
	return w.conn.Send(w.strings.Append(nil))
}
