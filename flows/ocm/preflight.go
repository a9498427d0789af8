package ocm

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/aws"
	"github.com/shiftwiz/shiftwiz/provision/ocm"
	"github.com/shiftwiz/shiftwiz/state"
)

// preflight resolves a spec against the services, and gathers what the graph is built from.
type preflight struct {
	*session
	// spec goes from typed to resolved. Once the cluster exists, its version is the one that the roles must serve.
	spec spec.Spec
	// established says that the cluster, or all of a RoleConfig, exists. What only a
	// creation needs, such as a version still on offer, is then not asked for.
	established bool
	// origin is the cluster as it was made, if the service is known to have it.
	origin madeCluster
	// live is that cluster as it is now, if it could be read.
	live *ocm.Release
	// standard names the pool that is the service's default pool, if one is.
	standard string
	// livePools are nil unless the cluster is installed.
	livePools []ocm.PoolSummary
	upgrade   upgrade

	policies  map[string]ocm.Policy
	operators []ocm.Operator
	// existing is set if the roles are not made here.
	existing *spec.ExistingRoles
	// ocmRole is the ARN of the account's OCM role, if the run has to see to it.
	ocmRole string
	// privateSubnets are the existing ones, by zone.
	privateSubnets map[string]string
	// customized are the borrowed account roles that have policies of their owner's choosing.
	customized []spec.AccountRole
	// issuers are those of the journal's OIDC configs that still exist, by id.
	issuers map[string]string
	// keys are the KMS keys whose tags and policy can be read.
	keys []aws.KeyPermissions

	proxy     ocm.ProxySettings
	providers []ocm.IdentityProviderIn
	// secrets are to be saved when the run starts, by file name.
	secrets map[string]state.Secret
}

type madeCluster struct {
	ocm.ClusterIn
	id string
}

// Preflight implements flows.Product.
func (p *Product) Preflight(ctx context.Context, req flows.Request) flows.PreflightResult {
	s, err := p.session(req)
	if err != nil {
		return flows.Unreachable(err)
	}
	f := &preflight{session: s, secrets: map[string]state.Secret{}}
	f.inherit()

	// Everything that needs no other answer goes out now.
	regional, giveUp := context.WithCancel(ctx)
	defer giveUp()
	identity, account := f.caller(regional), provision.Later(ctx, f.ocm.Account)
	regions, checkVersion := provision.Later(ctx, f.ocm.Regions), f.versionCheck(ctx)
	checkRoles := f.rolesCheck(ctx)

	region := f.checkRegion(regions)
	knownRegion := len(region.Problems) == 0
	if _, err := regions(); err == nil && !knownRegion {
		// A region that does not exist has no endpoints, but the other checks still deserve an answer.
		giveUp()
		f.aws = f.AWS.In("", f.log)
		identity = f.caller(ctx)
	}
	found := f.signIn(identity, account)
	if _, err := account(); err != nil {
		return found
	}
	found.Checks = append(found.Checks, region, checkVersion())
	if found.Caller == "" {
		return found
	}

	checkPools := f.poolsCheck(ctx)
	var pending []func() flows.Check
	if f.spec.Kind == spec.KindCluster {
		pending = f.clusterChecks(ctx, knownRegion)
		if knownRegion && !f.established && f.spec.OwnAccount() {
			found.Headroom = f.quotaCheck(ctx)
		}
	}
	if f.live != nil && f.live.Hibernating {
		found.Headroom = f.checkHibernation
	}
	roles := checkRoles()
	for _, check := range pending {
		found.Checks = append(found.Checks, check())
	}
	found.Checks = append(found.Checks, f.checkTags())
	f.spec = f.spec.WithDefaults()
	if f.spec.Kind == spec.KindCluster {
		f.standard = f.defaultPool()
	}
	found.Checks = append(found.Checks, f.checkSpread(regions), checkPools(), f.findLaggingPools(ctx), f.readAccess(ctx), f.checkSettings())
	found.Resolved, found.Secrets, found.Spent = f.spec, f.secrets, f.spentFiles()
	found.Resolved.Version, found.Gates = cmp.Or(f.upgrade.outcome, f.spec.Version), f.upgrade.gates
	found.Graph = f.graph(&roles)
	if len(f.spec.Ingress) > 1 || len(spec.Warnings(f.spec)) > 0 || req.Kubeconfig != "" {
		found.Checks = append(found.Checks, f.profiles.Check(f.spec))
	}
	defaults := f.validate().Besides(flows.Preview{Checks: found.Checks}.Problems())
	found.Checks = append(found.Checks, roles, flows.Check{Name: "Defaults", Problems: defaults})
	// A check that had nothing to look at has no name.
	found.Checks = slices.DeleteFunc(found.Checks, func(c flows.Check) bool { return c.Name == "" && len(c.Problems) == 0 })
	return found
}

