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
	// Outputs reads a run's outputs from its journal.
	Outputs(*state.Run) provision.Outputs
	// Summary reads the version and pools of a run's cluster from its journal. A ready run may have no node but the cluster's.
	Summary(run *state.Run, resolved spec.Spec) ClusterSummary
	// Health reads the cluster of a stored run from its service, and redacts the service's text.
	Health(context.Context, Request) (Health, error)

	// The next five methods need no journal. The request's Typed says where to search, and may have only a product.

	// SignIn returns the target and the kinds of a stored run, and checks nothing else.
	SignIn(context.Context, Request) PreflightResult
	// Clusters lists the product's clusters that the user can see.
	Clusters(context.Context, Request) ([]Listed, []Check)
	// Visible lists the clusters of all the cloud's products that the user can see, with an error for each listing that failed.
	Visible(context.Context, Request) ([]UnmanagedCluster, []error)
	// Sweep lists the resources that are tagged with any run's id, except account-wide ones. It returns a check for each
	// sign-in, with Found set, and continues if one fails. Without a region, it searches all regions.
	// If the request has a stored run, it need only search for what that run's spec describes and its journal lacks.
	// When recovering, it omits a run whose cluster is not the one that the spec identifies.
	Sweep(context.Context, Request) ([]provision.Tagged, []Check)
	// Inspect reads the cluster that the request names. When recovering there may be none, and
	// the resources are those that Sweep found for the request's RunID.
	Inspect(ctx context.Context, req Request, resources []provision.Tagged) (Inspection, []Check)

	// Lookup reads a list for the wizard.
	Lookup(context.Context, state.Home, catalog.Query) (catalog.Result, error)
	// VaultSecret sends one request for a secret in this cloud's vault service. The cluster that needs it may be in any cloud.
	// An empty awsRegion means the user's default region.
	VaultSecret(ctx context.Context, from spec.Secret, awsRegion string) (state.Secret, error)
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

func (ps Products) For(name spec.Product) (Product, error) {
	if p := ps[name.Offering().Cloud]; p != nil {
		return p, nil
	}
	return nil, &Conflict{fmt.Sprintf("this version of shiftwiz does not know the product %q; check the name, or upgrade shiftwiz", name)}
}

// Lookup is the catalog.Lookup of every product.
func (r *Runner) Lookup(ctx context.Context, query catalog.Query) (catalog.Result, error) {
	if query.List == spec.ListPrices {
		return r.machinePrices(ctx, query)
	}
	product, err := r.Products.For(query.Product)
	if err != nil {
		return catalog.Result{}, err
	}
	result, err := product.Lookup(ctx, r.Home, query)
	return provision.Escaped(result), err
}

// call calls a method, such as Product.Preflight, of the request's product.
func (r *Runner) call(ctx context.Context, req Request, method func(Product, context.Context, Request) PreflightResult) PreflightResult {
	product, err := r.Products.For(req.Typed.Product)
	if err != nil {
		return PreflightResult{Checks: failedCheck("Product", "product", err)}
	}
	return method(product, ctx, req)
}

// signIn returns a preview that has only the engine of a stored run, or the reason why the sign-in failed.
func (r *Runner) signIn(ctx context.Context, req Request, operation state.Operation) (*Preview, error) {
	req.Typed = req.Before.Typed
	p, _ := r.preview(req, operation, r.call(ctx, req, Product.SignIn))
	p.redact()
	return p, rejected(p.Checks)
}

// Specs is a spec as it was typed, and as it was resolved.
type Specs struct{ Typed, Resolved spec.Spec }

