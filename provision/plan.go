package provision

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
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
	// Released are imported resources that have left the spec. They stay as they are.
	Released []string

	graph   *Graph
	planned map[string]*planned
	// leavers were made for an earlier spec.
	leavers  []state.Node
	adopting Adoption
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
	// held is set by Apply, when the node or one that it needs waits for the user.
	held bool
}

// Plan observes every node that can be, all at once, and writes nothing.
func (e *Engine) Plan(ctx context.Context, g *Graph, run *state.Run) *Plan {
	return e.plan(ctx, g, run, NotAdopting)
}

func (e *Engine) plan(ctx context.Context, g *Graph, run *state.Run, adopting Adoption) *Plan {
	p := &Plan{Changes: []Change{}, graph: g, planned: map[string]*planned{}, adopting: adopting}
	for _, n := range g.nodes {
		p.planned[n.ID] = &planned{}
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
		switch {
		case now.failed:
		case now.seen == nil && n.Use == Borrow:
		case now.seen == nil && now.question != nil && old.Live() && old.Handle != nil:
			p.Changes = append(p.Changes, Change{Update, n.ID, n.Group, Diff(old.Inputs, now.inputs)})
		case now.seen == nil || now.seen.Status == Absent || now.seen.Status == Leaving:
			p.Changes = append(p.Changes, Change{Create, n.ID, n.Group, Diff(json.RawMessage("{}"), now.inputs)})
		case now.seen.Status == Drifted:
			p.Changes = append(p.Changes, Change{Update, n.ID, n.Group, now.seen.Fields})
		}
	}
	for _, n := range run.LiveNodes() {
		// What a destroy kept waits for the next destroy.
		if g.byID[n.ID] != nil || n.Stage == state.Kept || run.Nodes[n.PartOf].Stage == state.Kept {
			continue
		}
		p.leavers = append(p.leavers, n)
		if d, _ := e.driverOf(n); n.Deletable() && !d.errand && (d.remove != nil || g.byID[n.PartOf] == nil) {
			p.Changes = append(p.Changes, Change{Delete, n.ID, n.Group, []Field{}})
		} else if n.Imported {
			p.Released = append(p.Released, n.ID)
		}
	}
	return p
}

func (g *Graph) needs(id string) []string { return g.byID[id].needs }

func (e *Engine) planNode(ctx context.Context, p *Plan, n *node, old state.Node) error {
	now := p.planned[n.ID]
	now.inputs = n.inputs(&Needs{handle: func(id string) json.RawMessage { return p.planned[id].handle }})
	unplaced := !n.Named && slices.ContainsFunc(n.needs, func(id string) bool { return !p.planned[id].usable })
	if !old.Live() && unplaced {
		return nil
	}
	if old.Live() {
		// Should this node turn out to be in error, those that need it are not blamed as well.
		now.handle = old.Handle
	}
	if n.PartOf != "" && p.planned[n.PartOf].failed {
		return nil
	}
	gone, err := e.checkFixed(ctx, n, old, now.inputs)
	if err != nil {
		return err
	}
	if gone && unplaced {
		// It went with what it stood on, so its inputs have no ids to look it up by.
		now.handle = nil
		return nil
	}
	record := n.record(old, now.inputs)
	if p.adopting != NotAdopting {
		record = e.presume(p, n, record)
	}
	seen, err := e.survey(ctx, n.driver, record)
	now.mayChange = n.Pliable && (old.Live() || err == nil && seen.Status == Drifted && !e.Unseen)
	if isQuestion(err) {
		now.question = err
		if old.Stage != state.Done || !bytes.Equal(old.Inputs, now.inputs) {
			// Apply asks it again, once the run can be left waiting for the answer.
			return nil
		}
		// Nothing new is asked of it, so it holds up no other change.
		seen, err = asJournalled(old), nil
	}
	if err != nil {
		return n.blame(err)
	}
	now.record, now.claim = record, n.claim(record, seen, p.claimOn(n.PartOf))
	if err := n.refuse(record, seen, now.claim, now.mayChange); err != nil {
		return err
	}
	now.seen, now.handle, now.usable = &seen, nil, seen.Status == Ready || seen.Status == Drifted
	if seen.Status != Absent {
		now.handle = seen.Out
	}
	return nil
}