func (f *preflight) validate() spec.Problems {
	if f.origin.id == "" {
		return f.validateNew()
	}
	// In the file's order, so that each problem has its pool's place there.
	s := f.spec
	place := func(pool spec.Pool) int {
		return slices.IndexFunc(f.Typed.Pools, func(typed spec.Pool) bool { return typed.Name == pool.Name })
	}
	s.Pools = slices.SortedStableFunc(slices.Values(s.Pools), func(a, b spec.Pool) int { return cmp.Compare(place(a), place(b)) })
	problems := spec.ValidateExisting(s, f.standard)
	return append(problems, f.validateAdded(s).Besides(problems)...)
}

// clusterChecks starts the reads that only a cluster needs. They are to be judged in order.
func (f *preflight) clusterChecks(ctx context.Context, knownRegion bool) []func() flows.Check {
	pending := []func() flows.Check{f.billingCheck(ctx), f.accountCheck(ctx), f.legacyIngressCheck(ctx)}
	if !knownRegion {
		return pending
	}
	machines := provision.Later(ctx, f.ocm.MachineTypes)
	pending = append(pending, f.networkCheck(ctx, machines), f.keysCheck(ctx))
	// A failed cluster that is to be reinstalled holds the quota that the new one needs.
	if f.spec.Offering().Subscription && !f.Run.Nodes[clusterNode(f.spec.Name)].Live() && !f.Reinstalling.Live() {
		pending = append(pending, f.subscriptionCheck(ctx, machines))
	}
	return pending
}

func (f *preflight) inherit() {
	before := f.Before.Resolved
	cluster := f.Run.Nodes[clusterNode(f.Typed.Name)]
	f.established = cluster.Live() && cluster.Handle != nil || f.Run.Ended(state.PhaseReady)
	if in, out, ok := provision.Stored(cluster, ocm.Cluster{}); ok {
		f.origin = madeCluster{in, out.ID}
	}
	if !f.established && !cluster.Live() && len(provision.Diff(f.Before.Typed, f.Typed)) > 0 {
		// The spec is being corrected, and a value that was taken out may be the very mistake.
		// Only the account and the zones stay, since subnets may have been made in them.
		zones := spec.Network{Subnets: before.Network.Subnets}
		if len(f.Before.Typed.Network.Zones) == 0 {
			zones.Zones = before.Network.Zones
		}
		before = spec.Spec{Network: zones, AWS: spec.AWS{CCS: before.AWS.CCS}}
	}
	if f.origin.id != "" && f.Typed.API.Visibility == spec.Public {
		// An ingress that the spec does not mention follows the API, but not from private to public.
		before.API = f.Typed.API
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
		check.Problems.Add("region", f.spec.Product.Title()+" is not offered in "+f.spec.Region+f.inRedHats(),
			spec.DidYouMean("%s", f.spec.Region, ids, "use one of "+strings.Join(ids, ", ")))
	}
	return check
}

func (f *preflight) resolveVersion(read func() (ocm.VersionOffer, error)) flows.Check {
	check := flows.Check{Name: "Version"}
	if f.established && f.spec.Version == f.Before.Resolved.Version {
		return check
	}
	offer, err := read()
	if check.Fail("list the versions", err) {
		return check
	}
	asked := f.Typed
	// Roles serve every version up to their own, so a RoleConfig takes the newest, as rosa does.
	if asked.Kind == spec.KindCluster && asked.Version == "" {
		asked.Version = offer.Default
	}
	f.spec.Version, check.Problems = asked.PickVersion(offer.Versions, cmp.Or(f.spec.Version, asked.Version))
	return check
}

func (f *preflight) checkSpread(read func() ([]ocm.Region, error)) (check flows.Check) {
	regions, _ := read()
	if !f.established && f.spec.Network.ZoneCount() > 1 && slices.ContainsFunc(regions, func(r ocm.Region) bool { return r.ID == f.spec.Region && r.OneZone }) {
		check.Name = "Zones"
		check.Problems.Add("network.multiAZ", "the service spreads no cluster over zones in "+f.spec.Region, "use one zone, or another region")
	}
	return check
}

// inRedHats ends a refusal that may not hold in the user's own account.
func (f *preflight) inRedHats() string {
	if f.spec.OwnAccount() {
		return ""
	}
	return " without aws.ccs"
}
