package ocm

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/ocm/feature"
	"github.com/shiftwiz/shiftwiz/flows/ocm/infra"
	"github.com/shiftwiz/shiftwiz/flows/ocm/internal/base"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/internal/slice"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/aws"
)

// features lists the parts of a cluster that need no result of another feature, in the order of their checks and nodes.
// Pools and upgrades depend on each other and on the network, so Preflight and graph call them directly.
var features = []feature.Feature{
	feature.DefaultIngress,
	feature.Settings,
	feature.DeleteProtection,
	feature.Expiry,
	feature.Hibernation,
	feature.Proxy,
	feature.IdentityProviders,
	feature.Groups,
	feature.IngressProfiles,
}

// checkResults is what the checks found. The graph is built from it.
type checkResults struct {
	roles infra.Roles
	// rolesCheck also receives the problems that are found while the graph is built.
	rolesCheck flows.Check
	ocmRole    string
	network    infra.Network
	keys       []aws.KeyPermissions
	upgrade    feature.Upgrade
	pools      feature.Pools
	plans      []feature.Plan
}

func (p *Product) Preflight(ctx context.Context, req flows.Request) flows.PreflightResult {
	session, err := p.session(req)
	if err != nil {
		return flows.Unreachable(err)
	}
	s := inherit(session.Env)

	// Every request that needs no other reply starts here.
	regional, giveUp := context.WithCancel(ctx)
	defer giveUp()
	identity, account := session.startIdentity(regional), provision.Later(ctx, session.OCM.Account)
	session.prefetchAWS(ctx, identity)
	session.prefetchPrincipal(ctx, identity)
	regions, checkVersion := provision.Later(ctx, session.OCM.Regions), feature.StartVersionCheck(ctx, session.Env, s)
	checkRoles := infra.StartRolesCheck(ctx, session.OCM, s.Offering())

	region := checkRegion(session.Env, s, regions)
	knownRegion := len(region.Problems) == 0
	if _, err := regions(); err == nil && !knownRegion {
		// A region that does not exist has no endpoints, but the other checks can still run.
		giveUp()
		session.AWS = session.awsIn("")
		identity = session.startIdentity(ctx)
	}
	env, found := session.finishSignIn(identity, account)
	if _, err := account(); err != nil {
		return found
	}
	if found.Caller != "" {
		session.prefetchSignedIn(ctx, env)
	}
	report := func(checks ...flows.Check) { found.Checks = append(found.Checks, checks...) }
	var c checkResults
	var version, pools flows.Check
	c.upgrade, version = checkVersion()
	s.Version = c.upgrade.RolesVersion
	if report(region, version); found.Caller == "" {
		return found
	}

	checkPools := feature.StartPoolsCheck(ctx, env)
	if live := c.upgrade.Live; live != nil && live.Hibernating {
		found.Headroom = feature.CheckHibernating(env)
	} else if s.Kind == spec.KindCluster && knownRegion && !env.Established && s.OwnAccount() {
		found.Headroom = infra.StartQuotaCheck(ctx, env.AWS, s)
	}
	var clusterChecks []flows.Check
	var roles sync.WaitGroup
	inherited := s
	roles.Go(func() { c.roles, c.rolesCheck = checkRoles(env, inherited) })
	if s.Kind == spec.KindCluster {
		s, clusterChecks = c.checkInfra(ctx, env, s, knownRegion)
	}
	roles.Wait()
	report(append(clusterChecks, checkTags(env, s))...)
	s.Roles.Path = cmp.Or(s.Roles.Path, c.roles.Path)
	s = s.WithDefaults()

	c.pools, pools = checkPools(s)
	report(checkMultiAZ(env, s, regions), pools, c.upgrade.FindOutdatedPools(ctx, c.pools))
	in := feature.Input{Env: env, Spec: s, Live: c.upgrade.Live, FixedSubnets: infra.FixedSubnets(env, s), Secrets: feature.NewSecrets(env)}
	for _, each := range features {
		if each.Preflight != nil {
			c.plans = append(c.plans, each.Preflight(ctx, in))
		}
	}
	report(in.Secrets.Check)
	report(slice.Map(c.plans, func(plan feature.Plan) flows.Check { return plan.Check })...)

	found.Resolved, found.Gates, found.Secrets = s, c.upgrade.Gates, in.Secrets.New
	found.Resolved.Version, found.Spent = c.upgrade.Outcome, append(in.Secrets.Unused(), flows.AccessKeyFile)
	found.Graph, found.RunningVersion = c.graph(env, s), c.upgrade.From()
	found.Simulation = flows.NewSimulation(ctx, session.simulate(identity))
	defaults := validate(env, s, c.pools.Default).Besides(flows.Preview{Checks: found.Checks}.Problems())
	report(c.rolesCheck, flows.Check{Name: "Defaults", Problems: defaults})
	// A check that does not apply has no name.
	found.Checks = slices.DeleteFunc(found.Checks, func(check flows.Check) bool { return check.Name == "" && len(check.Problems) == 0 })
	return found
}

