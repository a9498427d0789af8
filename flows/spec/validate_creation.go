package spec

import (
	"fmt"
	"maps"
	"net/netip"
	"regexp"
	"slices"
)

const (
	// maxHostedTags is what the service's own 8 leave of the 25 that a hosted cluster can have.
	maxHostedTags     = 17
	maxSecurityGroups = 10
)

var (
	hostedTagFormat = format{regexp.MustCompile(`^[0-9A-Za-z_.:/=+@-]+$`), "text that ROSA HCP takes in a tag",
		"use only ASCII letters, digits and @_.:/=+-, with no spaces"}
	installerTagFormat = format{regexp.MustCompile(`^[0-9A-Za-z_.:/=+@\pZ-]+$`), "text that the OpenShift installer takes in a tag",
		"use only ASCII letters, digits, spaces and @_.:/=+-"}
	platformTagPattern   = regexp.MustCompile(`^([^/]*\.)?(kubernetes|openshift)\.io/`)
	noProxyDomainPattern = regexp.MustCompile(`^\.?(` + dnsLabel + `\.)+[a-z0-9][-a-z0-9]{0,61}[a-z0-9]$`)
)

// CreationProblems are those of Validate's that are about a new OCM cluster's tags, ranges and proxy. One that exists is not held to them.
func CreationProblems(s Spec) (ps Problems) {
	if s.onAzure() || s.Kind == KindRoleConfig {
		return nil
	}
	ps.clusterTags(s)
	ps.internalRanges(s)
	return append(ps, ValidateAdded(s, Spec{})...)
}

// Uninstallable lists what keeps a new OCM cluster from ever working. Only one that was created elsewhere can have been built around it.
func Uninstallable(s Spec) (ps Problems) {
	if s.onAzure() || s.Kind == KindRoleConfig {
		return nil
	}
	ps.internalRanges(s)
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
		ps.tooMany(index("pools", i)+".securityGroups", "security groups", len(pool.SecurityGroups), maxSecurityGroups)
	}
	return ps
}

// clusterTags holds OpenShift's rules, which are stricter than those of AWS.
func (ps *Problems) clusterTags(s Spec) {
	text := installerTagFormat
	if s.Offering().Hosted {
		if text = hostedTagFormat; len(s.Tags) > maxHostedTags {
			ps.Add("tags", fmt.Sprintf("%d tags leave no room for those that ROSA HCP adds", len(s.Tags)),
				fmt.Sprintf("keep at most %d", maxHostedTags))
		}
	}
	for _, key := range slices.Sorted(maps.Keys(s.Tags)) {
		switch path := child("tags", key); {
		case s.Tags[key] == "":
			ps.Add(path, "has no value, which a cluster's tag needs", "give it one, or remove it")
		case s.Offering().MachinePools && platformTagPattern.MatchString(key):
			ps.Add(path, "keys under kubernetes.io and openshift.io are reserved", "choose another key")
		default:
			ps.optional(path, key, text)
			ps.optional(path, s.Tags[key], text)
		}
	}
}

// internalRanges refuses the addresses that a cluster uses by itself.
func (ps *Problems) internalRanges(s Spec) {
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
