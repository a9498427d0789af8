package spec

import (
	"cmp"
	"fmt"
	"net/netip"
)

type addressRange struct {
	path   string
	typed  bool
	prefix netip.Prefix
}

func checkAWSNetwork(ps *Problems, s Spec) {
	n := s.Network
	ps.addIf(len(n.Proxy.NoProxy) > 0 && !n.Proxy.Forwards(),
		"network.proxy.noProxy", "there is no proxy to bypass", "set network.proxy.http or network.proxy.https, or remove this key")
	switch zones := len(n.Zones); {
	case zones == 0:
	case len(n.Subnets) == 0 && zones != 1 && zones != 3:
		ps.Add("network.zones", fmt.Sprintf("a new VPC cannot span %d zones", zones), "list one or three")
	case s.Offering().MachinePools && zones != 1 && zones != 3:
		ps.Add("network.zones", fmt.Sprintf("%s cannot span %d zones", s.Product.Title(), zones),
			"use the subnets of one zone, or of three")
	case n.MultiAZ != nil && *n.MultiAZ != (zones > 1):
		ps.Add("network.multiAZ", fmt.Sprintf("is %t, but the cluster has %d zone(s)", *n.MultiAZ, zones),
			"remove it, or change the zones or subnets")
	}

	// With existing subnets, the machine range defaults to the range of their VPC, which preflight reads.
	machineDefault := defaultCIDR
	if len(n.Subnets) > 0 {
		machineDefault = ""
	}
	smallest := 24
	// In a VPC that shiftwiz creates, the range is split into sixteen subnets, and a subnet is at least a /28.
	if s.Offering().MachinePools && n.ZoneCount() < 3 && (len(n.Subnets) > 0 || !s.OwnAccount()) {
		smallest = 25
	}
	machine := checkRange(ps, "network.cidr", n.CIDR, machineDefault, 16, smallest)
	service := checkRange(ps, "network.serviceCIDR", n.ServiceCIDR, defaultServiceCIDR, 1, 24)
	pods := checkRange(ps, "network.podCIDR", n.PodCIDR, defaultPodCIDR, 1, 21)
	hostPrefix := *cmp.Or(n.HostPrefix, new(defaultHostPrefix))
	if pods.typed && pods.prefix.IsValid() && hostPrefix >= 23 && hostPrefix-pods.prefix.Bits() < 5 {
		ps.Add(pods.path, fmt.Sprintf("%s has room for fewer than 32 nodes of /%d each", pods.prefix, hostPrefix),
			fmt.Sprintf("use a /%d or larger", hostPrefix-5))
	}
	checkNoOverlap(ps, machine, service)
	checkNoOverlap(ps, machine, pods)
	checkNoOverlap(ps, service, pods)
}

// checkNoOverlap reports an overlap on the second range, or on the first if the second is only a default.
func checkNoOverlap(ps *Problems, other, reported addressRange) {
	if !reported.typed {
		other, reported = reported, other
	}
	if reported.prefix.Overlaps(other.prefix) {
		ps.Add(reported.path, fmt.Sprintf("%s overlaps %s, %s", reported.prefix, other.path, other.prefix),
			"choose ranges that do not overlap")
	}
}

// checkRange checks a CIDR. For a bad CIDR it returns an invalid prefix, which overlaps nothing.
func checkRange(ps *Problems, path, text, fallback string, leastBits, mostBits int) addressRange {
	r := addressRange{path: path, typed: text != ""}
	if text = cmp.Or(text, fallback); text == "" {
		return r
	}
	switch prefix, err := netip.ParsePrefix(text); {
	case err != nil || !prefix.Addr().Is4():
		ps.Add(path, fmt.Sprintf("%q is not an IPv4 range", text), "use one such as "+cmp.Or(fallback, defaultCIDR))
	case prefix != prefix.Masked():
		ps.Add(path, text+" is not the start of its range", "write "+prefix.Masked().String())
	case prefix.Bits() < leastBits:
		ps.Add(path, text+" is too large", fmt.Sprintf("use a /%d or smaller", leastBits))
	case prefix.Bits() > mostBits:
		ps.Add(path, text+" is too small", fmt.Sprintf("use a /%d or larger", mostBits))
	default:
		r.prefix = prefix
	}
	return r
}
