package base

import (
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/internal/slice"
	"github.com/shiftwiz/shiftwiz/provision/ocm"
)

// Product returns the spec's product as OCM identifies it.
func Product(s spec.Spec) ocm.Product {
	switch o := s.Offering(); {
	case o.Hosted:
		return ocm.HCP
	case o.STS:
		return ocm.Classic
	case s.OwnAccount():
		return ocm.DedicatedCCS
	default:
		return ocm.Dedicated
	}
}

// PrivateLink reports whether the create request must ask for PrivateLink. On ROSA, a private API implies it.
func PrivateLink(s spec.Spec) bool { return s.Offering().Subscription && s.PrivateLinked() }

// MetadataTokens returns aws.metadataTokens as OCM spells it.
func MetadataTokens(s spec.Spec) string { return strings.ToLower(string(s.AWS.MetadataTokens)) }

// WithoutCCS returns the end of a message about a limit that may not apply in the user's own AWS account.
func WithoutCCS(s spec.Spec) string {
	if s.OwnAccount() {
		return ""
	}
	return " without aws.ccs"
}

// PoolZones returns a pool's zones in order. A pool that names none uses all of the cluster's zones.
func PoolZones(pool spec.Pool, clusterZones []string) []string {
	if len(pool.Zones) == 0 {
		return slices.Clone(clusterZones)
	}
	return slice.Sorted(pool.Zones)
}
