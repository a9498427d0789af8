package ocm

import (
	"cmp"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/ingress"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/aws"
	"github.com/shiftwiz/shiftwiz/provision/kube"
	"github.com/shiftwiz/shiftwiz/provision/ocm"
)

type clusterRef = provision.Ref[ocm.ClusterOut]

func proxyNode(name string) string { return "proxy/" + name }

// footing is what a cluster stands on in the user's account. Each product leaves some of it empty.
type footing struct {
	roles   roleSet
	key     provision.Ref[aws.AccessKeyOut]
	network subnets
}

func (b builder) cluster(on footing) {
	// The cluster waits for everything, so a destroy touches nothing until it is gone.
	everything := b.g.IDs()
	node := provision.Node{ID: clusterNode(b.spec.Name), Group: clusterGroup, Named: true, Irreplaceable: true, Key: "name", Fix: "choose another name"}
	// The console of HCP runs on the workers, which come after the cluster is ready.
	_, made, _ := provision.Stored(b.Run.Nodes[node.ID], ocm.Cluster{})
	node.Revisit = b.product == ocm.HCP && made.ConsoleURL == ""
	cluster := provision.Add(b.g, node, ocm.Cluster{Client: b.ocm}, func(n *provision.Needs) ocm.ClusterIn {
		n.After(everything...)
		return b.clusterInputs(n, on)
	})
	plane := b.planeUpgrade(cluster)
	b.pools(cluster, on.network)
	b.poolUpgrades(cluster, plane)
	standard := b.settings(cluster)
	b.access(cluster)
	api := func(n *provision.Needs) kube.Cluster {
		return kube.Cluster{ID: cluster.Get(n).ID, Apps: standard.Get(n).Address}
	}
	b.profiles.Add(b.g, b.spec, cluster.ID, api)
	b.profiles.Survey(b.g, cluster.ID, api, nil)
	b.surveys(cluster)
}

func (b builder) clusterInputs(n *provision.Needs, on footing) ocm.ClusterIn {
	s, roles := b.spec, on.roles
	in := ocm.ClusterIn{
		Product: offering(s), Name: s.Name, Region: s.Region, Version: s.Version, Domain: s.Domain, Tags: s.Tags,
		API: ocm.Visibility(s.API.Visibility), Ingress: ocm.Visibility(s.IngressVisibility()), PrivateLink: s.Offering().Subscription && s.PrivateLinked(),
		Account: b.identity.Account, Creator: b.identity.Principal, BillingAccount: s.AWS.BillingAccount, MetadataTokens: b.metadataTokens(),
		FIPS: spec.On(s.FIPS), Key: s.AWS.KMSKeyARN, EtcdKey: s.AWS.EtcdKMSKeyARN,
		CIDR: s.Network.CIDR, PodCIDR: s.Network.PodCIDR, ServiceCIDR: s.Network.ServiceCIDR, HostPrefix: *s.Network.HostPrefix,
		Zones: s.Network.Zones, MultiAZ: s.Offering().MachinePools && s.Network.ZoneCount() > 1, Subnets: sorted(ids(n, on.network.all)),
		InstallerRole: roles.account[spec.Installer], SupportRole: roles.account[spec.Support], WorkerRole: roles.account[spec.Worker],
		ControlPlaneRole: roles.account[spec.ControlPlane], OperatorRoles: roles.operators, ExternalID: roles.externalID,
		FirstPoolName: s.Pools[0].Name, FirstPool: workers(s.Pools[0], 0, 1),
	}
	if b.origin.id != "" {
		in.Version, in.FirstPoolName, in.FirstPool = b.origin.Version, b.origin.FirstPoolName, b.origin.FirstPool
	}
	if b.origin.id != "" && !b.Imported() {
		// The service takes tags only at creation. Preflight has said what follows from that.
		in.Tags = b.origin.Tags
	}
	if b.keepsItsSubnets() {
		in.Subnets = b.origin.Subnets
	}
	if roles.oidc.ID != "" {
		in.OIDCID = roles.oidc.Get(n).ID
	}
	if on.key.ID != "" {
		in.AccessKey = on.key.Get(n).ID
	}
	if !s.Network.Proxy.IsZero() {
		in.Proxy = &b.proxy
	}
	return in
}

// settings adds what can change on a running cluster, and returns its default ingress.
func (b builder) settings(cluster clusterRef) provision.Ref[ocm.IngressOut] {
	s := b.spec
	setting := func(id, key string) provision.Node {
		return provision.Node{ID: id, Group: settingsGroup, Use: provision.Share, PartOf: cluster.ID, Key: key}
	}
	var excluded map[string]string
	for _, profile := range s.Ingress {
		if profile.Name == spec.DefaultIngress {
			excluded = profile.ExcludedLabels()
		}
	}
	standard := provision.Add(b.g, setting(ingress.Node(spec.DefaultIngress), "ingress"), ocm.Ingress{Client: b.ocm}, func(n *provision.Needs) ocm.IngressIn {
		return ocm.IngressIn{Cluster: cluster.Get(n).ID, Visibility: ocm.Visibility(s.IngressVisibility()), RouteSelector: ocm.Excluding(excluded)}
	})
	if b.needsSettings() {
		node := setting(settingsNode(s.Name), "api.visibility")
		provision.Add(b.g, node, ocm.Settings{Client: b.ocm}, func(n *provision.Needs) ocm.SettingsIn {
			in := b.wantedSettings()
			in.Cluster = cluster.Get(n).ID
			return in
		})
	}
	if enabled := s.DeleteProtection; enabled != nil {
		provision.Add(b.g, setting("delete-protection/"+s.Name, "deleteProtection"), ocm.Protection{Client: b.ocm}, func(n *provision.Needs) ocm.ProtectionIn {
			return ocm.ProtectionIn{Cluster: cluster.Get(n).ID, Enabled: *enabled}
		})
	}
	// If the spec has no proxy, shiftwiz clears only the settings that this run has sent.
	asked, _, _ := provision.Stored(b.Run.Nodes[cluster.ID], ocm.Cluster{})
	if !s.Network.Proxy.IsZero() || asked.Proxy != nil || b.Run.Nodes[proxyNode(s.Name)].Live() || len(provision.Diff(b.sentProxy(), ocm.ProxySettings{})) > 0 {
		provision.Add(b.g, setting(proxyNode(s.Name), "network.proxy"), ocm.Proxy{Client: b.ocm}, func(n *provision.Needs) ocm.ProxyIn {
			made := cluster.Get(n)
			return ocm.ProxyIn{ProxySettings: b.proxy, Cluster: made.ID, Initial: *cmp.Or(made.Proxy, &ocm.ProxySettings{})}
		})
	}
	return standard
}

func (b builder) metadataTokens() string { return strings.ToLower(string(b.spec.AWS.MetadataTokens)) }
