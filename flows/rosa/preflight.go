package rosa

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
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
		return unreachable(err)
	}
	f := &preflight{session: s}
	f.inherit()

	// Everything that needs no other answer goes out now.
	regional, giveUp := context.WithCancel(ctx)
	defer giveUp()
	identity, account := later(regional, f.aws.Identity), later(ctx, f.ocm.Account)
	regions, versions := later(ctx, f.ocm.Regions), later(ctx, f.ocm.Versions)
	policies, operators := later(ctx, f.ocm.Policies), later(ctx, f.ocm.Operators)

	region := f.checkRegion(regions)
	knownRegion := len(region.Problems) == 0
	if _, err := regions(); err == nil && !knownRegion {
		// A region that does not exist has no endpoints, but the other checks still deserve an answer.
		giveUp()
		f.aws = f.AWS.In("", f.log)
		identity = later(ctx, f.aws.Identity)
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
	if matchesVersion(before.Version, f.Typed.Version) {
		f.spec.Version = cmp.Or(before.Version, f.Typed.Version)
	}
}

// matchesVersion reports whether X.Y.Z is what was asked for: itself, its X.Y, or nothing.
func matchesVersion(version, asked string) bool {
	return asked == "" || version == asked || strings.HasPrefix(version, asked+".")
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
	// A version that was resolved earlier may have been withdrawn before the cluster was made.
	for _, asked := range []string{f.spec.Version, f.Typed.Version} {
		if i := slices.IndexFunc(versions, func(v string) bool { return matchesVersion(v, asked) }); i >= 0 {
			f.spec.Version = versions[i]
			return check
		}
	}
	newest := slices.CompactFunc(slices.Clone(versions), func(a, b string) bool { return minor(a) == minor(b) })
	check.Problems.Add("version", fmt.Sprintf("%s is not offered for ROSA HCP", cmp.Or(f.spec.Version, "a stable version")),
		"the newest patches are "+strings.Join(newest[:min(len(newest), 4)], ", "))
	return check
}

// minor cuts a version to X.Y.
func minor(version string) string {
	parts := strings.SplitN(version, ".", 3)
	return strings.Join(parts[:min(len(parts), 2)], ".")
}
