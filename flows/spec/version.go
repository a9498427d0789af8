package spec

import (
	"slices"
	"strings"
)

// MatchesVersion reports whether X.Y.Z is what was asked for: itself, its X.Y, or nothing.
func MatchesVersion(version, asked string) bool {
	return asked == "" || version == asked || strings.HasPrefix(version, asked+".")
}

// PickVersion resolves the version for a new cluster from those offered, newest first. One that was
// resolved earlier stays, unless it has been withdrawn.
func (s Spec) PickVersion(offered []string, earlier string) (string, Problems) {
	for _, asked := range []string{earlier, s.Version} {
		if i := slices.IndexFunc(offered, func(v string) bool { return MatchesVersion(v, asked) }); i >= 0 {
			return offered[i], nil
		}
	}
	what := s.Version
	if what == "" {
		what = "a stable version"
	}
	newest := slices.CompactFunc(slices.Clone(offered), func(a, b string) bool { return MinorVersion(a) == MinorVersion(b) })
	return earlier, Problems{{Path: "version", Message: what + " is not offered for " + s.Product.Title(),
		Fix: "the newest patches are " + strings.Join(newest[:min(len(newest), 4)], ", ")}}
}

// MinorVersion cuts a version to X.Y.
func MinorVersion(version string) string {
	parts := strings.SplitN(version, ".", 3)
	return strings.Join(parts[:min(len(parts), 2)], ".")
}
