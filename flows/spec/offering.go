package spec

import (
	"cmp"
	"strings"
)

// GovCloud reports whether an AWS region is in that partition, which has an OCM of its own.
func GovCloud(region string) bool { return strings.HasPrefix(region, "us-gov-") }

// OwnAccount reports whether a cluster on AWS runs in the user's account, and not in Red Hat's.
func (s Spec) OwnAccount() bool { return s.Product != OSD || On(s.AWS.CCS) }

// PrivateLinked reports whether Red Hat reaches the cluster through PrivateLink.
// On ROSA that comes with a private API.
func (s Spec) PrivateLinked() bool {
	if s.Product == OSD {
		return On(s.AWS.PrivateLink)
	}
	return s.apiVisibility() == Private
}

// NeedsPublicSubnets reports whether a resolved cluster on AWS has a load balancer that faces the internet.
func (s Spec) NeedsPublicSubnets() bool {
	return s.API.Visibility == Public || s.IngressVisibility() == Public || !s.PrivateLinked()
}

// apiVisibility is the spec's, or the default.
func (s Spec) apiVisibility() Visibility {
	if GovCloud(s.Region) || s.Product != ROSAHCP && On(s.AWS.PrivateLink) {
		return cmp.Or(s.API.Visibility, Private)
	}
	return cmp.Or(s.API.Visibility, Public)
}

// ownControlPlane is true of the products on AWS whose control plane runs beside the workers.
// They have machine pools, where HCP has a node pool in each zone.
func (p Product) ownControlPlane() bool { return p == ROSAClassic || p == OSD }

// LeastWorkers is how many the first pool needs in that many zones.
func (s Spec) LeastWorkers(zones int) int {
	switch {
	case s.OwnAccount():
		return max(2, zones)
	case zones > 1:
		return 9
	default:
		return 4
	}
}
