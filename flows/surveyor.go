package flows

import (
	"context"
	"fmt"

	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
)

// Surveyor is a Product that can tell what exists without a journal. None of its methods writes.
// A request's Typed says where to look, and may have no more than its product.
type Surveyor interface {
	// SignIn gives the target and the kinds of a stored run, and checks nothing else.
	SignIn(context.Context, Request) Findings
	// Clusters lists those of the product that the user can see.
	Clusters(context.Context, Request) ([]Listed, []Check)
	// Sweep lists what bears any run's tags, except what serves the whole account. It has a check for each
	// sign-in, with Found set, and does what it can if one fails. With no region, it looks in all.
	// For a request that has a stored run, it need only look for what that run's spec describes and its journal lacks.
	// When recovering, it leaves out a run whose cluster is not the one that the spec identifies.
	Sweep(context.Context, Request) ([]provision.Tagged, []Check)
	// Inspect reads the cluster that the request names. When recovering there may be none, and
	// the resources are those that Sweep has found of the request's RunID.
	Inspect(ctx context.Context, req Request, resources []provision.Tagged) (Inspection, []Check)
}

// Listed is a cluster that could be imported.
type Listed struct {
	Name, Region, Version, State string
	// ResourceGroup is for ARO.
	ResourceGroup string
}

// Inspection is what exists, as preflight and the engine would have known it from a journal.
type Inspection struct {
	// Spec is whole when importing. When recovering, it has what the file may have left to be resolved.
	Spec spec.Spec
	// Hints are for provision.Engine.Adopt.
	Hints []state.Node
}

func (r *Runner) surveyor(product spec.Product) (Surveyor, error) {
	p := r.Product
	if all, ok := p.(Products); ok {
		p = all[product]
	}
	if surveyor, ok := p.(Surveyor); ok {
		return surveyor, nil
	}
	return nil, &Conflict{fmt.Sprintf("this shiftwiz cannot look for what exists of the product %q; check its name, or upgrade", product)}
}

// rejected is nil if every check passed.
func rejected(checks []Check) error {
	if rejection := (Preview{Checks: checks}).Rejection(); rejection != nil {
		return rejection
	}
	return nil
}

// Clusters lists those of a product. The spec says where to look.
func (r *Runner) Clusters(ctx context.Context, where spec.Spec) ([]Listed, error) {
	surveyor, err := r.surveyor(where.Product)
	if err != nil {
		return nil, err
	}
	all, checks := surveyor.Clusters(ctx, Request{Home: r.Home, Run: &state.Run{}, Typed: where})
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return all, rejected(checks)
}
