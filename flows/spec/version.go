package spec

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// MatchesVersion reports whether version X.Y.Z satisfies a request, which can be the same X.Y.Z, its X.Y, or empty.
func MatchesVersion(version, asked string) bool {
	return asked == "" || version == asked || strings.HasPrefix(version, asked+".")
}

// CompareVersions compares the parts that both versions have. X.Y equals each of its patches, and "" equals every version.
func CompareVersions(a, b string) int {
	if a == "" || b == "" {
		return 0
	}
	as, bs := strings.Split(a, "."), strings.Split(b, ".")
	for i := range min(len(as), len(bs), 3) {
		// The patch of a release candidate, as in 0-rc, counts as 0.
		x, _ := strconv.Atoi(as[i])
		y, _ := strconv.Atoi(bs[i])
		if x != y {
			return cmp.Compare(x, y)
		}
	}
	return 0
}

// PickVersion chooses the version of a new cluster from the offered versions, which are sorted newest first. A version that
// was resolved earlier is kept, unless it is no longer offered.
func (s Spec) PickVersion(offered []string, earlier string) (string, Problems) {
	for _, asked := range []string{earlier, s.Version} {
		if i := slices.IndexFunc(offered, func(v string) bool { return MatchesVersion(v, asked) }); i >= 0 {
			return offered[i], nil
		}
	}
	where := s.Product.Title()
	if s.Channel != "" {
		where += " in the channel group " + string(s.Channel)
	}
	if len(offered) == 0 {
		return earlier, Problems{{Path: "version", Message: "no version is offered for " + where, Fix: "try another channel or region"}}
	}
	newest := slices.CompactFunc(slices.Clone(offered), func(a, b string) bool { return MinorVersion(a) == MinorVersion(b) })
	return earlier, Problems{{Path: "version", Message: s.Version + " is not offered for " + where,
		Fix: "the newest patches are " + strings.Join(newest[:min(len(newest), 4)], ", ")}}
}

// MinorVersion returns the X.Y part of a version.
func MinorVersion(version string) string {
	parts := strings.SplitN(version, ".", 3)
	return strings.Join(parts[:min(len(parts), 2)], ".")
}
