package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/clock"
)

const (
	// leastMemory lets a rule that is added later look further back than those before it.
	leastMemory = 10 * time.Minute
	// tick is how finely the history dates what the passing of time does.
	tick = time.Second
)

// The history is a file for each moment of change, holding the world as it was until then.
func (s *Sandbox) pastDir() string { return filepath.Join(s.faultsDir(), "history") }

func (s *Sandbox) pastFile(until time.Time) string {
	return filepath.Join(s.pastDir(), fmt.Sprintf("%020d", until.UnixNano()))
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// memory is how much history to keep: none, unless a rule looks back.
func (s *Sandbox) memory() (memory time.Duration, err error) {
	rules, err := s.rules()
	if err != nil {
		return 0, err
	}
	for _, rule := range *rules {
		for _, m := range rule.mishaps() {
			if m.looksBack != nil {
				memory = max(memory, m.time(), leastMemory)
			}
		}
	}
	return memory, nil
}

// moments lists those at which the world has changed, oldest first.
func (s *Sandbox) moments() (all []time.Time, err error) {
	files, err := os.ReadDir(s.pastDir())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, file := range files {
		if nanoseconds, err := strconv.ParseInt(file.Name(), 10, 64); err == nil {
			all = append(all, time.Unix(0, nanoseconds))
		}
	}
	return all, err
}

// catchUp settles the world. Under a history it goes tick by tick, so that an install that
// ended while nobody asked is dated to its end, and not to the next request. A change is dated
// to the start of its tick, so that no read is staler than its rule says.
func (s *Sandbox) catchUp(w *world, now clock.Clock, memory time.Duration) error {
	from := later(s.settled, now.Now.Add(-memory))
	for done := false; !done; {
		step := clock.Clock{Now: from.Add(tick), Speed: now.Speed}
		if done = !step.Now.Before(now.Now) || math.IsInf(now.Speed, 1); done {
			step = now
		}
		if w.settle(step) {
			if err := s.save(w, from, memory); err != nil {
				return err
			}
		}
		from = step.Now
	}
	s.settled = now.Now
	return nil
}

// save stores a world that changed at a moment, and keeps the one that it replaces.
func (s *Sandbox) save(w *world, at time.Time, memory time.Duration) error {
	if memory > 0 {
		if err := s.remember(at, memory); err != nil {
			s.store.Discard()
			return fmt.Errorf("keeping the sandbox's history: %w", err)
		}
	}
	return s.store.Save(w)
}

func (s *Sandbox) remember(until time.Time, memory time.Duration) error {
	moments, err := s.moments()
	oldest := until.Add(-memory)
	for _, moment := range moments {
		if moment.Before(oldest) {
			err = errors.Join(err, os.Remove(s.pastFile(moment)))
		}
		// Another process may have written since this one last settled.
		until = later(until, moment)
	}
	return errors.Join(err, os.MkdirAll(s.pastDir(), 0o700), s.store.Keep(s.pastFile(until)))
}

// recall gives the world as it was then, or nil if nothing has changed since.
// A caller that changes it must discard it from s.past.
func (s *Sandbox) recall(then time.Time) (*world, error) {
	moments, err := s.moments()
	for _, moment := range moments {
		if moment.After(then) {
			return s.past.LoadFrom(s.pastFile(moment))
		}
	}
	return nil, err
}
