package flows

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
)

// PreviewDestroy lists what a destroy would delete: the journal's resources, and any others tagged with the run's id.
func (r *Runner) PreviewDestroy(ctx context.Context, name string) (*Preview, error) {
	req, err := r.request(name)
	if err != nil {
		return nil, err
	}
	return r.unlessOvertaken(r.previewDestroy(ctx, req, false))
}

func (r *Runner) previewDestroy(ctx context.Context, req Request, resuming bool) (*Preview, error) {
	if err := r.requireExpired(req, nil); err != nil {
		return nil, err
	}
	if name := req.Run.Name; req.Run.Imported() {
		return nil, &Conflict{fmt.Sprintf("%s was imported, so shiftwiz does not delete it. To remove only its record, run: %s",
			name, r.Suggest("shiftwiz forget "+name))}
	}
	// A destroy sends no secret, but its search for unrecorded resources runs preflight.
	req.SkipPipes = true
	req = req.withManual(r.Manual)
	addCost := r.startPricing(req, state.Destroy)
	var (
		tagged   []provision.Tagged
		searches []Check
		sweeping sync.WaitGroup
	)
	sweep, stop := context.WithCancel(ctx)
	defer stop()
	sweeping.Go(func() { tagged, searches = r.sweep(sweep, req) })
	p := r.planDestroy(ctx, req)
	defer func() { p.redact() }()
	if p.Rejection() != nil {
		stop()
	}
	if sweeping.Wait(); p.Rejection() != nil {
		return p, context.Cause(ctx)
	}
	if err := r.requireExpired(req, tagged); err != nil {
		return nil, err
	}

	again := Check{Name: "What an earlier destroy left"}
	var nodes []state.Node
	if req.Run.Operation == state.Destroy {
		var err error
		nodes, err = p.engine.Lingering(ctx, req.Run)
		again.Fail("look for what an earlier destroy left", err)
	}
	unknown := unaccounted(p.engine, req.with(nodes).Run, tagged)
	checks := append(blocking(searches), again)
	if len(unknown) > 0 || mayLackNodes(req.Run) || slices.ContainsFunc(searches, func(c Check) bool { return c.Warning != "" }) {
		found, more := r.discover(ctx, req.with(nodes), tagged)
		nodes, checks = append(nodes, found...), append(checks, blocking(more)...)
		if left := unaccounted(p.engine, req.with(nodes).Run, tagged); len(left) > 0 {
			nodes = append(nodes, r.discoverReplacements(ctx, req.with(nodes), tagged, left)...)
		}
	}
	if len(nodes) > 0 {
		req = req.with(nodes)
		p = r.planDestroy(ctx, req)
	}
	p.discovered, p.unknown, p.request, p.Checks = nodes, unknown, req, append(p.Checks, checks...)
	p.resuming, p.Checks = resuming, append(p.Checks, withdrawalCheck(req.Run)...)
	addCost(ctx, p)
	return p, cmp.Or(context.Cause(ctx), r.in(req.Home).protect(p, req.Run))
}

func (r *Runner) planDestroy(ctx context.Context, req Request) *Preview {
	found := r.call(ctx, req, Product.Teardown)
	defer found.Simulation.stop()
	found.Resolved = req.Before.Resolved
	p, _ := r.preview(req, state.Destroy, found)
	found.Simulation.warn(p, p.engine.DeletePermissions(req.Run.LiveNodes()))
	p.begin.Steps, p.Kept = teardownSteps(req.Run), provision.Keeps(req.Run, nil)
	for i, step := range p.begin.Steps {
		if n := req.Run.Nodes[step.ID]; n.Deletable() {
			p.begin.Steps[i].Action = string(provision.Delete)
			p.Changes = append(p.Changes, provision.Deletion(n.ID, n.Group).By(p.engine.ManualArea(n)))
		}
	}
	return p
}

// mayLackNodes reports whether an unfinished apply has steps without a record. Lost journal lines look the same.
func mayLackNodes(run *state.Run) bool {
	unrecorded := func(step state.Step) bool { return run.Nodes[step.ID].Stage == "" }
	return run.Operation == state.Apply && run.End == nil && slices.ContainsFunc(run.Steps, unrecorded)
}

// teardownSteps lists the live nodes in the reverse of the order in which they were created.
func teardownSteps(run *state.Run) []state.Step {
	order := slices.Clone(run.Steps)
	if run.Operation == state.Apply {
		slices.Reverse(order)
	}
	var steps []state.Step
	listed := map[string]bool{}
	for _, n := range run.LiveNodes() {
		order = append(order, state.Step{ID: n.ID, Group: n.Group})
	}
	for _, step := range order {
		if run.Nodes[step.ID].Live() && !listed[step.ID] {
			steps, listed[step.ID] = append(steps, state.Step{ID: step.ID, Group: step.Group}), true
		}
	}
	return steps
}

// destroy succeeds only if no resource with the run's tag remains, except those that it reported as kept.
func (o *Operation) destroy(ctx context.Context, events *provision.Stream) error {
	p := o.preview
	if err := p.engine.Destroy(ctx, o.journal, events); err != nil {
		return err
	}
	if run := o.journal.Run(); len(unaccounted(p.engine, run, p.unknown)) > 0 {
		// They may have been deleted since, as duplicates are.
		tagged, checks := o.runner.sweep(ctx, p.request)
		if err := cmp.Or(context.Cause(ctx), rejected(blocking(checks))); err != nil {
			return err
		}
		if left := unaccounted(p.engine, run, tagged); len(left) > 0 {
			return fmt.Errorf("these resources are tagged for %s, but its journal and its spec do not describe them: %s\n"+
				"If another state directory has a newer copy of the journal, run the destroy there. Otherwise delete them manually",
				run.Name, strings.Join(describeTagged(left), ", "))
		}
	}
	return o.runner.Home.DropSecrets(p.begin.Name)
}
