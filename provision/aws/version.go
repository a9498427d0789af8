package aws

import (
	"fmt"

	"github.com/Masterminds/semver/v3"
)

// VersionTag holds the newest X.Y of OpenShift that a role or policy of ROSA classic serves.
const VersionTag = "rosa_openshift_version"

// outdated says why the value of that tag rules out a cluster of the version, or is empty.
func outdated(tagged, version string) string {
	needed, err := semver.NewVersion(version)
	if err != nil {
		return ""
	}
	switch has, err := semver.NewVersion(tagged); {
	case err != nil:
		return "has no " + VersionTag + " tag that tells which clusters it serves"
	case has.LessThan(needed):
		return fmt.Sprintf("serves OpenShift up to %s, and not %s", tagged, version)
	default:
		return ""
	}
}