func asJournalled(n state.Node) rawObservation {
	seen := rawObservation{Status: Ready, Owner: Us, Out: n.Handle, CloudID: n.CloudID}
	if claimOf(n) == borrowed {
		seen.Owner = Other
	}
	return seen
}

// blame gives a kind's own refusal the node's key.
func (n *node) blame(err error) error {
	if refusal, ok := errors.AsType[*Refusal](err); ok && refusal.Key == "" {
		return &Refusal{Key: n.Key, Reason: refusal.Reason, Fix: refusal.Fix}
	}
	return err
}

// survey observes a node for the plan. It waits for one that was made a moment ago to show.
func (e *Engine) survey(ctx context.Context, d Driver, n state.Node) (rawObservation, error) {
	for began := time.Now(); ; {
		seen, err := e.observe(ctx, d, e.op(n), n.Inputs, e.Timing.reading())
		if err != nil || seen.Status != Absent || n.Handle == nil || !e.doubtful(d, n) {
			return seen, err
		}
		if err := sleep(ctx, e.Timing.poll(time.Since(began))); err != nil {
			return seen, err
		}
	}
}

// checkFixed refuses inputs that a resource of the run's own, or an imported one, cannot follow, unless that one is gone.
func (e *Engine) checkFixed(ctx context.Context, n *node, old state.Node, inputs json.RawMessage) (gone bool, err error) {
	if claimOf(old) == borrowed {
		return false, nil
	}
	fields, err := n.driver.fixedDiff(old.Inputs, inputs)
	if err != nil || len(fields) == 0 {
		return false, err
	}
	seen, err := e.survey(ctx, n.driver, old)
	if !isQuestion(err) && (err != nil || seen.Status == Absent || seen.Owner == Other) {
		return err == nil, n.blame(err)
	}
	changes := make([]string, len(fields))
	for i, f := range fields {
		changes[i] = fmt.Sprintf("%s from %s to %s", f.Path, cmp.Or(f.From, "none"), cmp.Or(f.To, "another"))
	}
	fix := "put the value back"
	if !old.Imported {
		fix += ", or " + cmp.Or(n.Remake, "destroy the run and apply again")
	}
	return false, &Refusal{Key: n.Key, Reason: strings.TrimSuffix("cannot change "+strings.Join(changes, ", ")+": "+n.Limit, ": "), Fix: fix}
}

// record is the node as the journal will have it, with what is known of it so far.
func (n *node) record(old state.Node, inputs json.RawMessage) state.Node {
	r := old
	if claimOf(old) == borrowed {
		// A borrowed resource is looked up afresh: the spec may name another by now.
		r = state.Node{Generation: old.Generation}
	}
	r.ID, r.Kind, r.Group, r.Needs, r.PartOf = n.ID, n.driver.name, n.Group, n.needs, n.PartOf
	if n.StandsOn != "" {
		r.Needs = slices.Sorted(slices.Values(append(slices.Clone(n.needs), n.StandsOn)))
	}
	r.AccountWide, r.Inputs, r.Note = n.AccountWide, inputs, ""
	return r
}

// Steps lists what Apply will handle, in the order to show it.
func (p *Plan) Steps() []state.Step {
	var steps []state.Step
	for _, n := range p.graph.nodes {
		steps = append(steps, state.Step{ID: n.ID, Group: n.Group})
	}
	for _, n := range p.leavers {
		steps = append(steps, state.Step{ID: n.ID, Group: n.Group})
	}
	return steps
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
			failures = append(failures, &StepError{ID: n.ID, Err: &Failure{Reason: seen.Detail}})
		}
	}
	return failures
}