// Request is one run's spec and stored state.
type Request struct {
	Typed spec.Spec
	RunID string
	// Run is the zero Run for a new one.
	Run  *state.Run
	Home state.Home
	// Before is the spec of the last operation. It is zero for a run that starts from scratch.
	Before Specs
	Timing provision.Timing
	Began  time.Time
	// Expiry is the one that the run is to have.
	Expiry state.Expiry
	// Adopt and Kubeconfig answer a provision.ActionRequired.
	Adopt      []string
	Kubeconfig string
	// ClientSecret is the one that another team has created for the run's application. Only an apply has it.
	ClientSecret state.Secret
	// Prune means that unmanaged resources are to be deleted.
	Prune bool
	// Agree has the ids of the upgrade gates that the user has agreed to.
	Agree []string
	// Reinstalling is a cluster whose install has failed, and which is deleted first. Run has it as gone,
	// but the services still show the cluster and what it uses, such as quota.
	Reinstalling state.Node
	// Adopting is set while a run is built from existing resources. Run and Before then come from an Inspection.
	Adopting provision.Adoption
	// Discovering is set with Adopting when a stored run searches, unasked, for resources that its journal lacks.
	Discovering bool
	// SkipPipes means that a secret or certificate is not read from a pipe or a device, which could block or take the user's keys.
	SkipPipes bool
	// Leaving are the runs that a dry run of a destroy treats as destroyed, including its own.
	Leaving []*state.Run
	// Peer is set if the command operates on other runs at the same time.
	Peer *provision.Peer
	// RoleConfig is set if the same command first applies the RoleConfig that the spec refers to.
	RoleConfig *PlannedRun

	// vaults is nil unless the request may read secrets from vaults.
	vaults *vaults
}

// Imported reports whether the run imported its cluster, and so must not create the cluster's infrastructure.
func (req Request) Imported() bool { return req.Adopting == provision.Importing || req.Run.Imported() }

// Undecided reports whether the run was recovered, and the user has not decided whether to prune or that prune is unfinished.
func (req Request) Undecided() bool {
	run := req.Run
	pruning := len(run.Prune) > 0 && run.AfterRecovery && !run.Ended(state.PhaseReady)
	return req.Adopting == provision.Recovering || run.RunID == req.RunID && (run.Undecided || pruning)
}

// Prefetch starts the reads that a plan will send for the stored run's resources of these kinds.
// Call it in Preflight, as soon as the kinds' clients are known to be in the run's target.
func (req Request) Prefetch(ctx context.Context, kinds []provision.Driver) {
	engine := provision.Engine{RunID: req.RunID, Name: req.Typed.Name, Undecided: req.Undecided(),
		Kinds: provision.Registry{provision.MainScope: kinds}}
	engine.Prefetch(ctx, req.Run)
}

// OtherRun names another run in the Home that uses any of the ids, or returns "". It never relies on an earlier read.
// An unreadable journal might use them, so it is an error.
func (req Request) OtherRun(ids []string, counts func(*state.Run) bool) (string, error) {
	home, names, err := req.Home.ReadAll()
	if err != nil {
		return "", err
	}
	for _, name := range names {
		leaves := func(run *state.Run) bool { return strings.EqualFold(name, run.Name) }
		if strings.EqualFold(name, req.Typed.Name) || slices.ContainsFunc(req.Leaving, leaves) {
			continue
		}
		run, err := home.Read(name)
		if errors.Is(err, state.ErrNotFound) {
			continue
		} else if err != nil {
			return "", err
		}
		if counts(run) && slices.ContainsFunc(run.LiveNodes(), func(n state.Node) bool { return slices.Contains(ids, n.CloudID) }) {
			return run.Name + " (in " + home.Noun() + ")", nil
		}
	}
	return "", nil
}

// Active reports whether a run is not destroyed. It suits OtherRun in a teardown: a destroyed run keeps
// resources only for another user, which is found separately.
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
	// RunningVersion is the cluster's current version, if the graph upgrades it to the resolved one.
	RunningVersion string
	// Graph is nil if too little could be read to build it.
	Graph *provision.Graph
	// Gates are the upgrade gates that the user must agree to for this graph.
	Gates []provision.UpgradeGate
	// Headroom, if set, checks that the account has the quota, and the caller the permissions, for what the plan creates.
	Headroom func(*provision.Plan) Check
	// Simulation, if set, warns of the permissions that the operation needs and the caller seems to lack.
	Simulation *Simulation
	// Secrets are saved to the run's files of those names before anything is written to a cloud.
	// Spent names the files to remove once the run is ready.
	Secrets map[string]state.Secret
	Spent   []string
	// Known is what the product's clients know of the run's secrets.
	Known *Secrets
}

// Unreachable is the result of a product that could not reach its services.
func Unreachable(err error) PreflightResult {
	check := Check{Name: "Services"}
	check.Fail("reach the services", err)
	return PreflightResult{Checks: []Check{check}}
}
