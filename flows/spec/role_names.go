package spec

import (
	"crypto/sha256"
	"fmt"
	"strings"
)

const (
	maxRoleName = 64
	maxPrefix   = 32
)

// AccountRole is one of the IAM roles that serve a whole cluster. Its value is the service's name for the role, which is
// also the value of the rosa_role_type tag.
type AccountRole string

// The account roles.
const (
	Installer AccountRole = "installer"
	Support   AccountRole = "support"
	Worker    AccountRole = "instance_worker"
	// ControlPlane is used only by ROSA classic.
	ControlPlane AccountRole = "instance_controlplane"
)

// RoleName returns the IAM name of an account role with a prefix, and whether it was truncated to IAM's limit.
func (p Product) RoleName(r AccountRole, prefix string) (name string, truncated bool) {
	word := map[AccountRole]string{Installer: "Installer", Support: "Support", Worker: "Worker", ControlPlane: "ControlPlane"}[r]
	return truncateRoleName(prefix + p.Offering().RoleInfix + "-" + word + "-Role")
}

// Operator is a cluster operator that needs a role. The service lists them.
type Operator struct{ Namespace, Name string }

// RoleName returns the IAM name of the operator's role with a prefix, and whether it was truncated to IAM's limit.
func (o Operator) RoleName(prefix string) (name string, truncated bool) {
	return truncateRoleName(prefix + "-" + o.Namespace + "-" + o.Name)
}

func truncateRoleName(name string) (string, bool) {
	return name[:min(len(name), maxRoleName)], len(name) > maxRoleName
}

// DefaultPrefix returns the role prefix for a name. A long name is truncated and ends in a hash of the whole name, so that
// two long names with the same beginning do not share roles.
func DefaultPrefix(name string) string {
	if len(name) <= maxPrefix {
		return name
	}
	suffix := hashSuffix(name)
	return strings.TrimRight(name[:maxPrefix-len(suffix)], "-") + suffix
}

func hashSuffix(name string) string { return fmt.Sprintf("-%.3x", sha256.Sum256([]byte(name))) }
