package spec

import (
	"fmt"
	"net/netip"
	"regexp"
)

const maxSecurityGroups = 10

var noProxyDomainPattern = regexp.MustCompile(`^\.?(` + dnsLabel + `\.)+[a-z0-9][-a-z0-9]{0,61}[a-z0-9]$`)

// CreationProblems checks the tags, ranges and proxy of a new OCM cluster. These rules do not apply to an existing cluster.
func CreationProblems(s Spec) (ps Problems) {
	if !s.Offering().OnAWS() || s.Kind == KindRoleConfig {
		return nil
	}
	checkClusterTags(&ps, s)
	checkInternalRanges(&ps, s)
	return append(ps, ValidateAdded(s, Spec{})...)
}

// Uninstallable lists the problems that would prevent a new OCM cluster from ever working. Only a cluster that was created
// with another tool can have worked around them.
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

// NoPublicSubnet reports that the public ingress profile at the given index has no public subnet.
func (ps *Problems) NoPublicSubnet(at int, name string) {
	ps.Add(index("ingress", at)+".visibility", "the public profile "+name+" needs a public subnet, and the cluster has only private ones",
		"set it to Private")
}

// ValidateAdded checks the settings of a cluster on AWS that are in s but not in before.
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
			message := fmt.Sprintf("item %d is not a domain with two labels or more, an address or a range", i+1)
			ps.Add(index("network.proxy.noProxy", i), message,
				"write it as in .example.org or 10.1.0.0/16; the service adds the cluster's own names")
		}
	}
	for i, pool := range s.Pools {
		if count := len(pool.SecurityGroups); count > maxSecurityGroups {
			path := index("pools", i) + ".securityGroups"
			ps.Add(path, fmt.Sprintf("has %d security groups", count), fmt.Sprintf("use at most %d", maxSecurityGroups))
		}
	}
	return ps
}

// checkInternalRanges rejects the ranges that a cluster on AWS uses internally.
func checkInternalRanges(ps *Problems, s Spec) {
	hostedAPI := netip.MustParseAddr("172.20.0.1")
	for _, path := range []string{"network.cidr", "network.serviceCIDR", "network.podCIDR"} {
		// A range that does not parse overlaps nothing.
		prefix, _ := netip.ParsePrefix(s.At(path).Text())
		if checkAvoids(ps, path, prefix, ovnRangesOnAWS, "OVN-Kubernetes uses internally") && s.Offering().Hosted {
			message := fmt.Sprintf("%s contains %s, which ROSA HCP reserves for the Kubernetes API", prefix, hostedAPI)
			ps.addIf(prefix.Contains(hostedAPI), path, message, chooseAnotherRange)
		}
	}
}
