package spec

import (
	"fmt"
	"net/netip"
	"regexp"
	"slices"
)

const maxSecurityGroups = 10

var noProxyDomainPattern = regexp.MustCompile(`^\.?(` + dnsLabel + `\.)+[a-z0-9][-a-z0-9]{0,61}[a-z0-9]$`)

// CreationProblems are the problems with a new OCM cluster's tags, ranges and proxy. An existing cluster is not checked for them.
func CreationProblems(s Spec) (ps Problems) {
	if !s.Offering().OnAWS() || s.Kind == KindRoleConfig {
		return nil
	}
	checkClusterTags(&ps, s)
	checkInternalRanges(&ps, s)
	return append(ps, ValidateAdded(s, Spec{})...)
}

// Uninstallable lists what would keep a new OCM cluster from ever working.
// Only a cluster that was created elsewhere can have worked around these problems.
func Uninstallable(s Spec) (ps Problems) {
	if !s.Offering().OnAWS() || s.Kind == KindRoleConfig {
		return nil
	}
	checkInternalRanges(&ps, s)
	if resolved := s.WithDefaults(); len(s.Network.Subnets) == 0 && !resolved.NeedsPublicSubnets() {
		for i := range s.Ingress {
			if profile := resolved.Ingress[i]; profile.Visibility == Public {
				ps.NoPublicSubnet(i, profile.Name)
			}
		}
	}
	return ps
}

// NoPublicSubnet refuses the public ingress profile at an index of the spec.
func (ps *Problems) NoPublicSubnet(at int, name string) {
	ps.Add(index("ingress", at)+".visibility", "the public profile "+name+" needs a public subnet, and the cluster has only private ones",
		"make it Private")
}

// ValidateAdded checks what a cluster on AWS is to have, and did not have before.
func ValidateAdded(s, before Spec) (ps Problems) {
	// The service adds these two itself, so an imported spec has them.
	had := map[string]bool{".svc": true, "localhost": true}
	for _, item := range before.Network.Proxy.NoProxy {
		had[item] = true
	}
	for i, item := range s.Network.Proxy.NoProxy {
		_, notAddress := netip.ParseAddr(item)
		_, notRange := netip.ParsePrefix(item)
		if !had[item] && notAddress != nil && notRange != nil && !noProxyDomainPattern.MatchString(item) {
			// The item is not quoted, since it may be part of a pasted password.
			ps.Add(index("network.proxy.noProxy", i), fmt.Sprintf("item %d is not a domain with two labels or more, an address or a range", i+1),
				"write it as in .example.org or 10.1.0.0/16; the service adds the cluster's own names")
		}
	}
	for i, pool := range s.Pools {
		if count := len(pool.SecurityGroups); count > maxSecurityGroups {
			ps.Add(index("pools", i)+".securityGroups", fmt.Sprintf("has %d security groups", count), fmt.Sprintf("use at most %d", maxSecurityGroups))
		}
	}
	return ps
}

// checkInternalRanges refuses the addresses that a cluster uses by itself.
func checkInternalRanges(ps *Problems, s Spec) {
	// These are the join, transit and masquerade subnets of OVN-Kubernetes.
	internal := []string{"100.64.0.0/16", "100.88.0.0/16", "169.254.0.0/17", "169.254.169.0/29"}
	hostedAPI := netip.MustParseAddr("172.20.0.1")
	n := s.Network
	for _, r := range []struct{ path, text string }{{"network.cidr", n.CIDR}, {"network.serviceCIDR", n.ServiceCIDR},
		{"network.podCIDR", n.PodCIDR}} {
		// A range that does not parse overlaps nothing.
		prefix, _ := netip.ParsePrefix(r.text)
		if at := slices.IndexFunc(internal, func(text string) bool { return netip.MustParsePrefix(text).Overlaps(prefix) }); at >= 0 {
			ps.Add(r.path, fmt.Sprintf("%s overlaps %s, which OVN-Kubernetes uses internally", prefix, internal[at]), "choose another range")
		} else if s.Offering().Hosted && prefix.Contains(hostedAPI) {
			ps.Add(r.path, fmt.Sprintf("%s contains %s, which ROSA HCP reserves for the Kubernetes API", prefix, hostedAPI), "choose another range")
		}
	}
}
