// Package classic manages an ARO cluster whose control plane runs in the user's subscription: its settings, version, capacity,
// encryption, DNS records, ingress profiles and credentials. It imports network, identity and subscription, and no UI.
package classic

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/aro/identity"
	"github.com/shiftwiz/shiftwiz/flows/aro/network"
	"github.com/shiftwiz/shiftwiz/flows/aro/subscription"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/azure"
)

func nodeID(name string) string { return "cluster/" + strings.ToLower(name) }

func clusterNode(name string) provision.Node {
	return provision.Node{ID: nodeID(name), Group: "Cluster"}
}

func clusterID(s subscription.Session) azure.ID {
	return s.GroupID().Resource(azure.AROProvider+"/openShiftClusters", s.Spec.Name)
}

func managedGroupID(s subscription.Session) azure.ID {
	return s.ID().Group(s.Spec.Azure.ManagedResourceGroup)
}

// InJournal reports whether the run's journal has a cluster that is not deleted.
func InJournal(req flows.Request) bool { return req.Run.Nodes[nodeID(req.Typed.Name)].Live() }

// Resolve fills in the values that need no request. The random names come from the run's id, so every run gets new ones.
func Resolve(req flows.Request) spec.Spec {
	before := req.Before.Resolved
	if !InJournal(req) && len(provision.Diff(req.Before.Typed, req.Typed)) > 0 {
		// The user is correcting the spec, and a value that they removed may have been the mistake.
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

// Cluster is what is known about the run's cluster before the plan.
type Cluster struct {
	// Submitted means that ARO has accepted the cluster, or may have. The checks for a new cluster are then skipped.
	Submitted bool

	// in and out come from the journal, and are zero for a new cluster.
	in  azure.ClusterIn
	out azure.ClusterOut
	// failed is the cluster that a reinstall deletes first, or zero.
	failed azure.ClusterIn
	// all waits for the list of the subscription's clusters.
	all func() ([]azure.LiveCluster, error)
}

// Prefetch starts the reads that the checks of a stored run will send.
func Prefetch(ctx context.Context, s subscription.Session) {
	provision.PrefetchWith(ctx, s.Azure.LiveClusters, s.ID())
	if zone := ZoneID(s.Before.Resolved); zone != "" {
		provision.PrefetchWith(ctx, s.Azure.ReadZone, zone)
	}
}

// Read reads the cluster from the journal, and starts listing the subscription's clusters.
func Read(ctx context.Context, s subscription.Session) Cluster {
	node := s.Run.Nodes[nodeID(s.Typed.Name)]
	c := Cluster{Submitted: node.Live(), all: provision.LaterWith(ctx, s.Azure.LiveClusters, s.ID())}
	c.in, c.out, _ = provision.Stored(node, azure.Cluster{})
	c.failed, _, _ = provision.Stored(s.Reinstalling, azure.Cluster{})
	if node.Live() && node.Handle == nil {
		// The reply to the PUT was lost.
		c.Submitted = c.listed(clusterID(s)).ID != ""
	}
	return c
}

// listed returns a cluster from the list, or zero. It ignores an error, which the plan reports when it reads the cluster itself.
func (c Cluster) listed(id azure.ID) azure.LiveCluster {
	all, _ := c.all()
	if i := slices.IndexFunc(all, func(live azure.LiveCluster) bool { return live.ID.Is(id) }); i >= 0 {
		return all[i]
	}
	return azure.LiveCluster{}
}

// StoredPrincipal returns the service principal that the cluster has.
func (c Cluster) StoredPrincipal() identity.StoredPrincipal {
	return identity.StoredPrincipal{ClientID: c.in.ClientID, Mark: c.out.SecretMark, SendingMark: c.out.SendingMark}
}

// Subnets returns the subnets of the control plane and of the workers, in that order.
func Subnets(s spec.Spec) []network.Subnet {
	controlPlane := network.Subnet{Key: "azure.controlPlaneSubnet", Value: s.Azure.ControlPlaneSubnet, Purpose: "control-plane"}
	workers := network.Subnet{Key: "azure.workerSubnet", Value: s.Azure.WorkerSubnet, Purpose: "workers"}
	controlPlane.Addresses, workers.Addresses = s.AddressesNeeded()
	if s.API.Visibility == spec.Public {
		controlPlane.Public = network.Endpoint{Name: "api", Priority: 1000, Ports: []string{"6443"}, TLSPort: 6443}
	}
	if slices.ContainsFunc(s.Ingress, func(in spec.Ingress) bool { return in.Visibility == spec.Public }) {
		workers.Public = network.Endpoint{Name: "ingress", Priority: 1010, Ports: []string{"80", "443"}, TLSPort: 443}
	}
	return []network.Subnet{controlPlane, workers}
}

// AtInstall returns a subnet as it will be after a reinstall has deleted the failed cluster. ARO then detaches its security group
// and frees its addresses.
func (c Cluster) AtInstall(subnet azure.NetworkSubnet) azure.NetworkSubnet {
	if subnet.ID.Is(c.failed.ControlPlaneSubnet) || subnet.ID.Is(c.failed.WorkerSubnet) {
		if subnet.Used = 0; strings.HasPrefix(subnet.SecurityGroup.Key(), c.failed.ManagedGroup.Key()+"/") {
			subnet.SecurityGroup = ""
		}
	}
	return subnet
}

// Add adds the cluster. It depends on every node so far, so a destroy deletes nothing else until the cluster is gone:
// ARO needs its roles to delete the cluster.
func Add(g subscription.Graph, s subscription.Session, c Cluster, net network.Found, principal identity.Principal, pull identity.Secret,
) provision.Ref[azure.ClusterOut] {
	wanted, everything := inputs(s), g.IDs()
	wanted.ControlPlaneSubnet, wanted.WorkerSubnet, wanted.PullSecretMark = net.Subnets[0].ID, net.Subnets[1].ID, pull.Mark
	node := clusterNode(s.Spec.Name)
	node.Named, node.Irreplaceable, node.Key, node.Fix = true, true, "name", "choose another name"
	node.Limit = "ARO's API changes only a cluster's tags, service principal and outbound IPs " +
		"(to change workers, edit their MachineSets with oc)"
	node.ReplaceAdvice = alternatives(provision.Diff(c.in.Fixed(), wanted.Fixed()))
	kind := azure.Cluster{Client: s.Azure, ClientSecret: principal.Secret, PullSecret: pull.Text, SecretKnown: principal.SecretKnown}
	if s.Spec.Version != "" || s.Spec.NeedsRecentVersion() {
		kind.Version = func(offered []string) (string, error) {
			version, problems := s.Spec.PickVersion(offered, s.Spec.Version)
			if len(problems) > 0 {
				return "", problems
			}
			return version, nil
		}
	}
	g.Require(node.ID, s.GroupID(), azure.AROProvider+"/openShiftClusters/write")
	return provision.Add(g.Graph, node, kind, func(n *provision.Needs) azure.ClusterIn {
		n.After(everything...)
		in := wanted
		in.ClientID, in.SecretMark = principal.Inputs(n)
		return in
	})
}

// CheckNames checks the values that two clusters cannot share.
func CheckNames(ctx context.Context, s subscription.Session, c Cluster) func(*flows.Check) {
	managed := managedGroupID(s)
	read := provision.LaterWith(ctx, s.Azure.HasGroup, managed)
	return func(check *flows.Check) {
		others, err := c.all()
		check.Fail("list the clusters", err)
		taken, err := read()
		failUnlessDenied(check, "read the managed resource group", err)
		others = slices.DeleteFunc(slices.Clone(others), func(live azure.LiveCluster) bool { return live.ID.Is(c.failed.ID) })
		// The plan refuses a cluster of the same name, with a more helpful message.
		if slices.ContainsFunc(others, func(live azure.LiveCluster) bool { return live.ID.Is(clusterID(s)) }) {
			return
		}
		taken = taken && !managed.Is(c.failed.ManagedGroup)
		label, _, _ := strings.Cut(s.Spec.Domain, ".")
		for _, live := range others {
			name, here := live.ID.Name(), spec.AzureRegion(live.In.Region) == s.Spec.Region
			taken = taken || live.In.ManagedGroup.Is(managed)
			if id := s.Spec.Azure.ServicePrincipal.ClientID; here && id != "" && id == live.In.ClientID {
				check.Problems.Add("azure.servicePrincipal.clientID",
					"cluster "+name+" has this service principal, and ARO allows it only one cluster in each region",
					"use another service principal, or omit this key to create one")
			}
			other := spec.Spec{Product: spec.ARO, Domain: live.In.Domain}
			if theirs, _, _ := strings.Cut(other.Domain, "."); here && theirs == label && !other.CustomDomain() && !s.Spec.CustomDomain() {
				check.Problems.Add("domain", "cluster "+name+" has this domain",
					"choose another domain, or omit this key to get a random one")
			}
		}
		// After a lost reply, the group may belong to the run's own cluster, which a stale list does not show.
		if taken && !InJournal(s.Request) {
			check.Problems.Add("azure.managedResourceGroup", managed.Name()+" exists, but ARO must create that resource group itself",
				"choose another name, or omit this key")
		}
	}
}

// ClusterUsing returns another cluster that depends on any of the resources with the given keys, or "" if there is none.
func ClusterUsing(ctx context.Context, s subscription.Session, keys []string) (string, error) {
	all, err := s.Azure.LiveClusters(ctx, s.ID())
	if err != nil {
		return "", fmt.Errorf("list the clusters: %w", err)
	}
	run, err := s.Home.Read(s.Spec.Name)
	if err != nil {
		return "", err
	}
	node := run.Nodes[nodeID(s.Spec.Name)]
	_, stored, _ := provision.Stored(node, azure.Cluster{})
	for _, live := range all {
		same := stored.CreationMark != "" && stored.CreationMark == live.CreationMark
		switch own := live.ID.Is(clusterID(s)) && (same || live.OwnerTags[provision.OwnerKey] == run.RunID); {
		case own && node.Live(), s.Leaves(live.ID.Key()):
			// The graph's edges protect what the run's own cluster needs.
			continue
		case own, s.Peer.Deleted(live.ID.Key()):
			return "", &provision.Fault{Class: provision.Lagging, Message: "Azure still lists the cluster " + live.ID.Name()}
		}
		uses, err := network.Uses(ctx, s.Azure, live.Subnets, keys)
		if err != nil {
			return "", fmt.Errorf("read the network of cluster %s: %w", live.ID.Name(), err)
		}
		if uses || slices.Contains(keys, live.In.DiskEncryptionSet.Key()) || slices.Contains(keys, live.In.ClientID) {
			return "cluster " + live.ID.Name(), nil
		}
	}
	return "", nil
}
