package replay

import (
	"github.com/flowhall/flowhall/aar"
	"github.com/flowhall/flowhall/gamestate"
	"github.com/flowhall/flowhall/hierarchy/detect"
	"github.com/flowhall/flowhall/ingest/flow"
)

const (
	// A keyframe is due after this many records, which a seek steps through in
	// about 150 ms, or after twice as many as the World has nodes if that is
	// more, so that keyframes never outweigh the traffic between them.
	workPerKeyframe = 250_000
	workPerNode     = 2

	// alertInterval is how many seconds an alert's logged evidence may be behind.
	alertInterval = 10

	// endOfSecond is the fraction at which a second is over. People's deeds come
	// before it, and a log's closing keyframe at it.
	endOfSecond = 0.999
)

// The names of the keyframes that nobody asked for.
const (
	firstKeyframe     = "Start"
	automaticKeyframe = "Automatic"
	resumingKeyframe  = "After a gap"
	closingKeyframe   = "End"
)

// An entry is one thing for a scribe to write.
type entry struct {
	time    float64
	message gamestate.Message
	spent   *flow.Batch  // is to be recycled
	synced  chan<- error // is told when all before is on disk
	round   *round       // ends a round of sensors' Batches. Without any of the four, a keyframe:

	name     string
	snapshot []byte
	afterGap bool
	nextLog  string // if set, it ends this log and starts that one
}

// A recorder steps a World and hands each message to a scribe, with keyframes
// between seconds. The World's goroutine owns it.
type recorder struct {
	world  *gamestate.World
	logger *aar.ServerLogger
	// hand reports whether the scribe took the entry. After it did not, the log
	// has a gap, and goes on with a keyframe.
	hand    func(entry) bool
	perform func(gamestate.Effect) // or nil

	second   int64 // of the last message
	begun    bool
	lost     bool
	work     int   // since the last keyframe
	alertsAt int64 // when the open alerts were last logged
}

// step logs and applies a message, at a time not before the last one's second.
func (r *recorder) step(time float64, message gamestate.Message) {
	r.note(time, message)
	for _, effect := range r.world.Step(message) {
		if alert, ok := effect.(gamestate.Alert); ok {
			r.note(time, gamestate.Alerted(alert))
		}
		if r.perform != nil {
			r.perform(effect)
		}
	}
	if r.second-r.alertsAt >= alertInterval {
		r.noteAlerts(time, r.alertsAt)
	}
}

// noteAlerts logs the alerts that go on and have evidence since a second.
func (r *recorder) noteAlerts(time float64, since int64) {
	for _, alert := range r.world.Alerts() {
		if alert.State != detect.Closed && alert.End.Unix() >= since {
			r.lost = r.lost || !r.hand(entry{time: time, message: gamestate.Alerted(alert)})
		}
	}
	r.alertsAt = int64(time)
}

// note logs a message that is about to be applied.
func (r *recorder) note(time float64, message gamestate.Message) {
	if second := int64(time); second > r.second || !r.begun {
		r.beginSecond(second)
	}
	r.lost = r.lost || !r.hand(entry{time: time, message: message})
	if traffic, ok := message.(gamestate.Traffic); ok {
		r.work += len(traffic.Records)
	}
	r.work++
}

func (r *recorder) beginSecond(second int64) {
	busy := r.work >= max(workPerKeyframe, workPerNode*r.world.Size())
	if r.logger.KeyframeDue(float64(second), busy) || r.lost || !r.begun {
		r.keyframe(entry{time: float64(second), name: automaticKeyframe})
	}
	r.second, r.begun = second, true
}

// keyframe completes an entry with the World's state, and hands it on.
func (r *recorder) keyframe(e entry) {
	last := e.name == closingKeyframe
	if r.lost {
		e.afterGap, e.name = true, resumingKeyframe
	}
	e.snapshot = r.world.Snapshot()
	if r.lost, r.work = !r.hand(e), 0; !last {
		r.noteAlerts(e.time, 0)
	}
}

// finish ends the log with a keyframe, against which verify checks the last
// stretch and from which a server carries on.
func (r *recorder) finish() {
	if !r.begun {
		r.beginSecond(r.world.Now())
	}
	end := float64(r.second) + endOfSecond
	r.noteAlerts(end, r.alertsAt)
	r.keyframe(entry{time: end, name: closingKeyframe})
}

// A scribe encodes entries for a logger. One goroutine owns it.
type scribe struct {
	logger     *aar.ServerLogger
	controller *aar.LogController
	encoder    encoder
	currentMap *gamestate.Map // written once a log, after its first keyframe
	last       float64
	trailer    []byte // follows the state in each keyframe
}

func newScribe(stream aar.LogStream, currentMap *gamestate.Map) *scribe {
	logger := aar.NewServerLogger(stream, nil)
	return &scribe{logger: logger, controller: logger.Controller(""), currentMap: currentMap}
}

// write returns an error if the recording ended.
func (s *scribe) write(e entry) error {
	defer func() { s.last = max(s.last, e.time) }()
	if e.message != nil {
		return s.writeMessage(e.time, e.message)
	}
	state := append(encodeState(e.snapshot), s.trailer...)
	if e.afterGap {
		s.logger.MarkGap()
	}
	if e.nextLog != "" {
		if !e.afterGap {
			_ = s.logger.RecordKeyframe(closingKeyframe, float64(int64(s.last))+endOfSecond, state) // the next log may fare better
		}
		if err := s.logger.Rotate(e.nextLog); err != nil {
			return err
		}
	}
	s.encoder.batches.Reset()
	first := s.controller.Status().Messages == 0
	if first {
		e.name = firstKeyframe
	}
	if err := s.logger.RecordKeyframe(e.name, e.time, state); err != nil || !first || s.currentMap == nil {
		return err
	}
	return s.writeMessage(e.time, *s.currentMap)
}

func (s *scribe) writeMessage(time float64, message gamestate.Message) error {
	if m, ok := message.(gamestate.Map); ok {
		s.currentMap = &m
	}
	m, err := s.encoder.encode(time, message)
	if err != nil {
		s.logger.MarkGap()
		return err
	}
	return s.logger.Record(m)
}
