package sandbox

import (
	"encoding/json"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/clock"
	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/wire"
)

// answerStale answers from an earlier world, if the fault requires it. That reply is final for a read, and for a rejected write.
func (s *Sandbox) answerStale(e exchange, injected injection, w *world, now clock.Clock) (reply wire.Reply, final bool, err error) {
	if injected.staleWorld == nil {
		return reply, false, nil
	}
	then := now.Now.Add(-injected.time())
	if e.earliest != nil {
		then = later(then, e.earliest(w, now.Now))
	}
	past, err := s.worldAt(then)
	if past == nil || err != nil {
		return reply, false, err
	}
	if e.Mutating {
		defer s.past.Discard()
	}
	// A store from an earlier release lacks some clouds until it is first settled.
	past.addMissingClouds(then)
	if past, err = injected.staleWorld(e, past, w); err != nil {
		return reply, false, err
	}
	past.useObjects(s.objects())
	if e.signIn != nil {
		e.signIn(w)
	}
	// Tokens expire by the current time, and no read of a resource depends on the clock.
	reply = e.answer(past, now)
	return reply, !e.Mutating || !succeeded(reply), nil
}

func pastWorld(_ exchange, past, _ *world) (*world, error) { return past, nil }

// laggingWorld returns the earlier world. For OCM, only IAM is out of date: OCM sees its own changes and the rest of AWS.
func laggingWorld(e exchange, past, present *world) (*world, error) {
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
