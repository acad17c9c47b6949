package gamestate

const (
	// A World changes once a second. Bringing 250 rooms up to it at once takes
	// several ticks' time, so beyond roomsPerTurn they take turns.
	roomsPerTurn = 8
	// maxTurns is under the ticks of a second, so that no room misses one.
	maxTurns = 18
)

// turns say which rooms may catch up with the World. At first all may.
type turns struct{ current, others int }

// NextTurn lets the next of a crowded Stage's rooms catch up with the World. Once
// it has been called, it must be in every tick.
func (s *Stage) NextTurn() {
	others := min((len(s.scenes)-1)/roomsPerTurn, maxTurns-1)
	s.turns = turns{(s.turns.current + 1) % (others + 1), others}
}

func (s *scene) hasTurn() bool { return s.number%(s.stage.turns.others+1) == s.stage.turns.current }
