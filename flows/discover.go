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

// sweep lists what is tagged with a stored run's id. It may omit resources that are in the journal.
func (r *Runner) sweep(ctx context.Context, req Request) ([]provision.Tagged, []Check) {
	req.Typed = req.Before.Resolved
	product, err := r.Products.For(req.Typed.Product)
	if err != nil {
		return nil, Unreachable(err).Checks
	}
	tagged, checks := product.Sweep(ctx, req)
	return slices.DeleteFunc(tagged, func(t provision.Tagged) bool { return t.Run != req.RunID }), checks
}

// discover looks up everything that the stored spec describes, as a recovery would. It returns the nodes that the journal lacks.
func (r *Runner) discover(ctx context.Context, req Request, tagged []provision.Tagged) ([]state.Node, []Check) {
	done := slices.DeleteFunc(req.Run.LiveNodes(), func(n state.Node) bool { return n.Stage != state.Done })
	found, checks := r.lookUp(ctx, req, tagged, done)
	return unrecorded(req.Run, found), checks
}

// discoverReplacements finds the unknown resources that a newer copy of the run created in place of this journal's, and their
// attachments. The journal's ids hide them from discover. They get their own node ids, because both resources may exist.
func (r *Runner) discoverReplacements(ctx context.Context, req Request, tagged, unknown []provision.Tagged) []state.Node {
	// A resource that cannot be read stays unknown, and the destroy reports it.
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
	// The product's hints come last, so they take precedence.
	proven := inspection.Hints
	inspection.Hints = slices.Concat(known, proven)
	a := r.previewAdoption(ctx, req, inspection, checks)
	// A hint with an id is based on a tag, so it is valid even if the plan could not reach its node.
	proven = slices.DeleteFunc(proven, func(n state.Node) bool { return n.CloudID == "" })
	return append(a.Nodes, proven...), a.Checks
}

// unrecorded returns the found nodes that the run owns and the journal lacks. If two are the same resource, the first is used.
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
		// A node without an id is a different resource if it depends on one that the journal lacks.
		another := n.CloudID != "" && n.CloudID != old.CloudID ||
			n.CloudID == "" && slices.ContainsFunc(nodes, func(other state.Node) bool { return slices.Contains(n.Needs, other.ID) })
		added := slices.ContainsFunc(nodes, func(other state.Node) bool { return other.ID == n.ID })
		switch {
		case !n.Deletable(), added, slices.ContainsFunc(known, same):
			continue
		// A node that the journal has as gone stays gone, unless this is a different resource. A repeated destroy verifies that.
		case old.Stage == state.Gone && !another:
			continue
		case old.Live() && old.Handle == nil:
			// The run's own create may have produced another resource. If the create was repeated, the listing may not show that yet.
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

// blocking returns the checks of a search that leave it unknown what exists: outages, failed sign-ins and questions.
// Other problems that would stop a recovery, such as a withdrawn version, must not block a run that has its journal.
func blocking(checks []Check) []Check {
	unanswered := func(err error) bool { return isOutage(err) || provision.Is(err, provision.SignIn) }
	var kept []Check
	for _, check := range checks {
		if check.questions > 0 || slices.ContainsFunc(check.faults, unanswered) {
			check.Warning = ""
			kept = append(kept, check)
		}
	}
	return kept
}

// with returns a copy of the request whose run also has the nodes.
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
	return slices.DeleteFunc(slices.Clone(tagged), func(t provision.Tagged) bool { return engine.AccountsFor(run, t.ID) })
}

func describeTagged(all []provision.Tagged) []string {
	described := make([]string, len(all))
	for i, t := range all {
		described[i] = t.Type + " " + t.ID
	}
	return described
}
