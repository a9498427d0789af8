package flows

import (
	"context"

	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
)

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

// rejected is nil if every check passed.
func rejected(checks []Check) error {
	if rejection := (Preview{Checks: checks}).Rejection(); rejection != nil {
		return rejection
	}
	return nil
}

// Clusters lists those of a product. The spec says where to look.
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
