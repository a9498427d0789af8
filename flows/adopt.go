package flows

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
)

// Adoption is a run that was built from existing resources, and is not in the state directory yet.
// Its Changes are what an apply of its spec would do.
type Adoption struct {
	*Preview
	// RunID is the id in the owner tags.
	RunID string
	// Nodes are the resources that were found, in display order.
	Nodes []state.Node

	recovering bool
}

// PreviewImport reads the cluster that a spec's product, name and place identify. Problems are in the Adoption, not the error.
func (r *Runner) PreviewImport(ctx context.Context, which spec.Spec) (*Adoption, error) {
	req, product, err := r.adopting(which, provision.Importing)
	if err != nil {
		return nil, err
	}
	req.RunID = strings.ToLower(rand.Text())
	inspection, checks := product.Inspect(ctx, req, nil)
	req.Typed = inspection.Spec
	return r.previewAdoption(ctx, req, inspection, checks), context.Cause(ctx)
}

// ImportName returns the name under which a cluster is looked up. OCM names are lower case, and Azure keeps the user's spelling.
func ImportName(product spec.Product, name string) string {
	if product.Offering().OnAWS() {
		return strings.ToLower(name)
	}
	return name
}

// PreviewRecover finds the resources that an apply of the spec created. runID is needed only if several runs have had the name.
// Problems are in the Adoption, not the error.
func (r *Runner) PreviewRecover(ctx context.Context, typed spec.Spec, runID string) (*Adoption, error) {
	req, product, err := r.adopting(typed, provision.Recovering)
	if err != nil {
		return nil, err
	}
	tagged, checks := product.Sweep(ctx, req)
	if rejected(checks) != nil {
		return &Adoption{Preview: &Preview{Checks: checks}}, context.Cause(ctx)
	}
	if req.RunID, err = chooseRun(tagged, typed.Name, runID); err != nil {
		// The warnings say what was skipped, or could not be searched.
		for _, check := range checks {
			err = &Conflict{strings.TrimSpace(err.Error() + "\n" + check.Warning)}
		}
		return nil, err
	}
	tagged = slices.DeleteFunc(tagged, func(t provision.Tagged) bool { return t.Run != req.RunID })
	// The run keeps the spelling that it was created with.
	if i := slices.IndexFunc(tagged, func(t provision.Tagged) bool { return strings.EqualFold(t.Name, typed.Name) }); i >= 0 {
		req.Typed.Name = tagged[i].Name
	}
	onTags := taggedExpiry(tagged)
	req.Expiry = recoveredExpiry(req, onTags)
	inspection, inspected := product.Inspect(ctx, req, tagged)
	a := r.previewAdoption(ctx, r.withVaults(ctx, req), inspection, append(checks, inspected...))
	if a.Rejection() == nil {
		a.Checks = append(a.Checks, ownershipCheck(a.plan), completenessCheck(tagged, a.Nodes))
		a.settleExpiry(onTags)
	}
	return a, context.Cause(ctx)
}

// adopting prepares an adoption. It refuses a name whose stored run may still have resources.
func (r *Runner) adopting(typed spec.Spec, how provision.Adoption) (Request, Product, error) {
	req, err := r.request(typed.Name)
	if err != nil && !isNew(err) {
		return req, nil, err
	}
	if run := req.Run; run.Seq > 0 && (Active(run) || len(run.LiveNodes()) > 0) {
		return req, nil, &Conflict{fmt.Sprintf("%s is already in %s. To see it, run: %s",
			typed.Name, r.Home.Noun(), r.Suggest("shiftwiz status "+typed.Name))}
	}
	req.Typed, req.Adopting, req.Run = typed, how, &state.Run{Seq: req.Run.Seq}
	req.Before, req.Expiry = Specs{}, state.Expiry{}
	product, err := r.Products.For(typed.Product)
	return req, product, err
}

// chooseRun prefers the run that has a cluster. Other runs with the name have only the resources that their destroys kept.
func chooseRun(tagged []provision.Tagged, name, chosen string) (string, error) {
	counts := map[string]int{}
	var withCluster []string
	for _, t := range tagged {
		if !strings.EqualFold(t.Name, name) || chosen != "" && t.Run != chosen {
			continue
		}
		if counts[t.Run]++; t.Type == provision.ClusterType {
			withCluster = append(withCluster, t.Run)
		}
	}
	runs := slices.Sorted(maps.Keys(counts))
	switch {
	case len(withCluster) == 1:
		return withCluster[0], nil
	case len(runs) == 1:
		return runs[0], nil
	case len(runs) == 0:
		tags := "shiftwiz-name=" + name
		if chosen != "" {
			tags += " and shiftwiz-run=" + chosen
		}
		return "", &Conflict{"No resources were found that are tagged " + tags + ", so there is nothing to recover.\n" +
			"To list all tagged resources, run `shiftwiz doctor`. For a cluster that shiftwiz did not create, use `shiftwiz import`."}
	}
	for i, run := range runs {
		runs[i] = fmt.Sprintf("--run %s (%d resources)", run, counts[run])
	}
	return "", &Conflict{fmt.Sprintf("the resources tagged shiftwiz-name=%s have several run ids; choose one:\n  %s",
		name, strings.Join(runs, "\n  "))}
}

