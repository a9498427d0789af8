package flows

import (
	"fmt"

	"github.com/shiftwiz/shiftwiz/state"
)

func changedMeanwhile(name string) error {
	return &Conflict{fmt.Sprintf("another shiftwiz process changed %s in the meantime; try again", name)}
}

// unlessOvertaken returns the results of a preview, unless it was rejected and the run has changed since it was read. A preview
// holds no lock, so it would report what another process has just created or deleted as a problem with the spec.
// Start makes the same check for a preview that passes.
func (r *Runner) unlessOvertaken(p *Preview, err error) (*Preview, error) {
	if err != nil {
		return p, err
	}
	if rejection := p.Rejection(); rejection == nil || rejection.Outage || rejection.SignIn {
		return p, nil
	}
	now, err := r.Home.Snapshot().ReadSummary(p.Typed.Name)
	if isNew(err) {
		now = &state.Run{}
	} else if err != nil {
		return nil, err
	}
	if now.Seq != p.seq {
		return nil, r.explainRace(p.Typed.Name, changedMeanwhile(p.Typed.Name))
	}
	return p, nil
}
