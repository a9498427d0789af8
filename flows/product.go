// Package flows takes a spec through a run: preflight, plan, then apply or destroy
// under the journal. What differs between products is behind Product. It imports no
// SDK and no UI.
package flows

import (
	"context"

	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
)

// Product turns specs of one offering into graphs of resources.
type Product interface {
	// Preflight makes its checks together, and writes nothing.
	Preflight(context.Context, Request) Findings
	// Teardown signs in, and checks that the run may be destroyed. It gives no graph.
	Teardown(context.Context, Request) Findings
	// Outputs reads them from a journal.
	Outputs(*state.Run) provision.Outputs
}

// Request is one run's spec, and its past.
type Request struct {
	Typed spec.Spec
	RunID string
	// Run is the zero Run for a new one.
	Run  *state.Run
	Home state.Home
	// Before is the spec as last typed and as resolved then. Both are zero for a fresh start.
	Before struct{ Typed, Resolved spec.Spec }
	// Adopt answers a provision.Question.
	Adopt string
}

// Findings is what a product learned.
type Findings struct {
	Checks []Check
	// Target and Caller are set if signing in worked.
	Target state.Target
	Caller string
	Kinds  []provision.Driver
	Guard  func(ctx context.Context, group string, cloudIDs []string) (usedBy string, err error)

	Resolved spec.Spec
	// Graph is nil if too little could be read to build it.
	Graph *provision.Graph
	// Headroom, if set, checks that the account has room for what the plan would make.
	Headroom func(*provision.Plan) Check
}
