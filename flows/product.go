// Package flows takes a spec through a run: preflight, plan, then apply or destroy
// under the journal. What differs between products is behind Product. It imports no
// SDK and no UI.
package flows

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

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

// Products is a Product that hands each run to the one that it names.
type Products map[spec.Product]Product

// Preflight implements Product.
func (ps Products) Preflight(ctx context.Context, req Request) Findings {
	if p := ps[req.Typed.Product]; p != nil {
		return p.Preflight(ctx, req)
	}
	return unknownProduct(req)
}

// Teardown implements Product.
func (ps Products) Teardown(ctx context.Context, req Request) Findings {
	if p := ps[req.Typed.Product]; p != nil {
		return p.Teardown(ctx, req)
	}
	return unknownProduct(req)
}

// Outputs implements Product.
func (ps Products) Outputs(run *state.Run) provision.Outputs {
	if p := ps[spec.Product(run.Product)]; p != nil {
		return p.Outputs(run)
	}
	return provision.Outputs{}
}

func unknownProduct(req Request) Findings {
	check := Check{Name: "Product"}
	check.Problems.Add("product", provision.Printable(string(req.Typed.Product))+" is from a newer shiftwiz", "upgrade")
	return Findings{Checks: []Check{check}}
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
	Timing provision.Timing
	Began  time.Time
	// Adopt and Kubeconfig answer a provision.Question.
	Adopt      []string
	Kubeconfig string
	// Prune says that unmanaged resources are to be deleted.
	Prune bool
	// Agree has the ids of the upgrade gates that the user has agreed to.
	Agree []string
	// Reinstalling is a cluster whose install has failed, and which is to be deleted first. Run has it as gone,
	// but the services still show it, along with what it holds, such as quota.
	Reinstalling state.Node
	// Adopting is set while a run is built from what exists. Run and Before then hold an Inspection.
	Adopting provision.Adoption
	// Discovering is set with Adopting when a stored run looks for what its journal lacks, which the user has not asked for.
	Discovering bool
}

// Imported reports whether the cluster is one that the run did not make, and that it has nothing to make for.
func (req Request) Imported() bool { return req.Adopting == provision.Importing || req.Run.Imported() }

// Undecided reports whether the run was recovered, and the user has yet to say whether to prune, or that prune is unfinished.
func (req Request) Undecided() bool {
	run := req.Run
	return req.Adopting == provision.Recovering || run.RunID == req.RunID && (run.Undecided || len(run.Prune) > 0 && run.AfterRecovery && !run.Ended(state.PhaseReady))
}

// OtherRun names another run of the home that holds any of the ids, or is empty. A journal that
// cannot be read might, and so is an error.
func (req Request) OtherRun(ids []string, counts func(*state.Run) bool) (string, error) {
	names, err := req.Home.Names()
	if err != nil {
		return "", err
	}
	for _, name := range names {
		if strings.EqualFold(name, req.Typed.Name) {
			continue
		}
		run, err := req.Home.Read(name)
		if errors.Is(err, state.ErrNotFound) {
			continue
		} else if err != nil {
			return "", err
		}
		if counts(run) && slices.ContainsFunc(run.LiveNodes(), func(n state.Node) bool { return slices.Contains(ids, n.CloudID) }) {
			return "run " + run.Name, nil
		}
	}
	return "", nil
}

// Standing suits OtherRun in a teardown. What a destroyed run keeps, it keeps for a user that is found on its own.
func Standing(run *state.Run) bool { return !run.Ended(state.PhaseDestroyed) }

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
	// Gates are those that an upgrade in the graph needs agreed to.
	Gates []provision.UpgradeGate
	// Headroom, if set, checks that the account has the room, or the caller the rights, for what the plan would make.
	Headroom func(*provision.Plan) Check
	// Secrets go to the run's files of those names before anything is written to a cloud.
	// Spent names the files to remove once the run is ready.
	Secrets map[string]state.Secret
	Spent   []string
	// Known is what the product's clients know of the run's secrets.
	Known *Secrets
}

// Unreachable is the finding of a product that could not get at its services.
func Unreachable(err error) Findings {
	check := Check{Name: "Services"}
	check.Fail("reach the services", err)
	return Findings{Checks: []Check{check}}
}
