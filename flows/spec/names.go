package spec

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"
)

const (
	maxRoleName = 64
	maxPrefix   = 32
)

// AccountRole is one of the roles that serve a whole cluster. Its value is the
// service's name for it, which the rosa_role_type tag also holds.
type AccountRole string

// The account roles.
const (
	Installer AccountRole = "installer"
	Support   AccountRole = "support"
	Worker    AccountRole = "instance_worker"
	// ControlPlane is for ROSA classic alone.
	ControlPlane AccountRole = "instance_controlplane"
)

// RoleName is the IAM name of an account role under a prefix, and whether IAM's limit cut it.
func (p Product) RoleName(r AccountRole, prefix string) (name string, cut bool) {
	word := map[AccountRole]string{Installer: "Installer", Support: "Support", Worker: "Worker", ControlPlane: "ControlPlane"}[r]
	return cutRoleName(prefix + p.Offering().RoleInfix + "-" + word + "-Role")
}

// Operator is a cluster operator that needs a role. The service lists them.
type Operator struct{ Namespace, Name string }

// RoleName is the IAM name of the operator's role under a prefix, and whether IAM's limit cut it.
func (o Operator) RoleName(prefix string) (name string, cut bool) {
	return cutRoleName(prefix + "-" + o.Namespace + "-" + o.Name)
}

func cutRoleName(name string) (string, bool) {
	return name[:min(len(name), maxRoleName)], len(name) > maxRoleName
}

// DefaultPrefix is the role prefix for a name. One that is too long ends in a hash
// of the whole name, so that two long names that start alike share no roles.
func DefaultPrefix(name string) string {
	if len(name) <= maxPrefix {
		return name
	}
	sum := sha256.Sum256([]byte(name))
	hash := hex.EncodeToString(sum[:3])
	return strings.TrimRight(name[:maxPrefix-len(hash)-1], "-") + "-" + hash
}
