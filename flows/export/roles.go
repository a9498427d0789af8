package export

import (
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision/ocm"
)

// RolesOf gives the roles that a cluster was made with, as a spec would name them.
func RolesOf(in ocm.ClusterIn) spec.ExistingRoles {
	roles := spec.ExistingRoles{InstallerRoleARN: in.InstallerRole, SupportRoleARN: in.SupportRole, WorkerRoleARN: in.WorkerRole,
		ControlPlaneRoleARN: in.ControlPlaneRole, OIDCID: in.OIDCID, ExternalID: in.ExternalID}
	for _, role := range in.OperatorRoles {
		roles.OperatorRoles = append(roles.OperatorRoles, spec.OperatorRole(role))
	}
	return roles
}
