package flows

import (
	"context"
	"slices"

	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
)

// This file has what one run needs in order to be planned or destroyed together with others. Package fleet does the rest.

// PlannedRun is a run as it will be once its plan has been applied.
type PlannedRun struct {
	Resolved spec.Spec
	Plan     *provision.Plan
}

// PreviewAfter is Preview for a cluster whose RoleConfig has yet to be applied. It takes the roles from the RoleConfig's preview,
// which must have passed, and does not read them. The preview cannot be started.
func (r *Runner) PreviewAfter(ctx context.Context, typed spec.Spec, roleConfig *Preview) (*Preview, error) {
	p, err := r.previewSpec(ctx, typed, &PlannedRun{roleConfig.Resolved, roleConfig.plan})
	if p != nil {
		// No journal has this number, so Start refuses the preview.
		p.seq = -1
	}
	return p, err
}

// Provisional reports whether the preview assumed the results of other runs. The run must then be previewed again before it starts.
func (p Preview) Provisional() bool { return p.seq < 0 }

// Demand is how much of a quota a plan needs, and how much of that quota is free.
type Demand struct {
	// Quota names the quota within the plan's account or subscription, such as "VPCs in us-east-2".
	Quota       string
	Needs, Free int
}

// Demand records that the plan fits within a quota, so that the plans of a fleet can be added up.
func (c *Check) Demand(quota string, needs, free int) {
	if needs > 0 {
		c.Demands = append(c.Demands, Demand{quota, needs, free})
	}
}

// OtherUser names another run that still needs any of the ids, or returns "". A destroyed run does not, and nor does one
// whose cluster the same command has deleted.
func (req Request) OtherUser(ids []string) (string, error) {
	req.Leaving = slices.Clone(req.Leaving)
	for _, name := range req.Peer.Cleared() {
		req.Leaving = append(req.Leaving, &state.Run{Begin: state.Begin{Name: name}})
	}
	return req.OtherRun(ids, Active)
}
