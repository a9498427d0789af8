package state

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
)

// ErrMoved means that a run has gone to another Home, or is on its way there.
var ErrMoved = errors.New("the run was moved")

// MovedError is ErrMoved. Once the move has finished, it is also ErrNotFound.
type MovedError struct {
	// To is a URL or a directory.
	Name, To string
	Finished bool
}

func (e *MovedError) Error() string {
	if !e.Finished {
		return fmt.Sprintf("the move of %s to %s has not finished; to finish it, run the same `shiftwiz state move` again", e.Name, e.To)
	}
	return fmt.Sprintf("%s was moved to %s, so manage it there. To reuse the name here, run `shiftwiz forget %[1]s` first", e.Name, e.To)
}

func (e *MovedError) Is(target error) bool {
	return target == ErrMoved || e.Finished && target == ErrNotFound
}

// moveNote is a line before the journal of a run that is being moved, and is all that remains after the move.
type moveNote struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	To   string `json:"to"`
}

// moveNotePrefix has a format that is newer than any release without shared state, so those do not write the run either.
const moveNotePrefix = `{"v":2,"moved":`

func (n moveNote) line() []byte {
	// A note is plain data, which always encodes.
	text, _ := json.Marshal(n)
	return fmt.Appendf(nil, "%s%s}\n", moveNotePrefix, text)
}

// cutMoveNote returns nil and the whole text if there is no note.
func cutMoveNote(text []byte) (note *moveNote, rest []byte) {
	if !bytes.HasPrefix(text, []byte(moveNotePrefix)) {
		return nil, text
	}
	first, rest, _ := bytes.Cut(text, []byte("\n"))
	var line struct{ Moved *moveNote }
	if json.Unmarshal(first, &line) != nil || line.Moved == nil {
		return nil, text
	}
	return line.Moved, rest
}
