package spec

import (
	"fmt"
	"net/netip"
	"slices"
)

const chooseAnotherRange = "choose another range"

var (
	// ovnRanges are the join, transit and masquerade subnets of OVN-Kubernetes that every product reserves.
	ovnRanges = []string{"100.64.0.0/16", "100.88.0.0/16", "169.254.169.0/29"}
	// ovnRangesOnAWS adds a second masquerade subnet, which ARO does not reserve. A range that overlaps both
	// masquerade subnets is reported with this one, so it comes before the other.
	ovnRangesOnAWS = slices.Insert(slices.Clone(ovnRanges), 2, "169.254.0.0/17")
)

// checkAvoids reports a prefix that overlaps one of the ranges, with the reason why it must not. It returns false if it did.
func checkAvoids(ps *Problems, path string, prefix netip.Prefix, ranges []string, reason string) bool {
	other, found := firstOverlap(prefix, ranges)
	ps.addIf(found, path, fmt.Sprintf("%s overlaps %s, which %s", prefix, other, reason), chooseAnotherRange)
	return !found
}

// firstOverlap returns the first of the ranges that overlaps the prefix. An invalid prefix overlaps nothing.
func firstOverlap(prefix netip.Prefix, ranges []string) (netip.Prefix, bool) {
	for _, text := range ranges {
		if other := netip.MustParsePrefix(text); other.Overlaps(prefix) {
			return other, true
		}
	}
	return netip.Prefix{}, false
}
