package rosa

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

const (
	accountRolesFile = "aws_account_roles.tf"
	policiesFile     = "rhcs_policies.tf"
)

// roleSet is what a cluster takes of its roles. OSD has the zero one.
type roleSet struct {
	account                            map[spec.AccountRole]tf.Expr
	oidcID, operatorPrefix, externalID tf.Expr
}

func word(role spec.AccountRole) string {
	return strings.Replace(strings.TrimPrefix(string(role), "instance_"), "controlplane", "control_plane", 1)
}

// outputs have the names of the variables that a cluster with roles.ref takes.
func (set roleSet) outputs(m *tf.Module) {
	for _, role := range spec.ROSAClassic.Offering().AccountRoles {
		m.Output(word(role)+"_role_arn", "The ARN of the "+strings.ReplaceAll(word(role), "_", " ")+" role.", set.account[role])
	}
	m.Output("oidc_config_id", "The OIDC config that the operator roles trust.", set.oidcID)
	m.Output("operator_role_prefix", "What the names of the operator roles start with.", set.operatorPrefix)
	m.Output("external_id", "What the installer and support roles demand of Red Hat.", set.externalID)
}

func (w *writer) roles() roleSet {
	switch r := w.spec.Roles; {
	case r.MakesOperatorRoles():
		return w.ownRoles()
	case r.Existing != nil:
		return w.existingRoles(*r.Existing)
	case w.anew:
		return w.referredRoles()
	}
	// The journal has what the RoleConfig had when the cluster was made.
	return w.existingRoles(export.RolesOf(export.Find(w.subject, ocm.Cluster{}, nil).In))
}

func (w *writer) referredRoles() roleSet {
	w.Note("roles.ref: the roles come in as variables, named as the outputs of the RoleConfig's own export: shiftwiz export " + w.spec.Roles.Ref + " --format hcl")
	input := func(name string, fallback tf.Expr) tf.Expr {
		return w.Variable(tf.Variable{Name: name, Description: "The output of this name of the RoleConfig " + w.spec.Roles.Ref + ".", Default: fallback})
	}
	set := roleSet{account: map[spec.AccountRole]tf.Expr{}}
	for _, role := range w.spec.Offering().AccountRoles {
		set.account[role] = input(word(role)+"_role_arn", "")
	}
	set.oidcID, set.operatorPrefix, set.externalID = input("oidc_config_id", ""), input("operator_role_prefix", ""), input("external_id", "null")
	return set
}

func (w *writer) existingAccountRoles(e spec.ExistingRoles) roleSet {
	arns := map[spec.AccountRole]string{spec.Installer: e.InstallerRoleARN, spec.Support: e.SupportRoleARN,
		spec.Worker: e.WorkerRoleARN, spec.ControlPlane: e.ControlPlaneRoleARN}
	set := roleSet{account: map[spec.AccountRole]tf.Expr{}, externalID: tf.Optional(e.ExternalID)}
	for _, role := range w.spec.Offering().AccountRoles {
		set.account[role] = w.File(accountRolesFile).Data("aws_iam_role", word(role)).Set("name", tf.String(path.Base(arns[role]))).Ref("arn")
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
		w.Note("roles.existing.operatorRoles: rhcs finds operator roles by a prefix alone, at the installer role's path, and these share none: " + strings.Join(names, ", "))
		set.operatorPrefix = w.Variable(tf.Variable{Name: "operator_role_prefix", Description: "What the names of the operator roles start with.",
			Default: tf.If(!w.anew, `""`)})
	}
	return set
}

// operatorPrefix is the one that gives every operator role its name, or is empty.
func operatorPrefix(e spec.ExistingRoles) string {
	if len(e.OperatorRoles) == 0 {
		return e.OperatorPrefix
	}
	folder, _ := aws.SplitARN(e.InstallerRoleARN)
	first := path.Base(e.OperatorRoles[0].ARN)
	for end := 1; end < len(first); end++ {
		if !slices.ContainsFunc(e.OperatorRoles, func(role spec.OperatorRole) bool {
			name, _ := spec.Operator{Namespace: role.Namespace, Name: role.Name}.RoleName(first[:end])
			return !strings.HasSuffix(role.ARN, ":role"+folder+name)
		}) {
			return first[:end]
		}
	}
	return ""
}
