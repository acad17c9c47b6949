package gamestate

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/flowhall/flowhall/hierarchy"
	"github.com/flowhall/flowhall/hierarchy/detect"
	"github.com/flowhall/flowhall/hosts"
)

// Snapshot returns the World's whole state. Two Worlds are the same exactly if
// their snapshots are.
func (w *World) Snapshot() []byte {
	const bytesPerNode = 24
	head, _ := json.Marshal(w.setup) // its types cannot fail
	b := make([]byte, 0, len(head)+bytesPerNode*(w.Size()+8))
	b = append(binary.AppendUvarint(b, uint64(len(head))), head...)
	return w.tree.AppendSnapshot(w.detectors.AppendSnapshot(w.learned.AppendSnapshot(b)))
}

// Restore returns the World of a Snapshot.
func Restore(snapshot []byte) (*World, error) {
	setup, rest, err := parseSetup(snapshot)
	if err != nil {
		return nil, err
	}
	learned, rest, err := hosts.RestoreLearned(rest)
	if err != nil {
		return nil, err
	}
	detectors, rest, err := detect.Restore(rest)
	if err != nil {
		return nil, err
	}
	tree, err := hierarchy.Restore(rest, setup.Settings.Limits, hosts.NewDirectory(setup.Inventory).With(learned))
	if err != nil {
		return nil, err
	}
	w := &World{setup: setup, learned: learned, tree: tree, detectors: detectors}
	w.configureDetectors()
	return w, nil
}

func parseSetup(snapshot []byte) (s setup, rest []byte, err error) {
	length, n := binary.Uvarint(snapshot)
	if n <= 0 || length > uint64(len(snapshot)-n) {
		return s, nil, errors.New("the snapshot is cut off")
	}
	if err := json.Unmarshal(snapshot[n:][:length], &s); err != nil {
		return s, nil, fmt.Errorf("the snapshot is malformed: %w", err)
	}
	s.People = s.People[:min(len(s.People), maxPeople)]
	s.Metrics = s.Metrics[:min(len(s.Metrics), maxMetrics)]
	s.Objects, s.Muted = s.Objects[:min(len(s.Objects), maxObjectStates)], s.Muted[:min(len(s.Muted), maxObjectStates)]
	s.Chat = s.Chat[:min(len(s.Chat), maxChatLines)]
	for i, line := range s.Chat {
		s.Chat[i].User, s.Chat[i].Kind, s.Chat[i].Text = clippedTo(line.User, 2*maxNameLen), clipped(line.Kind), clippedTo(line.Text, MaxChatText+len("…"))
	}
	s.Positions.List = s.Positions.List[:min(len(s.Positions.List), hosts.MaxPositions)]
	return s, snapshot[n:][length:], nil
}
