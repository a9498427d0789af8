package spec

import (
	"cmp"
	"strings"
)

// GovCloud reports whether an AWS region is in the GovCloud partition, which has its own OCM.
func GovCloud(region string) bool { return strings.HasPrefix(region, "us-gov-") }

// OwnAccount reports whether the cluster runs in the user's cloud account, and not in Red Hat's.
func (s Spec) OwnAccount() bool { return !s.Offering().Subscription || On(s.AWS.CCS) }

// PrivateLinked reports whether Red Hat reaches the cluster through PrivateLink. On ROSA, a private API implies it.
func (s Spec) PrivateLinked() bool {
	if s.Offering().Subscription {
		return On(s.AWS.PrivateLink)
	}
	return s.apiVisibility() == Private
}

// NeedsPublicSubnets reports whether a resolved cluster on AWS has an internet-facing load balancer.
func (s Spec) NeedsPublicSubnets() bool {
	return s.API.Visibility == Public || s.IngressVisibility() == Public || !s.PrivateLinked()
}

// apiVisibility returns api.visibility, or its default.
func (s Spec) apiVisibility() Visibility {
	if GovCloud(s.Region) || s.Offering().MachinePools && On(s.AWS.PrivateLink) {
		return cmp.Or(s.API.Visibility, Private)
	}
	return cmp.Or(s.API.Visibility, Public)
}

// MinWorkers returns the minimum size of the first pool when it spans the given number of zones.
func (s Spec) MinWorkers(zones int) int {
	switch {
	case s.OwnAccount():
		return max(2, zones)
	case zones > 1:
		return 9
	default:
		return 4
	}
}
