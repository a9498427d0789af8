package rhcs

import (
	"path"
	"sync"

	"github.com/shiftwiz/shiftwiz/flows/export"
	"github.com/shiftwiz/shiftwiz/flows/export/hcl/internal/tf"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/aws"
)

// iam writes the roles that the spec creates.
type iam struct {
	*writer
	// policies and info declare the service's data sources on first use.
	policies, info func() *tf.Block
	externalID     tf.Expr
	// path is the IAM path of the roles and policies.
	path string
}

func (w *writer) ownRoles() roleSet {
	r, file := w.Spec.Roles, w.File(accountRolesFile)
	if w.IsNew() && r.MadeHere() && r.AccountPrefix != spec.DefaultPrefix(w.Spec.Name) {
		w.Note("roles.accountPrefix: the module creates the account roles of %s, and fails if they exist. "+
			"To use existing roles, name them in roles.existing instead.", r.AccountPrefix)
	}
	g := iam{writer: w, path: r.Path, externalID: file.Local("external_id", tf.Optional(r.ExternalID))}
	g.policies = sync.OnceValue(g.policySource)
	g.info = sync.OnceValue(func() *tf.Block { return w.File(policiesFile).Data("rhcs_info", "current") })
	set := roleSet{account: map[spec.AccountRole]tf.Expr{}, externalID: g.externalID}
	ready := map[spec.AccountRole]*tf.Block{}
	if r.Existing != nil {
		set = w.existingAccountRoles(*r.Existing)
		// The service expects the operator roles at the installer role's path.
		g.path, _ = aws.SplitARN(r.Existing.InstallerRoleARN)
	} else {
		for _, role := range w.offering.AccountRoles {
			set.account[role], ready[role] = g.accountRole(role)
			w.prerequisites = append(w.prerequisites, ready[role])
		}
	}
	issuer := w.oidc(set.account[spec.Installer], ready[spec.Installer])
	set.oidcID, set.operatorPrefix = issuer.configID, g.operatorRoles(issuer)
	return set
}

func (g iam) policySource() *tf.Block {
	if g.offering.Hosted {
		return g.File(policiesFile).Data("rhcs_hcp_policies", "all")
	}
	return g.File(policiesFile).Data("rhcs_policies", "all")
}

// withPrefixTags adds the tags by which the rosa CLI finds a set of roles.
func (g iam) withPrefixTags(tags *tf.Block) *tf.Block {
	minor := tf.Optional(spec.MinorVersion(g.Spec.Version))
	if minor == "" {
		minor = tf.Code(`regex("^\\d+\\.\\d+", %s)`, g.version())
	}
	return tags.Set("rosa_openshift_version", minor).Set("rosa_role_prefix", tf.String(g.Spec.Roles.PolicyPrefix()))
}

// named sets the name and the path of a role or policy.
func (g iam) named(b *tf.Block, name tf.Expr) *tf.Block {
	return b.Set("name", name).Set("path", tf.If(g.path != "/", tf.Optional(g.path)))
}

func (g iam) iamARNPrefix() string {
	if spec.GovCloud(g.Spec.Region) {
		return "arn:aws-us-gov:iam::"
	}
	return "arn:aws:iam::"
}

// template returns one of the service's policy templates, with its ARNs in the cluster's partition.
func (g iam) template(attribute tf.Expr) tf.Expr {
	if spec.GovCloud(g.Spec.Region) {
		return tf.Code(`replace(%s, "/arn:aws[a-z-]*:/", "arn:aws-us-gov:")`, g.policies().Ref(attribute))
	}
	return g.policies().Ref(attribute)
}

var managedPolicies = map[spec.AccountRole]string{spec.Installer: "Installer", spec.Support: "SRESupport", spec.Worker: "WorkerInstance"}

func (g iam) managedPolicy(name string) string {
	return g.iamARNPrefix() + "aws:policy/service-role/ROSA" + name + "Policy"
}

// allow starts a policy statement.
func allow() *tf.Block { return tf.Attrs().Text("Effect", "Allow") }