func (r *Runner) previewAdoption(ctx context.Context, req Request, inspection Inspection, checks []Check) *Adoption {
	if rejected(checks) != nil {
		return &Adoption{Preview: &Preview{Checks: checks}}
	}
	seq := req.Run.Seq
	req.Before = Specs{req.Typed, inspection.Spec}
	req.Run = &state.Run{Nodes: map[string]state.Node{}}
	for _, hint := range inspection.Hints {
		req.Run.Nodes[hint.ID] = hint
	}
	found := r.call(ctx, req, Product.Preflight)
	p, onTarget := r.preview(req, state.Apply, found)
	p.seq, p.Checks = seq, append(checks, p.Checks...)
	a := &Adoption{Preview: p, RunID: req.RunID, recovering: req.Adopting == provision.Recovering}
	if onTarget && found.Graph != nil {
		p.plan, a.Nodes = p.engine.Adopt(ctx, found.Graph, req.Run, req.Adopting)
		p.Checks = append(p.Checks, planCheck(p.plan, nil))
		p.Changes, p.Unmanaged, p.begin.Steps = p.plan.Changes, p.plan.Unmanaged, p.plan.Steps()
	}
	p.redact()
	return a
}

// ownershipCheck asks the user about untagged resources whose parents the run does not own.
func ownershipCheck(plan *provision.Plan) Check {
	check := Check{Name: "Ownership"}
	for _, open := range plan.Questions {
		if question, _ := errors.AsType[*provision.ActionRequired](open); strings.HasPrefix(question.Flags, "--adopt") {
			check.Ask("", open.ID+" "+question.Reason, "if shiftwiz did, add "+question.Flags)
		}
	}
	return check
}

// completenessCheck refuses a recovery that would miss any of the run's resources, because a destroy would silently leave those behind.
func completenessCheck(tagged []provision.Tagged, nodes []state.Node) Check {
	check := Check{Name: "All is accounted for"}
	unknown := describeTagged(slices.DeleteFunc(slices.Clone(tagged), func(t provision.Tagged) bool {
		return slices.ContainsFunc(nodes, func(n state.Node) bool { return n.Owner != "" && n.CloudID == t.ID })
	}))
	if len(unknown) > 0 {
		check.Problems.Add("", "shiftwiz also created resources that this file does not describe: "+strings.Join(unknown, ", "),
			"use the file as it was last applied, or delete those resources manually")
	}
	return check
}

// Record saves an adoption in the state directory. It changes nothing in a cloud.
func (r *Runner) Record(a *Adoption) (Status, error) {
	if rejection := a.Rejection(); rejection != nil {
		return Status{}, rejection
	}
	name := a.begin.Name
	a.begin.Undecided = a.recovering
	records := beginRecords(a.begin, a.Nodes)
	end := state.End{Phase: state.PhaseReady}
	if len(a.Changes) > 0 || slices.ContainsFunc(a.Nodes, func(n state.Node) bool { return n.Stage != state.Done }) {
		end = state.End{Phase: state.PhaseInterrupted,
			Next: &state.Next{Reason: "some resources do not match the spec yet", Command: "shiftwiz resume " + name}}
	}
	if a.recovering && len(a.Unmanaged) > 0 {
		end = conclude(a.begin, askToPrune(a.Unmanaged))
	}
	if failures := a.Failures(); len(failures) > 0 {
		end = a.redactEnd(conclude(a.begin, failures))
	}
	if err := r.Home.Adopt(name, a.seq, a.secrets, append(records, state.Record{End: &end})); err != nil {
		return Status{}, err
	}
	if err := a.saveRecord(false); err != nil {
		return Status{}, err
	}
	return r.Status(name)
}

// Listed is a cluster that could be imported.
type Listed struct {
	Name, Region, Version, State string
	// ResourceGroup is for ARO.
	ResourceGroup string
}

// Inspection describes existing resources in the form that preflight and the engine would read from a journal.
type Inspection struct {
	// Spec is complete when importing. When recovering, it has the values that the file may have left to be resolved.
	Spec spec.Spec
	// Hints are for provision.Engine.Adopt.
	Hints []state.Node
}

// Clusters lists a product's clusters. The spec says where to search.
func (r *Runner) Clusters(ctx context.Context, where spec.Spec) ([]Listed, error) {
	product, err := r.Products.For(where.Product)
	if err != nil {
		return nil, err
	}
	all, checks := product.Clusters(ctx, Request{Home: r.Home, Run: &state.Run{}, Typed: where})
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return provision.Escaped(all), rejected(checks)
}
