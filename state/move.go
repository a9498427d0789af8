package state

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"os"
)

// ErrCannotMove means that a move was refused, and that the run is where it was.
var ErrCannotMove = errors.New("nothing was moved")

// Move moves a run with its secrets and its export mark. It is safe to interrupt and repeat, and the run is never writable
// in both places: the destination notes the move's id, the source is closed with a note, the run is copied with that
// note, the destination notes the arrival and is opened, and the source is emptied.
func Move(ctx context.Context, name string, from, to Home) error {
	if from.String() == to.String() {
		return fmt.Errorf("%w, because %s is already in %s", ErrCannotMove, name, to)
	}
	if _, err := from.Read(name); err != nil && !errors.Is(err, ErrMoved) {
		return err
	}
	return from.withClaim(name, func(source claim) error {
		return to.withClaim(name, func(target claim) error {
			return (&move{name: name, from: from, to: to, source: source, target: target}).run(ctx)
		})
	})
}

// move holds the claims on both places.
type move struct {
	name           string
	from, to       Home
	source, target claim
	// note is the source's, and text is its journal without the note.
	note *moveNote
	text []byte
	// arrivals are the target's.
	arrivals map[string]bool
}

func (m *move) run(ctx context.Context) error {
	text, place, err := m.source.journal()
	if err != nil {
		return err
	}
	m.note, text = cutMoveNote(text)
	run, whole, err := replay(place, text, true)
	if err != nil {
		return err
	}
	m.text = text[:whole]
	if m.arrivals, err = m.target.arrivals(); err != nil {
		return err
	}
	arrived := false
	if m.note != nil {
		var expected bool
		// Only the id proves that this is the same destination, because two machines can have the same directory.
		if arrived, expected = m.arrivals[m.note.ID]; !expected || !arrived && run.Seq == 0 {
			return &MovedError{Name: m.name, To: printable(m.note.To), Finished: run.Seq == 0}
		}
	} else if run.Seq == 0 {
		return fmt.Errorf("%w: %q", ErrNotFound, m.name)
	}
	if !arrived {
		if err := m.deliver(ctx, run); err != nil {
			return err
		}
	}
	if err := m.openTarget(); err != nil {
		return err
	}
	return m.emptySource()
}

// deliver copies the run. Until the arrival is noted, nothing can have changed the copy, so it may be written again.
func (m *move) deliver(ctx context.Context, run *Run) error {
	there, err := m.occupant()
	switch {
	case err != nil:
		return err
	case there.Seq > 0 && (!there.Ended(PhaseDestroyed) || len(there.LiveNodes()) > 0):
		if m.note != nil {
			// The run never arrived, so the source is still its only copy.
			if err := m.source.replaceJournal(m.text); err != nil {
				return err
			}
		}
		return fmt.Errorf("%w, because %s already has a cluster or RoleConfig named %s; destroy or forget that one first",
			ErrCannotMove, m.to, m.name)
	}
	secrets, err := m.from.Secrets(m.name)
	if err != nil {
		return err
	}
	mark, err := m.from.runs().exportMark(m.name)
	if err != nil {
		return err
	}
	for _, step := range []func() error{
		func() error { return m.closeSource(run.Name) },
		func() error { return m.to.runs().dropSecrets(m.name) },
		func() error { return m.to.SaveSecrets(m.name, secrets) },
		func() error { return m.target.setExportMark(mark) },
		func() error { return m.target.replaceJournal(append(m.note.line(), m.text...)) },
		func() error { return m.noteArrival(true) },
	} {
		if err := context.Cause(ctx); err != nil {
			return err
		}
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

// occupant returns the target's run, which is zero if there is none.
func (m *move) occupant() (*Run, error) {
	text, place, err := m.target.journal()
	if err != nil {
		return nil, err
	}
	if note, rest := cutMoveNote(text); note != nil {
		// The run may be coming back from a move that stopped after its arrival.
		arrivals, err := m.source.arrivals()
		if err != nil || len(rest) == 0 || arrivals[note.ID] || m.isOwn(note) {
			return &Run{}, err
		}
	}
	run, _, err := replay(place, text, true)
	return run, err
}

func (m *move) isOwn(note *moveNote) bool {
	return m.note != nil && note != nil && note.ID == m.note.ID
}

// openTarget changes nothing if an earlier attempt has opened it, whatever has become of the run since.
func (m *move) openTarget() error {
	text, _, err := m.target.journal()
	if note, rest := cutMoveNote(text); err == nil && m.isOwn(note) {
		return m.target.replaceJournal(rest)
	}
	return err
}

func (m *move) closeSource(name string) error {
	if m.note != nil {
		return nil
	}
	m.note = &moveNote{ID: rand.Text(), Name: name, To: m.to.String()}
	if err := m.noteArrival(false); err != nil {
		return err
	}
	return m.source.replaceJournal(append(m.note.line(), m.text...))
}

func (m *move) noteArrival(arrived bool) error {
	arrivals := map[string]bool{}
	maps.Copy(arrivals, m.arrivals)
	arrivals[m.note.ID] = arrived
	return m.target.setArrivals(arrivals)
}

func (m *move) emptySource() error {
	if err := errors.Join(m.from.DropSecrets(m.name), os.RemoveAll(m.from.healthPath(m.name))); err != nil {
		return err
	}
	if err := m.source.setExportMark(""); err != nil {
		return err
	}
	return m.source.replaceJournal(m.note.line())
}