// checkInfra runs the checks that a RoleConfig does not need, concurrently. It returns the spec with the billing account
// and the network resolved.
func (c *checkResults) checkInfra(ctx context.Context, env base.Env, s spec.Spec, knownRegion bool) (spec.Spec, []flows.Check) {
	var billing, organization, network, keys, subscription flows.Check
	var all sync.WaitGroup
	resolved, checkDomain := s, startDomainCheck(ctx, env, s)
	all.Go(func() { resolved.AWS.BillingAccount, billing = infra.CheckBilling(ctx, env, s) })
	all.Go(func() { c.ocmRole, organization = infra.CheckOCMRole(ctx, env) })
	if knownRegion {
		machines := infra.StartMachineTypes(ctx, env, s)
		checkSubscription := infra.StartSubscriptionCheck(ctx, env, machines)
		all.Go(func() { c.keys, keys = infra.CheckKeys(ctx, env, s) })
		c.network, network = infra.CheckNetwork(ctx, env, s, machines)
		all.Wait()
		resolved.Network = c.network.Resolved
		subscription = checkSubscription(resolved)
	}
	all.Wait()
	checkDomain(&organization)
	return resolved, []flows.Check{billing, organization, network, keys, subscription}
}

// graph builds as much as preflight could resolve, so that one plan finds every conflict.
// An incomplete graph always comes with a problem, and so is never applied.
func (c *checkResults) graph(env base.Env, s spec.Spec) *provision.Graph {
	g, check, sts := &provision.Graph{}, &c.rolesCheck, s.Offering().STS
	if sts && !c.roles.Resolved && env.Run.Seq > 0 {
		// Every existing node would seem to have changed.
		return nil
	}
	ownAccount := s.Kind == spec.KindCluster && s.OwnAccount()
	var on foundation
	// The cluster's own tags cannot change, so it has the expiry in its properties instead.
	tagged := s
	tagged.Tags = env.Tags()
	if ownAccount && !env.Imported() {
		infra.AddLoadBalancingRole(g, env)
		if sts {
			infra.AddOCMRole(g, env, s, c.ocmRole, c.roles.Templates(check))
		} else {
			on.accessKey = infra.AddCCSUser(g, env, check)
		}
	}
	if c.roles.Resolved {
		on.roles = c.roles.Add(g, tagged, check)
		infra.AddKeyAccess(g, env, s, c.keys, on.roles, check)
	}
	if ownAccount {
		on.subnets = c.network.Add(g, env, tagged)
	}
	if s.Kind != spec.KindCluster {
		return g
	}
	cluster := addCluster(g, env, s, on, c.plans)
	c.upgrade.AddControlPlane(g, cluster)
	c.pools.Add(g, cluster, on.subnets.Private, c.upgrade.BeforeNewPools())
	c.upgrade.AddPools(g)
	for _, plan := range c.plans {
		if plan.Nodes != nil {
			plan.Nodes(g, cluster)
		}
	}
	return g
}
