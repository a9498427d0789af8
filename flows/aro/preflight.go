package aro

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/azure"
	"github.com/shiftwiz/shiftwiz/state"
)

// preflight resolves a spec against Azure, and gathers what the graph is built from.
type preflight struct {
	*session
	// sent says that ARO has, or may have, taken the cluster. What only a creation needs is then not asked for.
	sent bool
	// stored is the cluster as the journal has it, or zero.
	stored   azure.ClusterOut
	storedIn azure.ClusterIn

	tenants func() ([]azure.Tenant, error)
	// subnets are the control plane's and the workers'. One that is to be made has only its id.
	subnets [2]azure.NetworkSubnet
	// networkRead is false if the existing subnets could not be read, and so the graph cannot be built.
	networkRead bool
	// network is the existing vnet, or zero.
	network azure.Network
	// centralDNS says that the private zone gets no link to it.
	centralDNS               bool
	clientSecret, pullSecret secret
	// rights are what the caller needs, by node.
	rights map[string][]right
}

// Preflight implements flows.Product.
func (p *Product) Preflight(ctx context.Context, req flows.Request) flows.PreflightResult {
	node := req.Run.Nodes[clusterNode(req.Typed.Name)]
	s, found := p.signIn(ctx, req, resolve(req, node))
	if s == nil {
		return found
	}
	f := &preflight{session: s, sent: node.Live()}
	f.storedIn, f.stored, _ = provision.Stored(node, azure.Cluster{})
	found.Resolved = f.spec
	// Ids that name another subscription would send the checks there.
	if defaults := spec.ValidateExisting(f.spec, "").Besides(f.tolerated()); len(defaults) > 0 {
		found.Checks = append(found.Checks, flows.Check{Name: "Defaults", Problems: defaults})
		return found
	}

	// Every check sends its reads now, and judges them when it is called.
	f.tenants = about(ctx, f.subscriptionID(), f.azure.Tenants)
	if node.Live() && node.Handle == nil {
		// The reply to its PUT was lost.
		f.sent = f.ownTenant().ID != ""
	}
	if limits := spec.Validate(f.spec).Besides(f.tolerated()); len(limits) > 0 && !f.sent && f.Adopting == provision.NotAdopting {
		found.Checks = append(found.Checks, flows.Check{Name: "Limits of a new cluster", Problems: limits})
		return found
	}
	region := f.regionCheck(ctx)
	pending := []func() flows.Check{f.networkCheck(ctx), f.identityCheck(ctx), f.dnsCheck(ctx), f.ingressCheck}
	inRegion := []func() flows.Check{f.versionCheck(ctx)}
	if !f.sent {
		inRegion = append(inRegion, f.sizeCheck(ctx), f.namesCheck(ctx))
	}
	found.Headroom = f.permissionCheck(ctx)
	if found.Checks = append(found.Checks, region()); len(found.Checks[1].Problems) == 0 {
		pending = append(inRegion, pending...)
	}
	for _, check := range pending {
		found.Checks = append(found.Checks, check())
	}
	if found.Resolved = f.spec; f.networkRead {
		found.Graph = f.graph()
	}
	return found
}

// resolve fills all that needs no request. The random names come from the run's id, and so are new for every run.
func resolve(req flows.Request, cluster state.Node) spec.Spec {
	before := req.Before.Resolved
	if !cluster.Live() && len(provision.Diff(req.Before.Typed, req.Typed)) > 0 {
		// The spec is being corrected, and a value that was taken out may be the very mistake.
		before = spec.Spec{Azure: spec.Azure{Subscription: before.Azure.Subscription}}
	}
	s := req.Typed.Inherit(before).WithDefaults()
	if spec.MatchesVersion(before.Version, req.Typed.Version) {
		s.Version = cmp.Or(before.Version, req.Typed.Version)
	}
	label := "s" + req.RunID[:min(len(req.RunID), 7)]
	s.Domain = cmp.Or(s.Domain, label)
	s.Azure.ManagedResourceGroup = cmp.Or(s.Azure.ManagedResourceGroup, "aro-"+label)
	return s
}

