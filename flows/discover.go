package flows

import (
	"context"
	"maps"
	"slices"

	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
)

// sweep lists what is tagged with a stored run's id. It may leave out what the journal has.
func (r *Runner) sweep(ctx context.Context, req Request) ([]provision.Tagged, []Check) {
	surveyor, err := r.surveyor(req.Before.Resolved.Product)
	if err != nil {
		return nil, Unreachable(err).Checks
	}
	req.Typed = req.Before.Resolved
	tagged, checks := surveyor.Sweep(ctx, req)
	return slices.DeleteFunc(tagged, func(t provision.Tagged) bool { return t.Run != req.RunID }), checks
}

// discover looks up all that the stored spec describes, as a recovery would. It gives the nodes that the journal lacks.
func (r *Runner) discover(ctx context.Context, req Request, tagged []provision.Tagged) ([]state.Node, []Check) {
	surveyor, err := r.surveyor(req.Before.Resolved.Product)
	if err != nil {
		return nil, Unreachable(err).Checks
	}
	run := req.Run
	req.Typed, req.Adopting = req.Before.Resolved, provision.Recovering
	inspection, checks := surveyor.Inspect(ctx, req, tagged)
	inspection.Spec = req.Before.Resolved
	// What the product has hinted at comes last, and so counts.
	done := slices.DeleteFunc(run.LiveNodes(), func(n state.Node) bool { return n.Stage != state.Done })
	inspection.Hints = append(done, inspection.Hints...)
	a := r.previewAdoption(ctx, req, inspection, checks)
	return slices.DeleteFunc(a.Nodes, func(n state.Node) bool {
		return !n.Deletable() || run.Nodes[n.ID].Stage != "" && !stray(run, n, tagged)
	}), a.Checks
}

// stray reports whether a node that was found is tagged as the run's, although the journal has that node as gone.
func stray(run *state.Run, found state.Node, tagged []provision.Tagged) bool {
	old := run.Nodes[found.ID]
	return !old.Live() && old.CloudID != found.CloudID && slices.ContainsFunc(tagged, func(t provision.Tagged) bool { return t.ID == found.CloudID })
}

// blocking keeps, of a search's checks, those after which it cannot be said what exists: an outage, or a question.
// What else a recovery would refuse, such as a version that is no longer on offer, must not hold up a run that has its journal.
func blocking(checks []Check) []Check {
	var kept []Check
	for _, check := range checks {
		if check.questions > 0 || slices.ContainsFunc(check.faults, func(err error) bool { return isOutage(err) || provision.Is(err, provision.SignIn) }) {
			check.Warning = ""
			kept = append(kept, check)
		}
	}
	return kept
}

// with is the request as it would be if its journal had the nodes too.
func (req Request) with(nodes []state.Node) Request {
	run := *req.Run
	run.Nodes = map[string]state.Node{}
	maps.Copy(run.Nodes, req.Run.Nodes)
	for _, n := range nodes {
		run.Nodes[n.ID] = n
	}
	req.Run = &run
	return req
}

func unaccounted(engine *provision.Engine, run *state.Run, tagged []provision.Tagged) []provision.Tagged {
	return slices.DeleteFunc(slices.Clone(tagged), func(t provision.Tagged) bool { return engine.Accounts(run, t.ID) })
}

func describeTagged(all []provision.Tagged) []string {
	described := make([]string, len(all))
	for i, t := range all {
		described[i] = t.Type + " " + t.ID
	}
	return described
}
