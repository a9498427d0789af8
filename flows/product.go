// Package flows takes a spec through a run: preflight, plan, then apply or destroy
// under the journal. What differs between products is behind Product. It imports no
// SDK and no UI.
package flows

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/shiftwiz/shiftwiz/flows/catalog"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
)

// Product provisions the offerings of one cloud. None of its methods writes: the engine does that, from the graph.
type Product interface {
	// Preflight checks a spec, and builds its graph.
	Preflight(context.Context, Request) PreflightResult
	// Teardown signs in, and checks that the run may be destroyed. It returns no graph.
	Teardown(context.Context, Request) PreflightResult
	// Outputs reads them from a journal.
	Outputs(*state.Run) provision.Outputs

	// The next four need no journal. The request's Typed says where to look, and may have only a product.

	// SignIn gives the target and the kinds of a stored run, and checks nothing else.
	SignIn(context.Context, Request) PreflightResult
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

	// Lookup reads a list for the wizard.
	Lookup(context.Context, state.Home, catalog.Query) (catalog.Result, error)
	// Logins returns the users whose passwords shiftwiz or the service has generated, administrators first.
	Logins(context.Context, state.Home, *state.Run) ([]Login, error)
	// Kubeconfig returns an administrator's kubeconfig, or errors.ErrUnsupported.
	Kubeconfig(context.Context, state.Home, *state.Run) (state.Secret, error)
	// Log shows each line of the install log, or of the uninstall log once that has begun, or returns errors.ErrUnsupported.
	// If every is above 0, it polls at that interval until the log ends.
	Log(ctx context.Context, home state.Home, run *state.Run, every time.Duration, show func(line string) error) error
}

// Login is a user of a cluster, with a generated password.
type Login struct {
	Provider, User string
	Password       state.Secret
	// Groups are those that the spec puts the user in.
	Groups []string
}

// Products has the product of each cloud.
type Products map[spec.Cloud]Product

// For returns the product that provisions an offering.
func (ps Products) For(name spec.Product) (Product, error) {
	if p := ps[name.Offering().Cloud]; p != nil {
		return p, nil
	}
	return nil, &Conflict{fmt.Sprintf("this version of shiftwiz does not know the product %q; check the name, or upgrade shiftwiz", name)}
}

// Lookup is the catalog.Lookup of every product.
func (r *Runner) Lookup(ctx context.Context, query catalog.Query) (catalog.Result, error) {
	product, err := r.Products.For(query.Product)
	if err != nil {
		return catalog.Result{}, err
	}
	result, err := product.Lookup(ctx, r.Home, query)
	return provision.Escaped(result), err
}

// callProduct calls a method, such as Product.Preflight, of the request's product.
func (r *Runner) callProduct(ctx context.Context, req Request, method func(Product, context.Context, Request) PreflightResult) PreflightResult {
	product, err := r.Products.For(req.Typed.Product)
	if err != nil {
		return PreflightResult{Checks: failedCheck("Product", "product", err)}
	}
	return method(product, ctx, req)
}

// signIn returns a preview that has only the engine of a stored run, or the reason why the sign-in failed.
func (r *Runner) signIn(ctx context.Context, req Request, operation state.Operation) (*Preview, error) {
	req.Typed = req.Before.Typed
	p, _ := r.preview(req, operation, r.callProduct(ctx, req, Product.SignIn))
	p.redact()
	return p, rejected(p.Checks)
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
	// Adopt and Kubeconfig answer a provision.ActionRequired.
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

// Active suits OtherRun in a teardown. What a destroyed run keeps, it keeps for a user that is found on its own.
func Active(run *state.Run) bool { return !run.Ended(state.PhaseDestroyed) }

// PreflightResult is what a product learned.
type PreflightResult struct {
	Checks []Check
	// Target and Caller are set if signing in worked.
	Target state.Target
	Caller string
	Kinds  provision.Registry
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
func Unreachable(err error) PreflightResult {
	check := Check{Name: "Services"}
	check.Fail("reach the services", err)
	return PreflightResult{Checks: []Check{check}}
}
