package provision

import (
	"context"
	"encoding/json"
	"time"

	"github.com/shiftwiz/shiftwiz/state"
)

// Plan is a graph compared with the cloud. Apply goes on from its observations.
type Plan struct {
	Changes []Change
	// Errors are the nodes that could not be observed, or whose observation is a Refusal.
	Errors StepErrors
	// Questions are the nodes that cannot be observed until the user answers.
	Questions StepErrors
	// Unmanaged are the resources in the run's cluster and on its roles that the spec does not describe.
	Unmanaged []Unmanaged
	// Replaced are the nodes that have left the spec, and whose names someone else's resources have by now.
	Replaced []string
	// Unrecorded says that the cloud has something of the run's that the journal lacks, so it may lack more.
	Unrecorded bool

	graph   *Graph
	planned map[string]*planned
	// obsolete were made for an earlier spec.
	obsolete []state.Node
	adopting Adoption
	// reinstall is Engine.Reinstall.
	reinstall string
	// hasCluster says that an adoption has found the run's cluster.
	hasCluster bool
	// surveys are those that found something unmanaged, and pruning names what of that is to be deleted.
	surveys []*survey
	pruning map[string]bool
}

type planned struct {
	inputs json.RawMessage
	// seen is nil if the node could not be looked up yet.
	seen *rawObservation
	// handle is what dependents are planned with, and usable says that they can be looked up.
	handle json.RawMessage
	usable bool
	// record is what it was looked up as, and claim is what the run is to that which was seen.
	record state.Node
	claim  claim
	// question kept it from being observed.
	question error
	// mayChange says that it may be changed even if it is borrowed.
	mayChange bool
	// failed says that it is among the plan's Errors.
	failed bool
	// unproven says that it seems to have been deleted, but was too new for reads to prove that when the command began.
	// Preflight has then built the graph as if it were there.
	unproven bool
	// deleted is when the run last deleted a resource of this node, and lingers says that the service still shows that one.
	deleted time.Time
	lingers bool
	// outdated are the inputs that the run last applied, if the service does not show even those yet.
	outdated json.RawMessage
	// rewrite is for state.Node.Rewrite.
	rewrite []string
	// installed says that it is a cluster that has been ready.
	installed bool
	// awaitsUser is set by Apply, when the node or one that it needs waits for the user.
	awaitsUser bool
}

// Plan observes every node that can be, all at once, and writes nothing.
func (e *Engine) Plan(ctx context.Context, g *Graph, run *state.Run) *Plan {
	return e.plan(ctx, g, run, NotAdopting)
}

func (e *Engine) plan(ctx context.Context, g *Graph, run *state.Run, adopting Adoption) *Plan {
	p := &Plan{Changes: []Change{}, Unmanaged: []Unmanaged{}, graph: g, planned: map[string]*planned{}, adopting: adopting,
		reinstall: e.Reinstall}
	for _, n := range g.nodes {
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
		switch {
		case now.failed:
		case now.seen == nil && n.Use == MustExist:
		case now.seen == nil && now.question != nil && old.Live() && old.Handle != nil:
			p.Changes = append(p.Changes, Change{Update, n.ID, n.Group, Diff(old.Inputs, now.inputs)})
		case now.seen == nil || now.seen.Status == Absent || now.seen.Status == Leaving:
			p.Changes = append(p.Changes, Change{Create, n.ID, n.Group, Diff(json.RawMessage("{}"), now.inputs)})
		case now.seen.Status == Drifted:
			p.Changes = append(p.Changes, Change{Update, n.ID, n.Group, now.seen.Fields})
		case now.outdated != nil, len(now.rewrite) > 0:
			p.Changes = append(p.Changes, Change{Update, n.ID, n.Group, Diff(old.Inputs, now.inputs)})
		}
	}
	e.planObsolete(ctx, p, run)
	if len(p.Errors) == 0 {
		e.planSurveys(ctx, p)
	}
	return p
}

// planObsolete reads what has left the spec, so that the plan does not promise to delete what is someone else's by now.
func (e *Engine) planObsolete(ctx context.Context, p *Plan, run *state.Run) {
	var reads []func() (rawObservation, error)
	for _, n := range run.LiveNodes() {
		// What a destroy kept waits for the next destroy.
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
		// One that cannot be read now is read again before its delete.
		switch seen, err := reads[i](); {
		case err == nil && seen.Status != Absent && seen.Owner == Other && !e.recent(n.Deleted):
			p.Replaced = append(p.Replaced, n.ID)
		// An earlier apply has left this intent open, and there is still nothing to delete.
		case err == nil && seen.Status == Absent && n.Stage == state.Intended && n.Note != "":
		// A setting of something that stays is left as it is.
		case n.Deletable() && !d.OneOff && (d.remove != nil || p.graph.byID[n.PartOf] == nil):
			p.Changes = append(p.Changes, Deletion(n.ID, n.Group))
		}
	}
}

func (g *Graph) needs(id string) []string { return g.byID[id].needs }

// Steps lists what Apply will handle, in the order to show it.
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

// Creates counts the resources of a kind that the plan would make.
func (p *Plan) Creates(kind string) int {
	count := 0
	for _, c := range p.Changes {
		if c.Action == Create && p.graph.byID[c.Resource].driver.name == kind {
			count++
		}
	}
	return count
}

// Failures are the resources that the service has given up on.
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
