package rosa

import (
	"cmp"
	"context"
	"slices"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/kube"
	"github.com/shiftwiz/shiftwiz/provision/ocm"
	"github.com/shiftwiz/shiftwiz/state"
)

// preflight resolves a spec against the services, and gathers what the graph is built from.
type preflight struct {
	*session
	// spec goes from typed to resolved.
	spec spec.Spec
	// established says that the cluster, or all of a RoleConfig, exists. What only a
	// creation needs, such as a version still on offer, is then not asked for.
	established bool

	policies  map[string]ocm.Policy
	operators []ocm.Operator
	// existing is set if the roles are not made here.
	existing *spec.ExistingRoles
	// ocmRole is the ARN of the account's OCM role, if the run has to see to it.
	ocmRole string
	// privateSubnets are the existing ones, by zone.
	privateSubnets map[string]string
}

// Preflight implements flows.Product.
func (p *Product) Preflight(ctx context.Context, req flows.Request) flows.Findings {
	s, err := p.session(req)
	if err != nil {
		return flows.Unreachable(err)
	}
	f := &preflight{session: s}
	f.inherit()

	// Everything that needs no other answer goes out now.
	regional, giveUp := context.WithCancel(ctx)
	defer giveUp()
	identity, account := provision.Later(regional, f.aws.Identity), provision.Later(ctx, f.ocm.Account)
	regions, versions := provision.Later(ctx, f.ocm.Regions), provision.Later(ctx, f.ocm.Versions)
	policies, operators := provision.Later(ctx, f.ocm.Policies), provision.Later(ctx, f.ocm.Operators)

	region := f.checkRegion(regions)
	knownRegion := len(region.Problems) == 0
	if _, err := regions(); err == nil && !knownRegion {
		// A region that does not exist has no endpoints, but the other checks still deserve an answer.
		giveUp()
		f.aws = f.AWS.In("", f.log)
		identity = provision.Later(ctx, f.aws.Identity)
	}
	found := f.signIn(identity, account)
	if _, err := account(); err != nil {
		return found
	}
	found.Checks = append(found.Checks, region, f.resolveVersion(versions))
	if found.Caller == "" {
		return found
	}

	var pending []func() flows.Check
	if f.spec.Kind == spec.KindCluster {
		pending = append(pending, f.billingCheck(ctx), f.accountCheck(ctx))
		if knownRegion {
			pending = append(pending, f.networkCheck(ctx))
			if !f.established {
				found.Headroom = f.quotaCheck(ctx)
			}
		}
	}
	roles := f.checkRoles(ctx, policies, operators)
	for _, check := range pending {
		found.Checks = append(found.Checks, check())
	}
	f.spec = f.spec.WithDefaults()
	found.Resolved = f.spec
	found.Graph = f.graph(&roles)
	if len(f.spec.Ingress) > 1 || req.Kubeconfig != "" {
		out := outputs(f.Run)
		live := f.profiles.Live(ctx, kube.Cluster{ID: out.ClusterID, Apps: out.Ingress[spec.DefaultIngress].Address})
		found.Checks = append(found.Checks, f.profiles.Check(f.spec, live))
	}
	defaults := spec.Validate(f.spec).Besides(flows.Preview{Checks: found.Checks}.Problems())
	found.Checks = append(found.Checks, roles, flows.Check{Name: "Defaults", Problems: defaults})
	return found
}

func (f *preflight) inherit() {
	before := f.Before.Resolved
	cluster := f.Run.Nodes[clusterNode(f.Typed.Name)]
	f.established = cluster.Live() && cluster.Handle != nil || f.Run.Ended(state.PhaseReady)
	if !f.established && !cluster.Live() && len(provision.Diff(f.Before.Typed, f.Typed)) > 0 {
		// The spec is being corrected, and a value that was taken out may be the very mistake.
		// Only the zones stay, since subnets may have been made in them.
		zones := spec.Network{Subnets: before.Network.Subnets}
		if len(f.Before.Typed.Network.Zones) == 0 {
			zones.Zones = before.Network.Zones
		}
		before = spec.Spec{Network: zones}
	}
	f.spec = f.Typed.Inherit(before)
	if spec.MatchesVersion(before.Version, f.Typed.Version) {
		f.spec.Version = cmp.Or(before.Version, f.Typed.Version)
	}
}

func (f *preflight) checkRegion(read func() ([]ocm.Region, error)) flows.Check {
	check := flows.Check{Name: "Region"}
	regions, err := read()
	var ids []string
	for _, region := range regions {
		ids = append(ids, region.ID)
	}
	if !check.Fail("list the regions", err) && !f.established && !slices.Contains(ids, f.spec.Region) {
		check.Problems.Add("region", "ROSA HCP is not offered in "+f.spec.Region, "did you mean "+spec.Nearest(f.spec.Region, ids)+"?")
	}
	return check
}

func (f *preflight) resolveVersion(read func() ([]string, error)) flows.Check {
	check := flows.Check{Name: "Version"}
	if f.established && f.spec.Version == f.Before.Resolved.Version {
		return check
	}
	versions, err := read()
	if check.Fail("list the versions", err) {
		return check
	}
	f.spec.Version, check.Problems = f.Typed.PickVersion(versions, f.spec.Version)
	return check
}
