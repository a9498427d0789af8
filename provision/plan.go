package provision

import (
	"context"
	"encoding/json"
	"time"

	"github.com/shiftwiz/shiftwiz/state"
)

// Plan is a graph compared with the cloud. Apply continues from its observations.
type Plan struct {
	Changes []Change
	// Errors are the nodes that could not be observed, or whose observation is a Refusal.
	Errors StepErrors
	// Questions are the nodes that cannot be observed until the user answers.
	Questions StepErrors
	// Unmanaged are the resources in the run's cluster and on its roles that the spec does not describe.
	Unmanaged []Unmanaged
	// Replaced are the nodes that were removed from the spec, and whose names now belong to someone else's resources.
	Replaced []string
	// Unrecorded means that the run has a resource that the journal lacks, so the journal may lack others too.
	Unrecorded bool

	graph   *Graph
	planned map[string]*planned
	// obsolete are the nodes that were created for an earlier spec and are not in the graph.
	obsolete []state.Node
	adopting Adoption
	// reinstall is Engine.Reinstall.
	reinstall string
	// hasCluster means that an adoption has found the run's cluster.
	hasCluster bool
	// listings are those that found unmanaged resources, and pruning names the resources to delete.
	listings []*listing
	pruning  map[string]bool
}

type planned struct {
	inputs json.RawMessage
	// seen is nil if the node could not be looked up yet.
	seen *rawObservation
	// handle is the output that dependents are planned with, and usable means that they can be looked up.
	handle json.RawMessage
	usable bool
	// record is the node as it was looked up, and claim is the run's claim on the observed resource.
	record state.Node
	claim  claim
	// question is the ActionRequired that prevented the observation.
	question error
	// mayChange means that the resource may be changed even if it is foreign.
	mayChange bool
	// failed means that the node is among the plan's Errors.
	failed bool
	// unproven means that the resource seems to be deleted, but was too new for reads to prove that when the command began.
	// Preflight has then built the graph as if the resource existed.
	unproven bool
	// deleted is when the run last deleted a resource of this node, and lingers means that the service still shows that resource.
	deleted time.Time
	lingers bool
	// outdated are the inputs that the run last applied, if the service does not show even those yet.
	outdated json.RawMessage
	// rewrite becomes state.Node.Rewrite.
	rewrite []string
	// installed means that the resource is a cluster that has been ready.
	installed bool
	// awaitsUser is set by Apply when the node or one of its dependencies waits for the user.
	awaitsUser bool
	// expected is the output that the node will have, for dependents that are handed off before it exists. It is nil if unknown.
	expected json.RawMessage
	// pruneAsked means that another team has already been asked to remove items from the resource.
	pruneAsked bool
}

// Plan observes, concurrently, every node that can be looked up. It writes nothing.
func (e *Engine) Plan(ctx context.Context, g *Graph, run *state.Run) *Plan {
	return e.plan(ctx, g, run, NotAdopting)
}

func (e *Engine) plan(ctx context.Context, g *Graph, run *state.Run, adopting Adoption) *Plan {
	// Apply uses the original engine, and shares no reads.
	e = new(*e)
	e.shared = sharedReadsOf(ctx)
	p := &Plan{Changes: []Change{}, Unmanaged: []Unmanaged{}, graph: g, planned: map[string]*planned{}, adopting: adopting,
		reinstall: e.Reinstall}
	for _, n := range g.nodes {
		n.driver = e.restrict(n.driver)
		p.planned[n.ID] = &planned{installed: n.driver.Cluster && installed(run, run.Nodes[n.ID])}
		p.hasCluster = p.hasCluster || n.driver.Cluster && run.Nodes[n.ID].Handle != nil
	}
	p.Errors = walk(g.IDs(), g.needs, func(id string) error {
		err := e.planNode(ctx, p, g.byID[id], run.Nodes[id])
		p.planned[id].failed = err != nil
		return err
	})
	for _, n := range g.nodes {
		now, old := p.planned[n.ID], run.Nodes[n.ID]
		if now.question != nil {
			p.Questions = append(p.Questions, &StepError{ID: n.ID, Err: now.question})
		}
		if now.seen != nil && now.seen.Status != Absent && now.seen.Owner == Us && !old.Live() && !n.driver.OneOff && !n.AccountWide {
			p.Unrecorded = true
		}
		if n.ID == e.Reinstall {
			p.Changes = append(p.Changes, Deletion(n.ID, n.Group))
		}
		change := func(action Action, fields []Field) {
			p.Changes = append(p.Changes, Change{action, n.ID, n.Group, fields, n.driver.manualArea()})
		}
		switch {
		case now.failed:
		case now.seen == nil && n.Use == MustExist:
		case now.seen == nil && now.question != nil && old.Live() && old.Handle != nil:
			change(Update, Diff(old.Inputs, now.inputs))
		case now.seen == nil || now.seen.Status == Absent || now.seen.Status == Leaving:
			change(Create, Diff(json.RawMessage("{}"), now.inputs))
		case now.seen.Status == Drifted:
			change(Update, now.seen.Fields)
		case now.outdated != nil, len(now.rewrite) > 0:
			change(Update, Diff(old.Inputs, now.inputs))
		}
	}
	e.planObsolete(ctx, p, run)
	if len(p.Errors) == 0 {
		e.planListings(ctx, p)
	}
	return p
}

