package ocm

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/ocm/feature"
	"github.com/shiftwiz/shiftwiz/flows/ocm/infra"
	"github.com/shiftwiz/shiftwiz/flows/ocm/internal/base"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/internal/slice"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/aws"
	"github.com/shiftwiz/shiftwiz/provision/ocm"
	"github.com/shiftwiz/shiftwiz/state"
)

// foundation is what a cluster stands on in the user's account. Each product uses only some of it.
type foundation struct {
	roles     infra.RoleSet
	accessKey provision.Ref[aws.AccessKeyOut]
	subnets   infra.Subnets
}

func addCluster(g *provision.Graph, env base.Env, s spec.Spec, on foundation, plans []feature.Plan) base.ClusterRef {
	node := provision.Node{ID: base.ClusterNode(s.Name), Group: base.ClusterGroup, Named: true, Irreplaceable: true,
		Key: "name", Fix: "choose another name"}
	// A hosted cluster's console runs on the workers, which start after the cluster is ready.
	node.Revisit = s.Offering().Hosted && env.Cluster.ConsoleURL == ""
	request := createRequest(env, s, on.roles)
	for _, plan := range plans {
		if plan.Create != nil {
			plan.Create(&request)
		}
	}
	// The cluster waits for every earlier node, so a destroy deletes nothing until the cluster is gone.
	earlier := g.IDs()
	return provision.Add(g, node, ocm.Cluster{Client: env.OCM}, func(n *provision.Needs) ocm.ClusterIn {
		n.After(earlier...)
		in := request
		if in.Subnets = slice.Sorted(on.subnets.IDs(n)); infra.FixedSubnets(env, s) {
			in.Subnets = env.Cluster.In.Subnets
		}
		if on.roles.OIDC.ID != "" {
			in.OIDCID = on.roles.OIDC.Get(n).ID
		}
		if on.accessKey.ID != "" {
			in.AccessKey = on.accessKey.Get(n).ID
		}
		return in
	})
}

// createRequest converts the keys that the cluster is created with. specOf is the reverse.
func createRequest(env base.Env, s spec.Spec, roles infra.RoleSet) ocm.ClusterIn {
	n := s.Network
	in := ocm.ClusterIn{
		Product: base.Product(s), Name: s.Name, Region: s.Region, Version: s.Version, Channel: string(s.Channel),
		Domain: s.Domain, Tags: s.Tags,
		API: ocm.Visibility(s.API.Visibility), Ingress: ocm.Visibility(s.IngressVisibility()), PrivateLink: base.PrivateLink(s),
		Account: env.Identity.Account, Creator: env.Identity.Principal, BillingAccount: s.AWS.BillingAccount,
		FIPS: spec.On(s.FIPS), Key: s.AWS.KMSKeyARN, EtcdKey: s.AWS.EtcdKMSKeyARN, MetadataTokens: base.MetadataTokens(s),
		CIDR: n.CIDR, PodCIDR: n.PodCIDR, ServiceCIDR: n.ServiceCIDR, HostPrefix: *n.HostPrefix,
		Zones: n.Zones, MultiAZ: !s.Offering().Hosted && n.ZoneCount() > 1,
		InstallerRole: roles.Account[spec.Installer], SupportRole: roles.Account[spec.Support], WorkerRole: roles.Account[spec.Worker],
		ControlPlaneRole: roles.Account[spec.ControlPlane], OperatorRoles: roles.Operators, ExternalID: roles.ExternalID,
		FirstPoolName: s.Pools[0].Name, FirstPool: feature.Workers(s.Pools[0]),
	}
	if created := env.Cluster.In; env.Cluster.ID != "" {
		in.Version, in.Channel, in.FirstPoolName, in.FirstPool = created.Version, created.Channel, created.FirstPoolName, created.FirstPool
		if !env.Imported() {
			// The service accepts tags only at creation. checkTags reports a difference.
			in.Tags = created.Tags
		}
	}
	return in
}

// specOf returns the keys that an existing cluster was created with, except its roles and pools.
func specOf(in ocm.ClusterIn) spec.Spec {
	s := spec.Spec{
		APIVersion: spec.APIVersion, Kind: spec.KindCluster, Name: in.Name, Product: productOf(in), Region: in.Region,
		Version: in.Version, Channel: spec.Channel(in.Channel), Domain: in.Domain, API: spec.API{Visibility: spec.Visibility(in.API)},
		Network: spec.Network{CIDR: in.CIDR, PodCIDR: in.PodCIDR, ServiceCIDR: in.ServiceCIDR, HostPrefix: new(in.HostPrefix),
			Zones: in.Zones, Subnets: in.Subnets},
		AWS: spec.AWS{AccountID: in.Account, BillingAccount: in.BillingAccount, KMSKeyARN: in.Key, EtcdKMSKeyARN: in.EtcdKey},
	}
	if in.FIPS {
		s.FIPS = new(true)
	}
	switch in.Product {
	case ocm.Dedicated:
		s.Network.MultiAZ = new(in.MultiAZ)
	case ocm.DedicatedCCS:
		s.AWS.CCS, s.AWS.PrivateLink = new(true), new(in.PrivateLink)
	}
	if tokens := in.MetadataTokens; tokens != "" {
		s.AWS.MetadataTokens = spec.MetadataTokens(strings.ToUpper(tokens[:1]) + tokens[1:])
	}
	s.Tags = spec.FitTags(s, in.Tags)
	return s
}

