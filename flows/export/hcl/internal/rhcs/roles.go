package rhcs

import (
	"path"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/export"
	"github.com/shiftwiz/shiftwiz/flows/export/hcl/internal/tf"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision/aws"
	"github.com/shiftwiz/shiftwiz/provision/ocm"
)

// roleSet is what a cluster needs from its roles. It is zero for a product without STS.
type roleSet struct {
	account                            map[spec.AccountRole]tf.Expr
	oidcID, operatorPrefix, externalID tf.Expr
}

func roleLabel(role spec.AccountRole) string {
	return strings.Replace(strings.TrimPrefix(string(role), "instance_"), "controlplane", "control_plane", 1)
}

// roleOutputs have the same names as the variables of a cluster that has roles.ref.
func (w *writer) roleOutputs(set roleSet) {
	for _, role := range w.offering.AccountRoles {
		w.Output(roleLabel(role)+"_role_arn", "The ARN of the "+strings.ReplaceAll(roleLabel(role), "_", " ")+" role.", set.account[role])
	}
	w.Output("oidc_config_id", "The OIDC config that the operator roles trust.", set.oidcID)
	w.Output("operator_role_prefix", "The start of the operator roles' names.", set.operatorPrefix)
	w.Output("external_id", "The external id that Red Hat must present to assume the installer and support roles.", set.externalID)
}

func (w *writer) roles() roleSet {
	switch r := w.Spec.Roles; {
	case r.MakesOperatorRoles():
		return w.ownRoles()
	case r.Existing != nil:
		return w.existingRoles(*r.Existing)
	case w.IsNew():
		return w.referredRoles()
	}
	// The journal has what the RoleConfig had when the cluster was created.
	return w.existingRoles(export.RolesOf(export.Find(w.Subject, ocm.Cluster{}, nil).In))
}

func (w *writer) referredRoles() roleSet {
	ref := w.Spec.Roles.Ref
	w.Note("roles.ref: the roles are variables, which match the outputs of: shiftwiz export %s --format hcl", ref)
	input := func(name string, fallback tf.Expr) tf.Expr {
		return w.Variable(tf.Variable{Name: name, Description: "The matching output of the RoleConfig " + ref + ".", Default: fallback})
	}
	set := roleSet{account: map[spec.AccountRole]tf.Expr{}}
	for _, role := range w.offering.AccountRoles {
		set.account[role] = input(roleLabel(role)+"_role_arn", "")
	}
	set.oidcID, set.operatorPrefix = input("oidc_config_id", ""), input("operator_role_prefix", "")
	set.externalID = input("external_id", "null")
	return set
}

func (w *writer) existingAccountRoles(e spec.ExistingRoles) roleSet {
	arns := map[spec.AccountRole]string{spec.Installer: e.InstallerRoleARN, spec.Support: e.SupportRoleARN,
		spec.Worker: e.WorkerRoleARN, spec.ControlPlane: e.ControlPlaneRoleARN}
	set := roleSet{account: map[spec.AccountRole]tf.Expr{}, externalID: tf.Optional(e.ExternalID)}
	for _, role := range w.offering.AccountRoles {
		set.account[role] = w.File(accountRolesFile).Data("aws_iam_role", roleLabel(role)).Text("name", path.Base(arns[role])).Ref("arn")
	}
	return set
}

func (w *writer) existingRoles(e spec.ExistingRoles) roleSet {
	set := w.existingAccountRoles(e)
	set.oidcID = tf.String(e.OIDCID)
	if set.operatorPrefix = tf.Optional(operatorPrefix(e)); set.operatorPrefix == "" {
		var names []string
		for _, role := range e.OperatorRoles {
			names = append(names, role.ARN)
		}
		w.Omit("roles.existing.operatorRoles", "rhcs finds operator roles only by a prefix, at the installer role's path, "+
			"and these roles have no common prefix: %s", strings.Join(names, ", "))
		set.operatorPrefix = w.Variable(tf.Variable{Name: "operator_role_prefix", Description: "The start of the operator roles' names.",
			Default: tf.If(w.Importing, `""`)})
	}
	return set
}

// operatorPrefix returns the prefix from which the name of every operator role follows, or "" if there is none.
func operatorPrefix(e spec.ExistingRoles) string {
	if len(e.OperatorRoles) == 0 {
		return e.OperatorPrefix
	}
	rolePath, _ := aws.SplitARN(e.InstallerRoleARN)
	first := path.Base(e.OperatorRoles[0].ARN)
	for end := 1; end < len(first); end++ {
		if !slices.ContainsFunc(e.OperatorRoles, func(role spec.OperatorRole) bool {
			name, _ := spec.Operator{Namespace: role.Namespace, Name: role.Name}.RoleName(first[:end])
			return !strings.HasSuffix(role.ARN, ":role"+rolePath+name)
		}) {
			return first[:end]
		}
	}
	return ""
}
