package classic

import (
	"cmp"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/aro/subscription"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/azure"
)

// This file maps the spec's cluster-level keys to azure.ClusterIn and back. A new key needs a line in each direction.

// inputs returns the inputs that come from the spec alone.
func inputs(session subscription.Session) azure.ClusterIn {
	s, a, pool := session.Spec, session.Spec.Azure, session.Spec.Pools[0]
	return azure.ClusterIn{
		ID: clusterID(session), ManagedGroup: managedGroupID(session), Region: s.Region, Version: s.Version, Domain: s.Domain,
		Tags: session.Tags(), FIPS: spec.On(s.FIPS), API: string(s.API.Visibility), Ingress: string(s.IngressVisibility()),
		PodCIDR: s.Network.PodCIDR, ServiceCIDR: s.Network.ServiceCIDR, OutboundType: string(a.OutboundType),
		ControlPlaneSize: a.ControlPlaneMachineType, PreconfiguredNSG: spec.On(a.PreconfiguredNSG), OutboundIPs: outboundIPs(s),
		WorkerSize: pool.MachineType, Workers: int32(*pool.Replicas), DiskGiB: int32(*pool.DiskGiB),
		EncryptionAtHost: spec.On(a.EncryptionAtHost), DiskEncryptionSet: azure.ID(a.DiskEncryptionSet),
	}
}

// outboundIPs is 0 if the spec omits the key.
func outboundIPs(s spec.Spec) int32 { return int32(*cmp.Or(s.Azure.OutboundIPs, new(0))) }

// specOf returns the spec of a live cluster, except for its subnets, tags and service principal.
func specOf(s subscription.Session, in azure.ClusterIn) spec.Spec {
	ifOn := func(on bool) *bool { return map[bool]*bool{true: new(true)}[on] }
	live := spec.Spec{
		APIVersion: spec.APIVersion, Kind: spec.KindCluster, Name: s.Typed.Name, Product: spec.ARO, Region: in.Region,
		Version: in.Version, Domain: in.Domain, FIPS: ifOn(in.FIPS), API: spec.API{Visibility: spec.Visibility(in.API)},
		Ingress: []spec.Ingress{{Name: spec.DefaultIngress, Visibility: spec.Visibility(in.Ingress)}},
		Network: spec.Network{PodCIDR: in.PodCIDR, ServiceCIDR: in.ServiceCIDR},
		Pools:   []spec.Pool{{Name: "worker", MachineType: in.WorkerSize, Replicas: new(int(in.Workers)), DiskGiB: new(int(in.DiskGiB))}},
		Azure: spec.Azure{
			Cloud: s.Spec.Azure.Cloud, Subscription: s.Spec.Azure.Subscription, ResourceGroup: in.ID.GroupName(),
			ManagedResourceGroup: in.ManagedGroup.Name(), ControlPlaneMachineType: in.ControlPlaneSize,
			OutboundType: spec.OutboundType(in.OutboundType), PreconfiguredNSG: ifOn(in.PreconfiguredNSG),
			EncryptionAtHost: ifOn(in.EncryptionAtHost), DiskEncryptionSet: string(in.DiskEncryptionSet),
		},
	}
	if in.OutboundIPs > 0 {
		live.Azure.OutboundIPs = new(int(in.OutboundIPs))
	}
	return live
}

// alternatives says how to make changes that ARO's API refuses. It returns "" if any of them requires a new cluster.
func alternatives(changes []provision.Field) string {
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

// Tolerated returns the settings that ARO would revert but that the stored spec already has. They cause warnings, not errors.
func Tolerated(s subscription.Session) spec.Problems {
	stored := spec.RevertedByARO(s.Before.Resolved)
	return slices.DeleteFunc(spec.RevertedByARO(s.Spec), func(p spec.Problem) bool {
		return !slices.ContainsFunc(stored, func(old spec.Problem) bool { return old.Message == p.Message })
	})
}