func productOf(in ocm.ClusterIn) spec.Product {
	return map[ocm.Product]spec.Product{
		ocm.HCP: spec.ROSAHCP, ocm.Classic: spec.ROSAClassic, ocm.Dedicated: spec.OSD, ocm.DedicatedCCS: spec.OSD,
	}[in.Product]
}

func clusterOutputs(run *state.Run, out *provision.Outputs) {
	cluster := base.StoredCluster(run, run.Name)
	out.ClusterID, out.APIURL, out.ConsoleURL = cluster.ID, cluster.APIURL, cluster.ConsoleURL
	if cluster.Hibernating {
		out.ClusterState = "hibernating"
	}
}

func checkRegion(env base.Env, s spec.Spec, read func() ([]ocm.Region, error)) flows.Check {
	check := flows.Check{Name: "Region"}
	regions, err := read()
	ids := slice.Map(regions, func(r ocm.Region) string { return r.ID })
	if !check.Fail("list the regions", err) && !env.Established && !slices.Contains(ids, s.Region) {
		check.Problems.Add("region", s.Product.Title()+" is not offered in "+s.Region+base.WithoutCCS(s),
			spec.DidYouMean("%s", s.Region, ids, "use one of "+strings.Join(ids, ", ")))
	}
	return check
}

func checkMultiAZ(env base.Env, s spec.Spec, read func() ([]ocm.Region, error)) (check flows.Check) {
	regions, _ := read()
	oneZone := slices.ContainsFunc(regions, func(r ocm.Region) bool { return r.ID == s.Region && r.OneZone })
	if oneZone && !env.Established && s.Network.ZoneCount() > 1 {
		check.Name = "Zones"
		check.Problems.Add("network.multiAZ", "OCM does not support multi-zone clusters in "+s.Region, "use one zone, or another region")
	}
	return check
}

// startDomainCheck starts to check that no other cluster uses the domain prefix.
func startDomainCheck(ctx context.Context, env base.Env, s spec.Spec) func(*flows.Check) {
	if s.Domain == "" || env.Established {
		return func(*flows.Check) {}
	}
	read := provision.Later(ctx, func(ctx context.Context) (string, error) { return env.OCM.ClusterWithDomain(ctx, s.Domain, s.Name) })
	return func(check *flows.Check) {
		if other, err := read(); !check.Fail("look for the domain prefix", err) && other != "" {
			check.Problems.Add("domain", fmt.Sprintf("cluster %q already uses the prefix %s", other, s.Domain), "choose another prefix")
		}
	}
}

// checkTags compares the tags with those that the cluster was created with, because OCM accepts tags only at creation.
// A change can still be applied to the run's own roles and network. If the run has neither, the change is refused.
func checkTags(env base.Env, s spec.Spec) flows.Check {
	created := env.Cluster.In.Tags
	if env.Cluster.ID == "" || env.Cluster.Node.Owner == "" || maps.Equal(created, s.Tags) {
		return flows.Check{}
	}
	shown := func(tags map[string]string, key string) string {
		if value, has := tags[key]; has {
			return strconv.Quote(value)
		}
		return "none"
	}
	check := flows.Check{Name: "Tags"}
	keys := slice.Distinct(slices.AppendSeq(slices.Collect(maps.Keys(created)), maps.Keys(s.Tags)))
	keys = slices.DeleteFunc(keys, func(key string) bool { return shown(created, key) == shown(s.Tags, key) })
	if s.Offering().STS && s.Roles.MakesOperatorRoles() || len(s.Network.Subnets) == 0 {
		check.Warn("the cluster keeps the tags that it was created with, and so do its machines, disks and load balancers; " +
			"shiftwiz updates these tags only on the roles and network that it created: " + strings.Join(keys, ", "))
		return check
	}
	for _, key := range keys {
		check.Problems.Add("tags."+key, "cannot change from "+shown(created, key)+" to "+shown(s.Tags, key)+
			", because OCM accepts a cluster's tags only at creation", "restore the previous value")
	}
	return check
}
