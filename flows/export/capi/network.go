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
			w.problems.Add("network.cidr", "is missing, and only AWS knows the range of existing subnets", "give the range of their VPC")
		}
		if len(zones) == 0 {
			w.problems.Add("network.zones", "is missing, and only AWS knows where existing subnets are", "list the zones of the private subnets")
		}
		return placement{Subnets: n.Subnets, Zones: zones}
	}

	vpc := networkSpec{StackName: s.Name, Region: s.Region, CIDR: n.CIDR, Zones: zones, Tags: s.Tags}
	if len(zones) == 0 {
		vpc.ZoneCount = n.ZoneCount()
		if len(w.poolZones()) > 0 {
			w.problems.Add("network.zones", "is missing, so the VPC may lack a zone that a pool names", "list the cluster's zones")
		}
	}
	if cidr, _ := netip.ParsePrefix(n.CIDR); cidr.Bits() > 21 {
		w.problems.Add("network.cidr", n.CIDR+" is too small for a ROSANetwork, which cuts eight /24 from it", "use a /21 or larger, or give network.subnets")
	}
	if s.API.Visibility == spec.Private {
		w.note("network", "a ROSANetwork hands the cluster its public subnets too, which the service refuses if the API and the ingress are both private. "+
			"Make the VPC first, and give its private subnets as network.subnets.")
	}
	add(w, networkType, metadata{Name: s.Name}, vpc)
	return placement{VPC: reference{Name: s.Name}}
}

// zones are the cluster's in order, or nil if AWS has yet to say.
func (w *writer) zones() []string {
	n := w.Spec.Network
	// A run puts a new VPC in the zones that its pools name, too.
	if named := w.poolZones(); len(n.Zones) == 0 && len(named) == n.ZoneCount() {
		return named
	}
	return slices.Sorted(slices.Values(n.Zones))
}

func (w *writer) poolZones() (zones []string) {
	for _, pool := range w.Spec.Pools {
		zones = append(zones, pool.Zones...)
	}
	slices.Sort(zones)
	return slices.Compact(zones)
}
