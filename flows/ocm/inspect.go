package ocm

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/ocm/feature"
	"github.com/shiftwiz/shiftwiz/flows/ocm/infra"
	"github.com/shiftwiz/shiftwiz/flows/ocm/internal/base"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/ocm"
	"github.com/shiftwiz/shiftwiz/state"
)

func (p *Product) Clusters(ctx context.Context, req flows.Request) (all []flows.Listed, _ []flows.Check) {
	s, err := p.session(req)
	if err != nil {
		return nil, flows.Unreachable(err).Checks
	}
	check := flows.Check{Name: "Clusters"}
	clusters, err := provision.ReadWith(ctx, s.OCM.LiveClusters, "")
	check.Fail("list the clusters", err)
	for _, c := range clusters {
		if c.Unsupported == "" && productOf(c.In) == req.Typed.Product && cmp.Or(req.Typed.Region, c.In.Region) == c.In.Region {
			all = append(all, flows.Listed{Name: c.In.Name, Region: c.In.Region, Version: c.In.Version, State: c.State})
		}
	}
	return all, []flows.Check{check}
}

func (p *Product) Sweep(ctx context.Context, req flows.Request) ([]provision.Tagged, []flows.Check) {
	s, err := p.session(req)
	if err != nil {
		return nil, flows.Unreachable(err).Checks
	}
	// The listings run during the sign-in, and are abandoned if the sign-in fails.
	listing, stop := context.WithCancel(ctx)
	defer stop()
	var onAWS flows.Check
	var all []provision.Tagged
	var sweeping sync.WaitGroup
	if s.product != ocm.Dedicated {
		sweeping.Go(func() { all, onAWS = infra.Sweep(listing, s.Env, s.awsIn, s.access.Region) })
	}
	named := provision.LaterWith(ctx, s.OCM.LiveClusters, req.Typed.Name)
	env, found := s.signIn(ctx)
	checks := found.Checks
	signedIn := env.Identity.Account != "" && len(checks[0].Problems) == 0
	if !signedIn {
		stop()
	}
	if sweeping.Wait(); signedIn {
		onAWS.Name, onAWS.Found = checks[0].Name, env.Identity.Caller
		checks[0] = onAWS
	} else {
		all = nil
	}
	clusters, err := named()
	if check := &checks[len(checks)-1]; env.Account.User != "" {
		check.Found = fmt.Sprintf("%s of organization %s, at %s", env.Account.User, env.Account.Organization, env.Gateway.URL)
		check.Fail("list the clusters", err)
		for _, c := range clusters {
			all = provision.AppendTagged(all, provision.ClusterType, c.Out.ID, c.In.Region, c.Properties)
		}
	}
	return all, checks
}

func (p *Product) Inspect(ctx context.Context, req flows.Request, resources []provision.Tagged) (flows.Inspection, []flows.Check) {
	s, err := p.session(req)
	if err != nil {
		return flows.Inspection{}, flows.Unreachable(err).Checks
	}
	r := &base.Readback{Check: flows.Check{Name: "What exists"}}
	named, err := provision.ReadWith(ctx, s.OCM.LiveClusters, req.Typed.Name)
	switch {
	case r.Check.Fail("look for the cluster", err):
	case req.Adopting != provision.Importing:
		recoverRun(ctx, s, named, resources, r)
	case checkImportable(req.Typed, named, &r.Check):
		importCluster(ctx, s.Env, named[0], r)
	}
	return r.Inspection, []flows.Check{r.Check}
}

