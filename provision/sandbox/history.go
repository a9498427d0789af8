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
	// minRetention lets a rule that is added later read further back than the existing rules do.
	minRetention = 10 * time.Minute
	// tick is the precision with which the history dates the changes that happen over time.
	tick = time.Second
)

// pastDir contains the history: one file for each change, with the world as it was before that change.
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

// retention returns how much history to keep, which is none unless a rule returns stale data.
func (s *Sandbox) retention() (retention time.Duration, err error) {
	rules, err := s.rules()
	if err != nil {
		return 0, err
	}
	for _, rule := range *rules {
		for _, m := range rule.injections() {
			if m.staleWorld != nil {
				retention = max(retention, m.time(), minRetention)
			}
		}
	}
	return retention, nil
}

// changeTimes lists the times at which the world changed, oldest first.
func (s *Sandbox) changeTimes() (all []time.Time, err error) {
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

// catchUp settles the world. When history is kept, it advances tick by tick, so that an install that ended between requests
// is dated to its end and not to the next request. A change is dated to the start of its tick, so that no read is staler
// than its rule allows.
func (s *Sandbox) catchUp(w *world, now clock.Clock, retention time.Duration) error {
	from := later(s.settled, now.Now.Add(-retention))
	for done := false; !done; {
		step := clock.Clock{Now: from.Add(tick), Speed: now.Speed}
		if done = !step.Now.Before(now.Now) || math.IsInf(now.Speed, 1); done {
			step = now
		}
		if w.settle(step) {
			if err := s.save(w, from, retention); err != nil {
				return err
			}
		}
		from = step.Now
	}
	s.settled = now.Now
	return nil
}

// save stores a world that changed at the given time, and adds the previous world to the history.
func (s *Sandbox) save(w *world, at time.Time, retention time.Duration) error {
	if retention > 0 {
		if err := s.addToHistory(at, retention); err != nil {
			s.store.Discard()
			return fmt.Errorf("keeping the sandbox's history: %w", err)
		}
	}
	return s.store.Save(w)
}

func (s *Sandbox) addToHistory(until time.Time, retention time.Duration) error {
	changeTimes, err := s.changeTimes()
	oldest := until.Add(-retention)
	for _, changeTime := range changeTimes {
		if changeTime.Before(oldest) {
			err = errors.Join(err, os.Remove(s.pastFile(changeTime)))
		}
		// Another process may have written since this one last settled.
		until = later(until, changeTime)
	}
	return errors.Join(err, os.MkdirAll(s.pastDir(), 0o700), s.store.Keep(s.pastFile(until)))
}

// worldAt returns the world as it was at the given time, or nil if nothing has changed since. A caller that modifies the
// result must discard it from s.past.
func (s *Sandbox) worldAt(then time.Time) (*world, error) {
	changeTimes, err := s.changeTimes()
	for _, changeTime := range changeTimes {
		if changeTime.After(then) {
			return s.past.LoadFrom(s.pastFile(changeTime))
		}
	}
	return nil, err
}
