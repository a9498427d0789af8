package provision

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/shiftwiz/shiftwiz/state"
)

// Candidate is an Unnamed resource that may come from a create whose reply was lost.
type Candidate struct {
	ID   string
	Made time.Time
}

func (c Candidate) String() string {
	if c.Made.IsZero() {
		return c.ID
	}
	return c.ID + " (created at " + clockTime(c.Made) + ")"
}

// Choose returns the ids of the candidates that the user has said are the run's. There is no other evidence,
// so it returns an ActionRequired until the user has answered.
func (op Op[Out]) Choose(candidates []Candidate) ([]string, error) {
	var chosen, unasked, described []string
	for _, c := range candidates {
		if slices.Contains(op.answers, c.ID) {
			chosen = append(chosen, c.ID)
		} else if !slices.Contains(op.asked, c.ID) {
			unasked = append(unasked, c.ID)
		}
		described = append(described, c.String())
	}
	answered := len(chosen) > 0 || slices.Contains(op.answers, AdoptNone)
	// A stale listing can omit a candidate from a question, and the answer then does not cover that candidate.
	// That does not matter if the run sent only one create, and the user has named its result.
	incomplete := len(op.asked) > 0 && len(unasked) > 0 && (len(chosen) == 0 || op.Repeated)
	if len(candidates) == 0 || answered && !incomplete {
		return chosen, nil
	}
	if op.task != nil && len(unasked) > 0 {
		if err := op.task.recordAsked(slices.Concat(op.asked, unasked)); err != nil {
			return nil, err
		}
	}
	return nil, &ActionRequired{Flags: "--adopt " + AdoptNone,
		Reason: "the create request got no reply, so shiftwiz cannot tell whether it or someone else created " +
			strings.Join(described, ", ") + "; resume with --adopt ID if shiftwiz did, or with --adopt none to leave it alone"}
}

// openIntent returns the intent of the creates that may have produced a resource that the journal lacks, or nil.
func openIntent(n state.Node) *state.Intent { return cmp.Or(n.Intent, n.Earlier) }

// recordAsked journals the ids that the user has been asked about, and no other change to the node.
func (t *task) recordAsked(ids []string) error {
	stored, now := t.journal.Node(t.node.ID), time.Now().UTC()
	for _, intent := range []**state.Intent{&stored.Intent, &stored.Earlier, &t.node.Intent, &t.node.Earlier} {
		if *intent != nil {
			asked := **intent
			asked.Asked, asked.AskedAt = ids, now
			*intent = &asked
		}
	}
	if openIntent(stored) == nil {
		return nil
	}
	return t.journal.Append(state.Record{Node: &stored})
}
