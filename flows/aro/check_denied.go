package aro

import (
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
