package flows

import (
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
)

// Check is the result of one preflight check. It passed if it has no problems.
type Check struct {
	Name     string        `json:"name"`
	Problems spec.Problems `json:"problems,omitempty"`
	// Warning says what could not be checked. It does not stop a run.
	Warning string `json:"warning,omitzero"`
}

// Preview is what a person sees before saying yes: where, with what values, whether
// preflight passed, and what would change.
type Preview struct {
	Target   state.Target       `json:"target"`
	Resolved spec.Spec          `json:"-"`
	Checks   []Check            `json:"checks"`
	Changes  []provision.Change `json:"changes"`
}

// Problems are those of all checks. With any, nothing may be applied.
func (p Preview) Problems() spec.Problems {
	var all spec.Problems
	for _, check := range p.Checks {
		all = append(all, check.Problems...)
	}
	return all
}
