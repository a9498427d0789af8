package capi

import (
	"net/netip"
	"slices"

	"github.com/shiftwiz/shiftwiz/flows/spec"
)

func (w *writer) newNetwork() placement {
	s, n, zones := w.Spec, w.Spec.Network, w.zones()
	if len(n.Subnets) > 0 {
		if n.CIDR == "" {
			w.problems.Add("network.cidr", "is missing, and only AWS knows the range of existing subnets", "set it to their VPC's range")
		}
		if len(zones) == 0 {
			w.problems.Add("network.zones", "is missing, and only AWS knows where existing subnets are", "list the private subnets' zones")
		}
		return placement{Subnets: n.Subnets, Zones: zones}
	}
	vpc := networkSpec{StackName: s.Name, Region: s.Region, CIDR: n.CIDR, Zones: zones, Tags: s.Tags}
	if len(zones) == 0 {
		vpc.ZoneCount = n.ZoneCount()
		if len(w.PoolZones()) > 0 {
			w.problems.Add("network.zones", "is missing, so the VPC may lack a zone that a pool names", "list the cluster's zones")
		}
	}
	if cidr, _ := netip.ParsePrefix(n.CIDR); cidr.Bits() > 21 {
		w.problems.Add("network.cidr", n.CIDR+" is too small for a ROSANetwork, which needs eight /24 ranges",
			"use a /21 or larger, or set network.subnets")
	}
	if s.API.Visibility == spec.Private {
		w.Note("network: a ROSANetwork also passes its public subnets to the cluster, which the service refuses if the API and " +
			"the ingress are both private. Create the VPC first, and list its private subnets in network.subnets.")
	}
	add(w, networkType, metadata{Name: s.Name}, vpc)
	return placement{VPC: reference{Name: s.Name}}
}

// zones returns the cluster's zones, sorted, or nil if only AWS can tell.
func (w *writer) zones() []string {
	n := w.Spec.Network
	// A run also creates a new VPC in the zones that its pools name.
	if named := w.PoolZones(); len(n.Zones) == 0 && len(named) == n.ZoneCount() {
		return named
	}
	return slices.Sorted(slices.Values(n.Zones))
}