func checkImportable(typed spec.Spec, named []ocm.LiveCluster, check *flows.Check) bool {
	name, problem, fix := typed.Name, "", ""
	switch {
	case len(named) == 0:
		problem = "there is no cluster " + name + " that your Red Hat account can see"
		fix = "check the name and your sign-in, or run `shiftwiz import` without a name to list the clusters"
	case len(named) > 1:
		problem, fix = "several organizations have a cluster named "+name, "sign in as a member of the one that owns your cluster"
	case named[0].Unsupported != "":
		problem, fix = name+" "+named[0].Unsupported, "shiftwiz cannot manage this type of cluster"
	case productOf(named[0].In) != typed.Product:
		problem, fix = name+" is "+productOf(named[0].In).Title(), "use --product "+string(productOf(named[0].In))
	case !named[0].Ready():
		problem, fix = name+" is in the state "+named[0].State, "import the cluster when it is ready"
	case named[0].In.InstallerRole != "" && named[0].In.OIDCID == "":
		problem, fix = name+" has its own OIDC issuer instead of an OIDC config", "shiftwiz cannot manage this type of cluster"
	default:
		return true
	}
	check.Problems.Add("", problem, fix)
	return false
}

// importCluster reads a complete spec.
func importCluster(ctx context.Context, env base.Env, cluster ocm.LiveCluster, r *base.Readback) {
	if len(provision.AppendTagged(nil, "", "", "", cluster.Properties)) > 0 {
		r.Check.Warn("shiftwiz created this cluster; to manage its roles and network too, use `shiftwiz recover -f FILE` instead")
	}
	var pending []func(*base.Readback)
	for _, f := range features {
		if f.Import != nil {
			pending = append(pending, f.Import(ctx, env.OCM, cluster))
		}
	}
	r.Spec = specOf(cluster.In)
	r.Spec.Roles.Existing = infra.RolesOf(cluster.In)
	cluster.In.AccessKey, cluster.In.FirstPoolName = "", feature.ImportPools(ctx, env.OCM, cluster, r)
	hintCluster(cluster, "", r)
	for _, finish := range pending {
		finish(r)
	}
}

// recoverRun reads the values that the file omits, and adds hints for the resources that have no tags.
func recoverRun(ctx context.Context, s session, named []ocm.LiveCluster, resources []provision.Tagged, r *base.Readback) {
	var cluster ocm.LiveCluster
	if at := slices.IndexFunc(named, func(c ocm.LiveCluster) bool { return c.Properties[provision.OwnerKey] == s.RunID }); at >= 0 {
		cluster = named[at]
		if has := productOf(cluster.In); has != s.Typed.Product || s.Typed.Kind != spec.KindCluster {
			r.Check.Problems.Add("product", s.Typed.Name+" exists as a cluster of "+has.Title(), "use the file that was applied")
			return
		}
		if s.Run.RunID != "" && s.Typed.Domain == "" {
			// The stored spec lets the service choose the domain prefix.
			cluster.In.Domain = ""
		}
		r.Spec = specOf(cluster.In)
		if r.Spec.Roles = s.Typed.Roles; len(s.Typed.Network.Subnets) == 0 {
			// A spec does not name the subnets that the run created.
			r.Spec.Network.Subnets = nil
		}
		cluster.In.FirstPoolName = feature.RecoverPools(ctx, s.Env, cluster, r)
		hintCluster(cluster, s.RunID, r)
		for _, f := range features {
			if f.Recover != nil {
				f.Recover(ctx, s.OCM, cluster, r)
			}
		}
	}
	if cluster.In.Product == ocm.DedicatedCCS || s.product == ocm.DedicatedCCS {
		infra.RecoverAccessKey(ctx, s.Env, cluster, resources, r)
	}
	if s.Typed.Offering().STS && s.Typed.Roles.MakesOperatorRoles() {
		infra.RecoverManagedOIDC(ctx, s.Env, resources, r)
		infra.RecoverRoleLimits(ctx, s.AWS, cluster.In.ExternalID, resources, r)
	}
	infra.RecoverOIDCProviders(s.Env, resources, r)
}

// hintCluster puts the cluster's hint before the hints of its parts.
func hintCluster(cluster ocm.LiveCluster, owner string, r *base.Readback) {
	cluster.In.Tags = r.Spec.Tags
	node := provision.Node{ID: base.ClusterNode(cluster.In.Name), Group: base.ClusterGroup}
	r.Hints = slices.Insert(r.Hints, 0, provision.Hint(node, state.Created, owner, ocm.Cluster{}, cluster.In, cluster.Out, cluster.Out.ID))
}
