package sandbox

import (
	"encoding/json"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/clock"
	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/wire"
)

// lookBack answers from the past, if the fault has it so. That is final for a read, and for a write that is refused.
func (s *Sandbox) lookBack(e exchange, met mishap, w *world, now clock.Clock) (reply wire.Reply, final bool, err error) {
	if met.looksBack == nil {
		return reply, false, nil
	}
	then := now.Now.Add(-met.time())
	if e.earliest != nil {
		then = later(then, e.earliest(w, now.Now))
	}
	past, err := s.recall(then)
	if past == nil || err != nil {
		return reply, false, err
	}
	if e.Mutating {
		defer s.past.Discard()
	}
	// A store from an earlier release lacks whole clouds until it is first settled.
	past.complete(then)
	if past, err = met.looksBack(e, past, w); err != nil {
		return reply, false, err
	}
	if e.signIn != nil {
		e.signIn(w)
	}
	// Tokens expire by the present clock, and no read of a resource depends on it.
	reply = e.answer(past, now)
	return reply, !e.Mutating || !succeeded(reply), nil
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
