package incidents

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/flowhall/flowhall/gamestate"
	"github.com/flowhall/flowhall/internal/replay"
)

// notesInWords is how many notes an export also has as lines for log dump.
const notesInWords = 100

// readCarried takes in the incidents at the head of the opened logs, and those of
// the data folder that they lie in.
func (s *Store) readCarried() {
	texts, err := s.options.Archive.Carried()
	var files []file
	for _, text := range texts {
		f, parseErr := parseFile(text)
		if err = errors.Join(err, parseErr); parseErr == nil {
			files = append(files, f)
		}
	}
	if path, isFolder := s.options.Archive.Path(); isFolder && filepath.Base(path) == replay.LogsFolder {
		more, problems, folderErr := readFolder(OwnFolder(filepath.Dir(path)))
		files, s.damaged, err = append(files, more...), append(s.damaged, problems...), errors.Join(err, folderErr)
	}
	if err != nil {
		s.damaged = append(s.damaged, "an incident in the opened recording is left out: "+err.Error())
	}
	for _, f := range files[:min(len(files), maxIncidents)] {
		if known := s.entries[f.Incident.ID]; known == nil || known.Incident.Revision < f.Incident.Revision {
			s.entries[f.Incident.ID] = &entry{file: f, carried: true}
		}
	}
}

// Present returns the moment at which an open range ends: now, or the last second
// of an opened recording.
func (s *Store) Present() time.Time {
	if _, end, recorded := s.options.Archive.Catalogue().Span(); recorded && s.options.Session != nil {
		return time.Unix(end, 0).UTC()
	}
	return now()
}

// forExport returns an incident with all its actions so far, and the seconds
// [from, to) of its range that have passed. Those are in the log by then.
func (s *Store) forExport(ctx context.Context, id string) (in *Incident, from, to int64, err error) {
	if in, err = s.incident(id); err != nil {
		return nil, 0, 0, err
	}
	from, to = in.From.Unix(), min(secondOr(in.To), s.Present().Unix()+1)
	s.options.Archive.Await(to)
	if err := s.Gather(ctx); err != nil {
		return nil, 0, 0, err
	}
	in, err = s.incident(id)
	return in, from, to, err
}

// WriteLog writes the range of an incident as a log that carries it. It returns the
// message to be logged.
func (s *Store) WriteLog(ctx context.Context, id, user string, output replay.Output, warn func(string)) (gamestate.IncidentNoted, error) {
	in, from, to, err := s.forExport(ctx, id)
	if err != nil {
		return gamestate.IncidentNoted{}, err
	}
	head := noted(in, user, fmt.Sprintf("handed on %s at %s: %s, owned by %s; notes: %d, views: %d, actions: %d",
		in.name(), stamp(now()), in.Status, in.Owner, len(in.Notes), len(in.Views), len(in.Actions)), false)
	if head.Whole, err = (file{Incident: in}).encode(); err != nil {
		return gamestate.IncidentNoted{}, err
	}
	messages := []gamestate.IncidentNoted{head}
	for _, note := range in.Notes[max(len(in.Notes)-notesInWords, 0):] {
		messages = append(messages, noted(in, note.Author, "noted on "+in.name()+" at "+stamp(note.Time)+": "+oneLine(note.Text), false))
	}
	if err := s.options.Archive.HandOn(ctx, from, to, messages, output, warn); err != nil {
		return gamestate.IncidentNoted{}, refuse(ErrConflict, "%v", err)
	}
	return noted(in, user, "exported "+in.name()+" with its log", false), nil
}
