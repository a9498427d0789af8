package flows

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/internal/slice"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
)

// ClusterReady is the State of an UnmanagedCluster that can be imported.
const ClusterReady = "ready"

// UnmanagedCluster is a cluster as its service lists it.
type UnmanagedCluster struct {
	Product spec.Product
	Listed
	ID string
	// Target has the region, and the account or subscription.
	Target state.Target
	// AzureCloud is for ARO.
	AzureCloud        spec.AzureCloud
	AvailableUpgrades []string
	// RunID is set if shiftwiz created the cluster, possibly from another state directory.
	RunID string
}

// ImportSpec identifies the cluster to PreviewImport.
func (u UnmanagedCluster) ImportSpec() spec.Spec {
	return spec.Spec{Product: u.Product, Name: u.Name, Region: u.Region,
		Azure: spec.Azure{Cloud: u.AzureCloud, Subscription: u.Target.AzureSubscription, ResourceGroup: u.ResourceGroup}}
}

// Status is the cluster's entry in `list --all`. A listing has no pools.
func (u UnmanagedCluster) Status() Status {
	s := Status{Name: u.Name, Product: string(u.Product), Target: u.Target, Phase: state.PhaseUnmanaged, Steps: []provision.Step{},
		Outputs: provision.Outputs{ClusterID: u.ID},
		Cluster: new(ClusterSummary{Version: u.Version, AvailableUpgrades: u.AvailableUpgrades}.normalized(spec.Spec{}))}
	if u.State != ClusterReady {
		s.Health = &Health{State: u.State}
	}
	return s
}

// SignedOut is the error of a listing that the user is not signed in for.
type SignedOut struct {
	// Service is what to sign in to, and Command does that.
	Service, Command string
}

func (e *SignedOut) Error() string {
	return "not signed in to " + e.Service + "; to list its clusters, run `" + e.Command + "`"
}

// Unmanaged lists, by name, the clusters that the sign-ins can see and that no active run has. It omits the types of cluster that
// shiftwiz cannot manage. It returns the clusters that it found even with an error, which joins one error for each place that
// it could not search. A missing sign-in is a *SignedOut.
func (r *Runner) Unmanaged(ctx context.Context) ([]UnmanagedCluster, error) {
	runs, _ := r.activeRuns() // The second read reports the errors.
	places := r.places(runs)
	found, errs := make([][]UnmanagedCluster, len(places)), make([][]error, len(places))
	var listings sync.WaitGroup
	for i, where := range places {
		req := Request{Home: r.Home, Run: &state.Run{}, Typed: where}
		listings.Go(func() { found[i], errs[i] = r.Products[where.Offering().Cloud].Visible(ctx, req) })
	}
	if listings.Wait(); ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	// The journals are read again, because a run may have created or imported a cluster during the listings.
	runs, unreadable := r.activeRuns()
	known := map[string]bool{}
	for _, run := range runs {
		// If the reply to a create was lost, only the owner tag identifies the run's cluster.
		known[run.RunID] = true
		if product, err := r.Products.For(spec.Product(run.Product)); err == nil {
			known[strings.ToLower(product.Outputs(run).ClusterID)] = true
		}
	}
	delete(known, "")
	var unmanaged []UnmanagedCluster
	for _, u := range slices.Concat(found...) {
		if id := strings.ToLower(u.ID); !known[id] && !known[u.RunID] {
			// Two places may be served by one gateway.
			known[id], u.Target.Sandbox = true, r.Sandbox
			unmanaged = append(unmanaged, u)
		}
	}
	slices.SortFunc(unmanaged, func(a, b UnmanagedCluster) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.ID, b.ID)) })
	return provision.Escaped(unmanaged), errors.Join(slice.Map(append(slices.Concat(errs...), unreadable...), printable)...)
}

// activeRuns reads the summary of each run that is not destroyed, and returns an error for each journal that cannot be read.
func (r *Runner) activeRuns() (runs []*state.Run, errs []error) {
	home, names, err := r.Home.ReadAll()
	if err != nil {
		return nil, []error{err}
	}
	for _, name := range names {
		switch run, err := home.ReadSummary(name); {
		case errors.Is(err, state.ErrNotFound):
		case err != nil:
			errs = append(errs, err)
		case Active(run):
			runs = append(runs, run)
		}
	}
	return runs, errs
}

// places says where to search. A government cloud has its own sign-in, so it is searched only if one of the runs is there.
func (r *Runner) places(runs []*state.Run) (all []spec.Spec) {
	government := map[spec.Cloud]spec.Spec{}
	for _, run := range runs {
		if s := resolvedSpec(run); spec.GovCloud(s.Region) || s.Azure.Cloud == spec.AzureUSGovernment {
			government[s.Offering().Cloud] = spec.Spec{Region: s.Region, Azure: spec.Azure{Cloud: s.Azure.Cloud}}
		}
	}
	for _, cloud := range slices.Sorted(maps.Keys(r.Products)) {
		if r.Products[cloud] == nil {
			continue
		}
		all = append(all, SearchIn(cloud, spec.Spec{}))
		if where, used := government[cloud]; used {
			all = append(all, SearchIn(cloud, where))
		}
	}
	return all
}
