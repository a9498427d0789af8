package rosa

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/ingress"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/kube"
	"github.com/shiftwiz/shiftwiz/provision/ocm"
)

type clusterRef = provision.Ref[ocm.ClusterOut]

func (b builder) cluster(roles roleSet, network subnets) {
	s := b.spec
	// The cluster waits for everything, so a destroy touches nothing until it is gone.
	everything := b.g.IDs()
	node := provision.Node{ID: clusterNode(s.Name), Group: clusterGroup, Named: true, Irreplaceable: true, Key: "name", Fix: "choose another name"}
	cluster := provision.Add(b.g, node, ocm.Cluster{Client: b.ocm}, func(n *provision.Needs) ocm.ClusterIn {
		n.After(everything...)
		in := ocm.ClusterIn{
			Name: s.Name, Region: s.Region, Version: s.Version, Domain: s.Domain, Tags: s.Tags,
			API: ocm.Visibility(s.API.Visibility), Ingress: ocm.Visibility(s.IngressVisibility()),
			Account: b.identity.Account, Creator: b.identity.Principal, BillingAccount: s.AWS.BillingAccount, MetadataTokens: b.metadataTokens(),
			CIDR: s.Network.CIDR, PodCIDR: s.Network.PodCIDR, ServiceCIDR: s.Network.ServiceCIDR, HostPrefix: *s.Network.HostPrefix,
			Zones: s.Network.Zones, Subnets: slices.Sorted(slices.Values(ids(n, network.all))),
			InstallerRole: roles.account[spec.Installer], SupportRole: roles.account[spec.Support], WorkerRole: roles.account[spec.Worker],
			OperatorRoles: roles.operators, ExternalID: roles.externalID,
			FirstPoolName: s.Pools[0].Name, FirstPool: workers(s.Pools[0], 0, 1),
		}
		if roles.oidc.ID != "" {
			in.OIDCID = roles.oidc.Get(n).ID
		}
		return in
	})
	for i, pool := range s.Pools {
		b.pool(cluster, i, pool, network)
	}
	setting := func(id, key string) provision.Node {
		return provision.Node{ID: id, Group: settingsGroup, Use: provision.Share, PartOf: cluster.ID, Key: key}
	}
	standard := provision.Add(b.g, setting(ingress.Node(spec.DefaultIngress), "ingress"), ocm.Ingress{Client: b.ocm}, func(n *provision.Needs) ocm.IngressIn {
		return ocm.IngressIn{Cluster: cluster.Get(n).ID, Visibility: ocm.Visibility(s.IngressVisibility())}
	})
	// Left out, it is no opinion, unless this run has set it before.
	if protection := setting("delete-protection/"+s.Name, "deleteProtection"); s.DeleteProtection || b.Run.Nodes[protection.ID].Live() {
		provision.Add(b.g, protection, ocm.Protection{Client: b.ocm}, func(n *provision.Needs) ocm.ProtectionIn {
			return ocm.ProtectionIn{Cluster: cluster.Get(n).ID, Enabled: s.DeleteProtection}
		})
	}
	b.profiles.Add(b.g, s, cluster.ID, func(n *provision.Needs) kube.Cluster {
		return kube.Cluster{ID: cluster.Get(n).ID, Apps: standard.Get(n).Address}
	})
}

func (b builder) metadataTokens() string { return strings.ToLower(string(b.spec.AWS.MetadataTokens)) }

// pool adds a node pool in each of the pool's zones.
func (b builder) pool(cluster clusterRef, index int, pool spec.Pool, network subnets) {
	zones := poolZones(pool, b.spec.Network)
	for i, zone := range zones {
		subnet, ok := network.private[zone]
		if !ok {
			// Preflight has said why.
			continue
		}
		node := provision.Node{ID: "node-pool/" + pool.Name + "/" + zone, Group: workersGroup, PartOf: cluster.ID,
			Key: fmt.Sprintf("pools[%d]", index), Fix: "choose another name"}
		in := ocm.NodePoolIn{Workers: workers(pool, i, len(zones)), MetadataTokens: b.metadataTokens()}
		var kind provision.Kind[ocm.NodePoolIn, ocm.NodePoolOut] = ocm.NodePool{Client: b.ocm}
		if index == 0 {
			kind, node.Use = ocm.DefaultPool{Client: b.ocm}, provision.Share
		} else {
			in.ID = spec.NodePoolName(pool.Name, i, len(zones))
		}
		provision.Add(b.g, node, kind, func(n *provision.Needs) ocm.NodePoolIn {
			in := in
			in.Cluster, in.Subnet = cluster.Get(n).ID, subnet.Get(n).ID
			return in
		})
	}
}

// workers is the share of a pool that the i-th of its zones gets. The first zones take the remainder.
func workers(pool spec.Pool, i, zones int) ocm.Workers {
	share := func(total *int) int { return (*cmp.Or(total, new(0)) + zones - 1 - i) / zones }
	w := ocm.Workers{MachineType: pool.MachineType, DiskGiB: *cmp.Or(pool.DiskGiB, new(0)), Labels: pool.Labels,
		SecurityGroups: slices.Sorted(slices.Values(pool.SecurityGroups)),
		Size:           ocm.Size{Replicas: share(pool.Replicas), MinReplicas: share(pool.MinReplicas), MaxReplicas: share(pool.MaxReplicas)}}
	for _, taint := range pool.Taints {
		w.Taints = append(w.Taints, ocm.Taint{Key: taint.Key, Value: taint.Value, Effect: string(taint.Effect)})
	}
	slices.SortFunc(w.Taints, func(a, b ocm.Taint) int { return cmp.Or(cmp.Compare(a.Key, b.Key), cmp.Compare(a.Effect, b.Effect)) })
	return w
}
