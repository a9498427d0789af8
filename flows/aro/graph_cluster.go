package aro

import (
	"context"
	"net/url"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/azure"
	"github.com/shiftwiz/shiftwiz/provision/kube"
	"github.com/shiftwiz/shiftwiz/state"
)

type clusterRef = provision.Ref[azure.ClusterOut]

func (b *builder) cluster(own identity) clusterRef {
	s, a, pool := b.spec, b.spec.Azure, b.spec.Pools[0]
	wanted := azure.ClusterIn{
		ID: b.clusterID(), Region: s.Region, Version: s.Version, Domain: s.Domain, ManagedGroup: b.managedGroupID(), Tags: s.Tags,
		FIPS: spec.On(s.FIPS), API: string(s.API.Visibility), Ingress: string(s.IngressVisibility()),
		PodCIDR: s.Network.PodCIDR, ServiceCIDR: s.Network.ServiceCIDR, OutboundType: string(a.OutboundType),
		ControlPlaneSize: a.ControlPlaneMachineType, ControlPlaneSubnet: b.subnets[0].ID, PreconfiguredNSG: spec.On(a.PreconfiguredNSG),
		WorkerSize: pool.MachineType, WorkerSubnet: b.subnets[1].ID, Workers: int32(*pool.Replicas), DiskGiB: int32(*pool.DiskGiB),
		EncryptionAtHost: spec.On(a.EncryptionAtHost), DiskEncryptionSet: azure.ID(a.DiskEncryptionSet), PullSecretMark: b.pullSecret.mark,
	}
	// The cluster waits for everything, so a destroy touches nothing until it is gone. ARO needs its roles to delete it.
	everything := b.g.IDs()
	node := provision.Node{ID: clusterNode(s.Name), Group: clusterGroup, Named: true, Irreplaceable: true, Key: "name",
		Limit: "ARO's API changes only a cluster's tags and service principal, and workers are changed with oc, in their MachineSets",
		Fix:   "choose another name", Remake: otherWays(provision.Diff(b.storedIn.Fixed(), wanted.Fixed()))}
	kind := azure.Cluster{Client: b.azure, ClientSecret: own.secret, PullSecret: b.pullSecret.text, SecretKnown: b.secretKnown()}
	if s.Version != "" || s.NeedsRecentVersion() {
		kind.Version = func(offered []string) (string, error) {
			version, problems := s.PickVersion(offered, s.Version)
			if len(problems) > 0 {
				return "", problems
			}
			return version, nil
		}
	}
	b.needs(node.ID, b.groupID(), azure.AROProvider+"/openShiftClusters/write")
	return provision.Add(b.g, node, kind, func(n *provision.Needs) azure.ClusterIn {
		n.After(everything...)
		in := wanted
		in.ClientID, in.SecretMark = own.clientID(n), own.mark(n)
		return in
	})
}

// otherWays says how to get changes that ARO's API refuses. It is empty if any of them takes a new cluster.
func otherWays(changes []provision.Field) string {
	var ways []string
	for _, change := range changes {
		switch change.Path {
		case "replicas", "machineType", "diskGiB", "workerSubnet":
			ways = append(ways, "change the workers with `oc edit machineset --namespace openshift-machine-api`")
		case "controlPlaneMachineType":
			ways = append(ways, "ask Azure support to resize the control plane")
		case "defaultIngressVisibility":
			ways = append(ways, "add an ingress profile that has the other visibility")
		default:
			return ""
		}
	}
	if len(ways) == 0 {
		return ""
	}
	return "remove the key and " + strings.Join(slices.Compact(slices.Sorted(slices.Values(ways))), ", and ")
}

// secretKnown is false if the spec's own secret is at hand, since that may be newer than the cluster's, and if a new one is to be made.
func (b *builder) secretKnown() bool {
	if b.spec.Azure.ServicePrincipal.ClientID == "" {
		return b.Run.Nodes[applicationPart(secretPart, applicationName(b.spec.Name)).ID].Live()
	}
	return b.clientSecret.text.Reveal() == ""
}

// appsDomain is that of the default ingress, which the console lies under.
func appsDomain(cluster azure.ClusterOut) string {
	console, err := url.Parse(cluster.ConsoleURL)
	if err != nil {
		return ""
	}
	_, domain, _ := strings.Cut(console.Hostname(), ".")
	return domain
}

// dns adds the ingress profiles too, since they come between the API's record and their own.
func (b *builder) dns(cluster clusterRef) {
	zone, zoneID := b.spec.Azure.DNSZone, b.zoneID()
	add := func(r spec.Record, address func(*provision.Needs) string) string {
		node := provision.Node{ID: recordNode(r.Name), Group: dnsGroup, Use: provision.Share, Named: true, Key: r.Key,
			Fix: "remove that record, or choose another domain", Remake: "apply once without azure.dnsZone"}
		b.needs(node.ID, zoneID, zoneID.Type()+"/A/write")
		return provision.Add(b.g, node, azure.Record{Client: b.azure}, func(n *provision.Needs) azure.RecordIn {
			return azure.RecordIn{Zone: zoneID, Name: r.Name, Address: address(n)}
		}).ID
	}
	var reachable []string
	var further []spec.Record
	for _, r := range b.spec.Records() {
		switch {
		case !zone.Holds(r.Name):
		case r.Profile == "":
			reachable = append(reachable, add(r, func(n *provision.Needs) string { return cluster.Get(n).APIAddress }))
		case r.Profile == spec.DefaultIngress:
			add(r, func(n *provision.Needs) string { return cluster.Get(n).Address(spec.DefaultIngress) })
		default:
			further = append(further, r)
		}
	}
	api := func(n *provision.Needs) kube.Cluster {
		n.After(reachable...)
		return kube.Cluster{ID: string(cluster.Get(n).ID), Apps: appsDomain(cluster.Get(n))}
	}
	profiles := b.profiles.Add(b.g, b.spec, cluster.ID, api)
	b.profiles.Survey(b.g, cluster.ID, api, func(n *provision.Needs) (names []string) {
		for _, profile := range cluster.Get(n).Ingress {
			names = append(names, profile.Name)
		}
		return names
	})
	for _, r := range further {
		add(r, func(n *provision.Needs) string { return profiles[r.Profile].Get(n).Address })
	}
	b.g.Survey(cluster.ID, b.keptRecords)
	if zone.Private && !b.centralDNS {
		vnet := b.scopes[0]
		node := provision.Node{ID: linkNode(zone.Name), Group: dnsGroup, Use: provision.Share, Key: "azure.dnsZone",
			Remake: "apply once without azure.dnsZone"}
		provision.Add(b.g, node, b.linkKind(), provision.Given(azure.ZoneLinkIn{Zone: zoneID, Vnet: vnet.id}, vnet.node))
		b.needs(node.ID, zoneID, zoneID.Type()+"/virtualNetworkLinks/write")
	}
}

func linkNode(zone string) string { return "dns-link/" + zone }

func recordNode(name string) string { return "dns-record/" + name }

// keptRecords lists the run's records that a recovery found, and that its file does not describe.
func (b *builder) keptRecords(ctx context.Context, _ *provision.Needs) (all []provision.Unmanaged, err error) {
	kind := azure.Record{Client: b.azure}
	for _, n := range b.Run.LiveNodes() {
		if in, _, ok := provision.Stored(n, kind); ok && n.Stage == state.Kept {
			some, err := kind.AsUnmanaged(ctx, in, n.Owner)
			if err != nil {
				return nil, err
			}
			for _, record := range some {
				record.Resource, record.Group = n.ID, dnsGroup
				all = append(all, record)
			}
		}
	}
	return all, nil
}
