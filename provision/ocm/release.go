package ocm

import (
	"cmp"
	"strings"

	cmv1 "github.com/openshift-online/ocm-sdk-go/clustersmgmt/v1"
)

const versionPrefix = "openshift-v"

// rawVersion falls back on the id, which is all that a link to a version has.
func rawVersion(v *cmv1.Version) string {
	raw := strings.TrimPrefix(v.ID(), versionPrefix)
	for _, group := range []string{"fast", "eus", "candidate", "nightly"} {
		raw = strings.TrimSuffix(raw, "-"+group)
	}
	return cmp.Or(v.RawID(), raw)
}
