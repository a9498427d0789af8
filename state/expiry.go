package state

import "time"

// Expiry is the lifetime of a run. Every begin repeats it, so it survives compaction.
type Expiry struct {
	// Created is the time that the lifetime counts from. It is zero until the run first has an expiry, and then never changes.
	Created time.Time `json:"created,omitzero"`
	// At is zero if the run does not expire.
	At time.Time `json:"at,omitzero"`
}

// Passed reports whether there is an expiry, and its time has come.
func (e Expiry) Passed(now time.Time) bool { return !e.At.IsZero() && !now.Before(e.At) }

// Format is the first state format that can store the expiry, or 0 if there is nothing to store.
func (e Expiry) Format() int {
	if e.Created.IsZero() {
		return 0
	}
	return 2
}

// Created is when the run was created: as its expiry has it, or else when it created or found its oldest resource.
// It is zero if the run has neither.
func (r *Run) Created() time.Time {
	if !r.Expiry.Created.IsZero() {
		return r.Expiry.Created
	}
	var oldest time.Time
	for _, n := range r.Nodes {
		for _, at := range []time.Time{n.Sent, n.Found} {
			if n.Owner == r.RunID && !at.IsZero() && (oldest.IsZero() || at.Before(oldest)) {
				oldest = at
			}
		}
	}
	return oldest
}
