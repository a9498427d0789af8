package sandbox

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/natefinch/atomic"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/clock"
	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/wire"
)

// The past is a file for each moment of change, holding the world as it was until then.
// It is kept only while a fault looks back, and only as far as one does.
func (s *Sandbox) pastDir() string { return filepath.Join(s.faultsDir(), "past") }

func moment(at time.Time) string { return fmt.Sprintf("%020d", at.UnixNano()) }

// remember notes a world that is about to change. It needs the store's lock.
func (s *Sandbox) remember(w *world, now time.Time, memory time.Duration) error {
	files, err := os.ReadDir(s.pastDir())
	if err != nil {
		return err
	}
	for _, file := range files {
		if file.Name() == moment(now) {
			return nil
		}
		if file.Name() < moment(now.Add(-memory)) {
			if err := os.Remove(filepath.Join(s.pastDir(), file.Name())); err != nil {
				return err
			}
		}
	}
	text, err := json.Marshal(w)
	if err != nil {
		return err
	}
	// It need not be synced, but must not be seen half written.
	next := s.pastDir() + ".next"
	if err := os.WriteFile(next, text, 0o600); err != nil {
		return err
	}
	return atomic.ReplaceFile(next, filepath.Join(s.pastDir(), moment(now)))
}

// lookBack answers from the past, if the fault has it so. That is final for a read, and for a write that is refused.
func (s *Sandbox) lookBack(e exchange, met mishap, w *world, now clock.Clock) (reply wire.Reply, final bool, err error) {
	if met.looksBack == nil {
		return reply, false, nil
	}
	past, err := s.recall(now.Now.Add(-met.time()))
	if past == nil || err != nil {
		return reply, false, err
	}
	if past, err = met.looksBack(e, past, w); err != nil {
		return reply, false, err
	}
	reply = e.answer(past, now)
	return reply, !e.Mutating || !succeeded(reply), nil
}

// recall gives a copy of the world as it was then, or nil if nothing has changed since.
func (s *Sandbox) recall(then time.Time) (*world, error) {
	files, err := os.ReadDir(s.pastDir())
	for _, file := range files {
		if file.Name() > moment(then) {
			text, err := os.ReadFile(filepath.Join(s.pastDir(), file.Name()))
			if err != nil {
				return nil, err
			}
			past := new(world)
			return past, json.Unmarshal(text, past)
		}
	}
	return nil, err
}

func thePast(_ exchange, past, _ *world) (*world, error) { return past, nil }

// laggingPart leaves OCM aware of its own changes, and of all in AWS but IAM's.
func laggingPart(e exchange, past, present *world) (*world, error) {
	if e.Service != "ocm" {
		return past, nil
	}
	mixed, err := present.clone()
	if err != nil {
		return nil, err
	}
	for i, p := range mixed.partitions() {
		then := past.partitions()[i].AWS
		p.AWS.Roles, p.AWS.Users, p.AWS.Policies, p.AWS.Providers = then.Roles, then.Users, then.Policies, then.Providers
	}
	return mixed, nil
}

func (w *world) clone() (*world, error) {
	text, err := json.Marshal(w)
	if err != nil {
		return nil, err
	}
	copied := new(world)
	return copied, json.Unmarshal(text, copied)
}
