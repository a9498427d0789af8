package aro

import (
	"strings"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/provision"
)

// checkedByARO is Check.Fail for a read outside the cluster's resource group, whose subject ARO checks itself.
// Roles on that group are enough to create a cluster, so a denied read is only a warning.
func checkedByARO(check *flows.Check, doing string, err error) bool {
	if !provision.HasCode(err, "AuthorizationFailed") {
		return check.Fail(doing, err)
	}
	check.Warn("your roles do not allow you to " + doing + ", so ARO checks that when it creates the cluster")
	return true
}

// withoutVersions is the version check of a caller who may not list them. Only a version that must be chosen from the list is a problem.
func (f *preflight) withoutVersions(check *flows.Check, denied error) {
	switch {
	case f.Typed.Version == "" && !f.spec.NeedsRecentVersion():
		f.spec.Version = ""
	case strings.Count(f.spec.Version, ".") == 2:
		checkedByARO(check, "list the versions", denied)
	default:
		check.Problems.Add("version", "must be a full version, because your roles do not allow you to list them",
			"set one that `az aro get-versions --location "+f.spec.Region+"` shows to someone with Reader on the subscription")
	}
}
