package flows

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"path"
	"slices"

	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
)

// sweep lists what is tagged with a stored run's id. It may leave out what the journal has.
func (r *Runner) sweep(ctx context.Context, req Request) ([]provision.Tagged, []Check) {
	req.Typed = req.Before.Resolved
	product, err := r.Products.For(req.Typed.Product)
	if err != nil {
		return nil, Unreachable(err).Checks
	}
	tagged, checks := product.Sweep(ctx, req)
	return slices.DeleteFunc(tagged, func(t provision.Tagged) bool { return t.Run != req.RunID }), checks
}

// discover looks up all that the stored spec describes, as a recovery would. It gives the nodes that the journal lacks.
func (r *Runner) discover(ctx context.Context, req Request, tagged []provision.Tagged) ([]state.Node, []Check) {
	done := slices.DeleteFunc(req.Run.LiveNodes(), func(n state.Node) bool { return n.Stage != state.Done })
	found, checks := r.lookUp(ctx, req, tagged, done)
	return unrecorded(req.Run, found), checks
}

// discoverReplacements finds the strays that a newer copy of the run created in place of resources in this journal, and what is
// attached to them. The journal's ids hide those from discover. Their nodes get ids of their own, since both may exist.
func (r *Runner) discoverReplacements(ctx context.Context, req Request, tagged, unknown []provision.Tagged) []state.Node {
	// What could not be read is still a stray, which the destroy reports.
	found, _ := r.lookUp(ctx, req, tagged, nil)
	var nodes []state.Node
	renamed := map[string]string{}
	for _, n := range found {
		at := slices.IndexFunc(unknown, func(t provision.Tagged) bool { return t.ID == n.CloudID })
		if at < 0 {
			at = slices.IndexFunc(unknown, func(t provision.Tagged) bool { return bytes.Contains(n.Inputs, []byte(`"`+t.ID+`"`)) })
		}
		if at >= 0 {
			renamed[n.ID] = n.ID + "/" + path.Base(unknown[at].ID)
			nodes = append(nodes, n)
		}
	}
	for i, n := range nodes {
		nodes[i].ID, nodes[i].PartOf = renamed[n.ID], cmp.Or(renamed[n.PartOf], n.PartOf)
		nodes[i].Needs = nil
		for _, id := range n.Needs {
			nodes[i].Needs = append(nodes[i].Needs, cmp.Or(renamed[id], id))
		}
	}
	return unrecorded(req.Run, nodes)
}

// lookUp finds each known node by its handle, and the others by their tags or names.
func (r *Runner) lookUp(ctx context.Context, req Request, tagged []provision.Tagged, known []state.Node) ([]state.Node, []Check) {
	product, err := r.Products.For(req.Before.Resolved.Product)
	if err != nil {
		return nil, Unreachable(err).Checks
	}
	req.Typed, req.Adopting, req.Discovering = req.Before.Resolved, provision.Recovering, true
	inspection, checks := product.Inspect(ctx, req, tagged)
	inspection.Spec = req.Before.Resolved
	// What the product has hinted at comes last, and so counts.
	proven := inspection.Hints
	inspection.Hints = slices.Concat(known, proven)
	a := r.previewAdoption(ctx, req, inspection, checks)
	// A hint that has an id rests on a tag, so it holds even if the rest of the spec is too far off for the plan to get to it.
	proven = slices.DeleteFunc(proven, func(n state.Node) bool { return n.CloudID == "" })
	return append(a.Nodes, proven...), a.Checks
}

// unrecorded picks, of the nodes that were found, the run's own that the journal lacks. Of two for one resource, the first counts.
func unrecorded(run *state.Run, found []state.Node) (nodes []state.Node) {
	known := run.LiveNodes()
	for _, n := range found {
		same := func(other state.Node) bool {
			if n.CloudID == "" || other.CloudID == "" && other.Handle != nil {
				return other.ID == n.ID
			}
			return other.Kind == n.Kind && other.CloudID == n.CloudID
		}
		old := run.Nodes[n.ID]
		// What has no id is another resource if it belongs to one that the journal lacks.
		another := n.CloudID != "" && n.CloudID != old.CloudID ||
			n.CloudID == "" && slices.ContainsFunc(nodes, func(other state.Node) bool { return slices.Contains(n.Needs, other.ID) })
		switch {
		case !n.Deletable(), slices.ContainsFunc(known, same), slices.ContainsFunc(nodes, func(other state.Node) bool { return other.ID == n.ID }):
			continue
		// The journal's word that something is gone stands, unless this is another resource. A repeated destroy checks that word.
		case old.Stage == state.Gone && !another:
			continue
		case old.Live() && old.Handle == nil:
			// The run's own create may have made another. If it was repeated, the listing may not show that one yet.
			if n.Earlier = old.Intent; old.Earlier != nil {
				n.Sent = old.Sent
			}
		case old.Deletable():
			n.ID += "/" + path.Base(n.CloudID)
		}
		nodes, known = append(nodes, n), append(known, n)
	}
	return nodes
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