// ownTenant is the run's cluster as the listing has it, or zero. The plan reads the cluster itself, and reports a failure.
func (f *preflight) ownTenant() azure.Tenant {
	tenants, _ := f.tenants()
	if i := slices.IndexFunc(tenants, func(t azure.Tenant) bool { return t.ID.Is(f.clusterID()) }); i >= 0 {
		return tenants[i]
	}
	return azure.Tenant{}
}

// regional starts a read of the cluster's subscription and region.
func regional[T any](ctx context.Context, f *preflight, read func(context.Context, azure.ID, string) (T, error)) func() (T, error) {
	subscription, region := f.subscriptionID(), f.spec.Region
	return provision.Later(ctx, func(ctx context.Context) (T, error) { return read(ctx, subscription, region) })
}

// about starts a read of one resource.
func about[T any](ctx context.Context, id azure.ID, read func(context.Context, azure.ID) (T, error)) func() (T, error) {
	return provision.Later(ctx, func(ctx context.Context) (T, error) { return read(ctx, id) })
}

func (f *preflight) regionCheck(ctx context.Context) func() flows.Check {
	read := about(ctx, f.subscriptionID(), f.azure.Regions)
	return func() flows.Check {
		check := flows.Check{Name: "Region"}
		titles, err := read()
		regions := make([]string, len(titles))
		for i, title := range titles {
			regions[i] = spec.AzureRegion(title)
		}
		if !check.Fail("list the regions", err) && !f.sent && len(regions) > 0 && !slices.Contains(regions, f.spec.Region) {
			check.Problems.Add("region", "ARO is not offered in "+f.spec.Region,
				spec.DidYouMean("%s", f.spec.Region, regions, "use one of "+strings.Join(regions, ", ")))
		}
		return check
	}
}

func (f *preflight) versionCheck(ctx context.Context) func() flows.Check {
	if f.sent {
		return f.noUpgrade
	}
	read := regional(ctx, f, f.azure.Versions)
	return func() flows.Check {
		check := flows.Check{Name: "Version"}
		switch offered, err := read(); {
		case provision.HasCode(err, "AuthorizationFailed"):
			f.withoutVersions(&check, err)
		case check.Fail("list the versions", err):
		case f.Typed.Version == "" && !f.spec.NeedsRecentVersion() && !slices.Contains(offered, f.spec.Version):
			// ARO chooses. Its list does not mark its default.
			f.spec.Version = ""
		case len(offered) == 0:
			check.Warn("the version cannot be checked until " + azure.AROProvider + " is registered, which apply does")
		default:
			f.spec.Version, check.Problems = f.Typed.PickVersion(offered, f.spec.Version)
		}
		return check
	}
}

// noUpgrade accepts any version that the cluster has reached or passed.
func (f *preflight) noUpgrade() flows.Check {
	check := flows.Check{Name: "Version"}
	live := cmp.Or(f.ownTenant().Version, f.stored.Version)
	asked, askedErr := semver.NewVersion(f.Typed.Version)
	has, hasErr := semver.NewVersion(live)
	if askedErr == nil && hasErr == nil && has.LessThan(asked) {
		check.Problems.Add("version", fmt.Sprintf("the cluster has %s, and ARO's API cannot upgrade it to %s", has, f.Typed.Version),
			"upgrade it with oc adm upgrade, and then set the version here")
	}
	// After a lost reply the inputs must stay as they were sent, or the cluster would not be known to have their secret.
	if f.stored.ID != "" && strings.Count(f.spec.Version, ".") != 2 && spec.MatchesVersion(live, f.spec.Version) && hasErr == nil {
		f.spec.Version = has.String()
	}
	return check
}

// tolerated are the settings that ARO would change back, and that the stored spec has already.
func (f *preflight) tolerated() spec.Problems {
	stored := spec.RevertedByARO(f.Before.Resolved)
	return slices.DeleteFunc(spec.RevertedByARO(f.spec), func(p spec.Problem) bool {
		return !slices.ContainsFunc(stored, func(old spec.Problem) bool { return old.Message == p.Message })
	})
}

func (f *preflight) ingressCheck() flows.Check {
	check := f.profiles.Check(f.spec)
	for _, p := range f.tolerated() {
		check.Warn(p.String())
	}
	return check
}
