package classic

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/aro/subscription"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/azure"
)

// CheckVersion resolves the spec's version. An empty result lets ARO choose.
func CheckVersion(ctx context.Context, s subscription.Session, c Cluster) func(*flows.Check) string {
	if c.Submitted {
		return func(check *flows.Check) string { return checkNoUpgrade(check, s, c) }
	}
	read := provision.Later(ctx, func(ctx context.Context) ([]string, error) { return s.Azure.Versions(ctx, s.ID(), s.Spec.Region) })
	return func(check *flows.Check) string {
		offered, err := read()
		version, denied := s.Spec.Version, provision.HasCode(err, "AuthorizationFailed")
		switch anyVersion := s.Typed.Version == "" && !s.Spec.NeedsRecentVersion(); {
		case anyVersion && (denied || err == nil && !slices.Contains(offered, version)):
			// ARO's list does not mark its default version.
			return ""
		case denied && strings.Count(version, ".") != 2:
			check.Problems.Add("version", "must be a full version, because your roles do not allow you to list versions",
				"set a version that `az aro get-versions --location "+s.Spec.Region+"` shows to someone with Reader on the subscription")
		case failUnlessDenied(check, "list the versions", err):
		case len(offered) == 0:
			check.Warn("the version cannot be checked until " + azure.AROProvider + " is registered; shiftwiz apply registers it")
		default:
			version, check.Problems = s.Typed.PickVersion(offered, version)
		}
		return version
	}
}

// checkNoUpgrade accepts any version that the cluster has reached or passed.
func checkNoUpgrade(check *flows.Check, s subscription.Session, c Cluster) string {
	live := cmp.Or(c.listed(clusterID(s)).Version, c.out.Version)
	has, err := semver.NewVersion(live)
	if err != nil {
		return s.Spec.Version
	}
	if wanted, err := semver.NewVersion(s.Typed.Version); err == nil && has.LessThan(wanted) {
		check.Problems.Add("version", "the cluster runs version "+has.String()+", and ARO's API cannot upgrade it to "+s.Typed.Version,
			"upgrade the cluster with `oc adm upgrade`, and then set this key")
	}
	// After a lost reply, the inputs must stay as they were sent. Otherwise the cluster would not be known to have their secret.
	if c.out.ID != "" && strings.Count(s.Spec.Version, ".") != 2 && spec.MatchesVersion(live, s.Spec.Version) {
		return has.String()
	}
	return s.Spec.Version
}