func policyDocument(statement *tf.Block) tf.Expr {
	return tf.Code("jsonencode(%s)", tf.Attrs().Text("Version", "2012-10-17").Set("Statement", tf.List(statement.Object())).Object())
}

// attachedPolicy returns a role's attachment and its policy, and whether the module manages that policy.
func (g iam) attachedPolicy(role string) (attached export.Resource[aws.AttachmentIn, provision.None], _ aws.PolicyIn, own bool) {
	attached = export.Find(g.Subject, aws.Attachment{}, func(in aws.AttachmentIn) bool { return path.Base(in.Role) == role })
	policy := export.Find(g.Subject, aws.Policy{}, func(in aws.PolicyIn) bool { return in.ARN == attached.In.Policy })
	return attached, policy.In, g.offering.CustomerPolicies && policy.Own
}

// accountRole also returns the attachment after which the role can be used, if the module has one.
func (g iam) accountRole(role spec.AccountRole) (arn tf.Expr, ready *tf.Block) {
	file, label := g.File(accountRolesFile), roleLabel(role)
	name, _ := g.Spec.Product.RoleName(role, g.Spec.Roles.AccountPrefix)
	tags := func() tf.Expr {
		return g.productTags(g.withPrefixTags(redHatManaged()).Text("rosa_role_type", string(role)))
	}
	var b *tf.Block
	if export.Find(g.Subject, aws.Role{}, func(in aws.RoleIn) bool { return in.Name == name }).Own {
		b = g.named(file.Resource("aws_iam_role", label), tf.String(name)).Text("permissions_boundary", g.Spec.Roles.PermissionsBoundary).
			Set("assume_role_policy", g.accountTrust(role)).Set("tags", tags()).Import(name)
		if role == spec.Installer {
			b.Shared("Other clusters with this account prefix use these roles too.")
		}
	} else {
		b = file.Data("aws_iam_role", label).Text("name", name)
	}
	attached, stored, ownsPolicy := g.attachedPolicy(name)
	policy := tf.Optional(attached.In.Policy)
	if ownsPolicy {
		document := g.File(policiesFile).Local(label+"_policy", g.template("account_role_policies.sts_"+tf.Expr(role)+"_permission_policy"))
		policy = g.named(file.Resource("aws_iam_policy", label), tf.String(name+"-Policy")).Set("policy", document).Set("tags", tags()).
			Import(stored.ARN).Ref("arn")
	} else if g.IsNew() {
		policy = tf.String(g.managedPolicy(managedPolicies[role]))
	}
	if attached.Own {
		ready = file.Resource("aws_iam_role_policy_attachment", label).Set("role", b.Ref("name")).Set("policy_arn", policy).
			Import(name + "/" + attached.In.Policy)
	}
	return b.Ref("arn"), ready
}

func (g iam) accountTrust(role spec.AccountRole) tf.Expr {
	statement := allow().Set("Action", `["sts:AssumeRole"]`)
	if role != spec.Installer && role != spec.Support {
		return policyDocument(statement.Set("Principal", `{ Service = ["ec2.amazonaws.com"] }`))
	}
	return policyDocument(statement.Set("Principal", tf.Code("{ AWS = [%s] }", g.redHatRole(role))).
		Set("Condition", tf.If(g.externalID != "", tf.Code(`{ StringEquals = { "sts:ExternalId" = %s } }`, g.externalID))))
}

// redHatRole is the role in Red Hat's account that an account role trusts.
func (g iam) redHatRole(role spec.AccountRole) tf.Expr {
	support, account := g.template("account_role_policies.sts_support_rh_sre_role"), g.info().Ref("ocm_aws_account_id")
	arn := tf.Text(tf.String(g.iamARNPrefix()), account, `":role/RH-Managed-OpenShift-Installer"`)
	if role == spec.Support {
		// The provider returns the service's template with its placeholders unfilled.
		arn = tf.Code("replace(%s, %s, %s)", support, tf.String("%{aws_account_id}"), account)
	}
	return g.File(policiesFile).Local("red_hat_"+roleLabel(role), arn)
}