// planObsolete reads the resources that were removed from the spec, so that the plan does not list someone else's as deletes.
func (e *Engine) planObsolete(ctx context.Context, p *Plan, run *state.Run) {
	var reads []func() (rawObservation, error)
	for _, n := range run.LiveNodes() {
		// A resource that a destroy kept is deleted only by the next destroy.
		if p.graph.byID[n.ID] != nil || n.Stage == state.Kept || run.Nodes[n.PartOf].Stage == state.Kept {
			continue
		}
		d, unknown := e.driverOf(n)
		p.obsolete, reads = append(p.obsolete, n), append(reads, inBackground(func() (rawObservation, error) {
			if unknown != nil || !n.Deletable() || d.remove == nil {
				return rawObservation{}, unknown
			}
			return e.observeStored(ctx, d, n, true)
		}))
	}
	for i, n := range p.obsolete {
		d, _ := e.driverOf(n)
		// A resource that cannot be read now is read again before it is deleted.
		switch seen, err := reads[i](); {
		case err == nil && seen.Status != Absent && seen.Owner == Other && !e.recent(n.Deleted):
			p.Replaced = append(p.Replaced, n.ID)
		// An earlier apply has left this intent open, and there is still nothing to delete.
		case err == nil && seen.Status == Absent && n.Stage == state.Intended && n.Note != "":
		// A setting of a resource that remains is left unchanged.
		case n.Deletable() && !d.OneOff && (d.remove != nil || p.graph.byID[n.PartOf] == nil):
			p.Changes = append(p.Changes, Deletion(n.ID, n.Group).By(d.manualArea()))
		}
	}
}

func (g *Graph) needs(id string) []string { return g.byID[id].needs }

// Steps lists what Apply will handle, in display order.
func (p *Plan) Steps() []state.Step {
	actions := p.actions()
	var steps []state.Step
	add := func(id, group string) {
		steps = append(steps, state.Step{ID: id, Group: group, Action: string(actions[id])})
	}
	for _, n := range p.graph.nodes {
		if n.ID == p.reinstall {
			steps = append(steps, state.Step{ID: failedInstallStep(n.ID), Group: n.Group, Action: string(Delete)})
		}
		add(n.ID, n.Group)
	}
	for _, n := range p.obsolete {
		if !p.pruning[n.ID] {
			add(n.ID, n.Group)
		}
	}
	for _, u := range p.Unmanaged {
		if p.pruning[u.Resource] {
			add(u.Resource, u.Group)
		}
	}
	return steps
}

func (p *Plan) actions() map[string]Action {
	actions := make(map[string]Action, len(p.Changes))
	for _, c := range p.Changes {
		actions[c.Resource] = c.Action
	}
	return actions
}

// Creates counts the resources of a kind that the plan would create.
func (p *Plan) Creates(kind string) int {
	count := 0
	for _, c := range p.Changes {
		if c.Action == Create && p.graph.byID[c.Resource].driver.name == kind {
			count++
		}
	}
	return count
}

// Failures are the resources that the service reports as failed.
func (p *Plan) Failures() StepErrors {
	var failures StepErrors
	for _, n := range p.graph.nodes {
		if seen := p.planned[n.ID].seen; seen != nil && seen.Status == Failed {
			failures = append(failures, &StepError{ID: n.ID, Err: p.planned[n.ID].failure(n, seen.Detail)})
		}
	}
	return failures
}

func (p *planned) failure(n *node, reason string) *Failure {
	return &Failure{Reason: reason, Cluster: n.driver.Cluster, Install: n.driver.Cluster && !p.installed}
}

// Inputs returns the planned inputs of the nodes of a kind. A value that depends on a resource yet to be created is zero.
func Inputs[In, Out any](p *Plan, kind Kind[In, Out]) (all []In) {
	for _, n := range p.graph.nodes {
		var in In
		if n.driver.name == kind.Name() && json.Unmarshal(p.planned[n.ID].inputs, &in) == nil {
			all = append(all, in)
		}
	}
	return all
}
