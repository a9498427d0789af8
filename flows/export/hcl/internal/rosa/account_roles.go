package rosa

import (
	"slices"
	"sync"

	"github.com/shiftwiz/shiftwiz/flows/export"
	"github.com/shiftwiz/shiftwiz/flows/export/hcl/internal/tf"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision/aws"
)

// iam writes the roles that are made here.
type iam struct {
	*writer
	// These are the data sources of the service.
	policies, info func() *tf.Block
	// prefixTags are what rosa finds a set of roles by.
	prefixTags func() []tf.Attr
	externalID tf.Expr
	// folder is the IAM path of the roles and policies.
	folder string
}

func (w *writer) ownRoles() roleSet {
	r, file := w.spec.Roles, w.File(accountRolesFile)
	if w.anew && r.MadeHere() && r.AccountPrefix != spec.DefaultPrefix(w.spec.Name) {
		w.Note("roles.accountPrefix: the module makes the account roles of " + r.AccountPrefix + " itself. If they exist, its apply stops at their names; name them in roles.existing instead.")
	}
	g := iam{writer: w, folder: r.Path, externalID: file.Local("external_id", tf.Optional(r.ExternalID))}
	g.policies, g.prefixTags = sync.OnceValue(g.policySource), sync.OnceValue(g.setTags)
	g.info = sync.OnceValue(func() *tf.Block { return w.File(policiesFile).Data("rhcs_info", "current") })
	set := roleSet{account: map[spec.AccountRole]tf.Expr{}, externalID: g.externalID}
	var installerReady *tf.Block
	if r.Existing != nil {
		set = w.existingAccountRoles(*r.Existing)
		// The service expects the operator roles at the installer role's path.
		g.folder, _ = aws.SplitARN(r.Existing.InstallerRoleARN)
	} else {
		for _, role := range w.spec.Offering().AccountRoles {
			arn, ready := g.accountRole(role)
			if set.account[role], w.footing = arn, append(w.footing, ready); role == spec.Installer {
				installerReady = ready
			}
		}
	}
	issuer := w.oidc(set.account[spec.Installer], installerReady)
	set.oidcID, set.operatorPrefix = issuer.configID, g.operatorRoles(issuer)
	return set
}

func (g iam) classic() bool { return g.spec.Offering().CustomerPolicies }

func (g iam) policySource() *tf.Block {
	if g.classic() {
		return g.File(policiesFile).Data("rhcs_policies", "all")
	}
	return g.File(policiesFile).Data("rhcs_hcp_policies", "all")
}

func (g iam) setTags() []tf.Attr {
	minor := tf.Optional(spec.MinorVersion(g.spec.Version))
	if minor == "" {
		minor = tf.Code(`regex("^\\d+\\.\\d+", %s)`, g.version())
	}
	return []tf.Attr{redHatManaged, tf.Key("rosa_openshift_version", minor), tf.Key("rosa_role_prefix", tf.String(g.spec.Roles.PolicyPrefix()))}
}

// placed sets what every role and policy of the set shares.
func (g iam) placed(b *tf.Block, name tf.Expr) *tf.Block {
	return b.Set("name", name).Set("path", tf.If(g.folder != "/", tf.Optional(g.folder)))
}

func (g iam) managedPolicy(name string) string {
	return "arn:" + g.partition() + ":iam::aws:policy/service-role/ROSA" + name + "Policy"
}

func policyDocument(statement ...tf.Attr) tf.Expr {
	return tf.Code("jsonencode(%s)", tf.Object(tf.Key("Version", `"2012-10-17"`),
		tf.Key("Statement", tf.List(tf.Object(append([]tf.Attr{tf.Key("Effect", `"Allow"`)}, statement...)...)))))
}

// accountRole also gives the attachment after which the role can be used, if the module has one.
func (g iam) accountRole(role spec.AccountRole) (arn tf.Expr, ready *tf.Block) {
	file := g.File(accountRolesFile)
	name, _ := g.spec.Product.RoleName(role, g.spec.Roles.AccountPrefix)
	tags := func() tf.Expr {
		return g.productTags(slices.Concat(g.prefixTags(), []tf.Attr{tf.Key("rosa_role_type", tf.String(role))})...)
	}
	var b *tf.Block
	if live := export.Find(g.subject, aws.Role{}, func(in aws.RoleIn) bool { return in.Name == name }); makes(g.writer, live) {
		b = g.placed(file.Resource("aws_iam_role", word(role)), tf.String(name)).Set("permissions_boundary", tf.Optional(g.spec.Roles.PermissionsBoundary)).
			Set("assume_role_policy", g.accountTrust(role)).Set("tags", tags()).Import(live.Exists, name)
		if role == spec.Installer {
			b.Shared(live.Exists, "Any other cluster on this account prefix uses these roles too.")
		}
	} else {
		b = file.Data("aws_iam_role", word(role)).Set("name", tf.String(name))
	}

	attached := g.attachmentOf(name)
	policy := tf.Optional(attached.In.Policy)
	live := export.Find(g.subject, aws.Policy{}, func(in aws.PolicyIn) bool { return in.ARN == attached.In.Policy })
	if g.classic() && makes(g.writer, live) {
		document := g.File(policiesFile).Local(word(role)+"_policy", g.inPartition(g.policies().Ref("account_role_policies.sts_"+tf.Expr(role)+"_permission_policy")))
		policy = g.placed(file.Resource("aws_iam_policy", word(role)), tf.String(name+"-Policy")).Set("policy", document).Set("tags", tags()).
			Import(live.Exists, live.In.ARN).Ref("arn")
	} else if g.anew {
		policy = tf.String(g.managedPolicy(map[spec.AccountRole]string{spec.Installer: "Installer", spec.Support: "SRESupport", spec.Worker: "WorkerInstance"}[role]))
	}
	if makes(g.writer, attached) {
		ready = file.Resource("aws_iam_role_policy_attachment", word(role)).Set("role", b.Ref("name")).Set("policy_arn", policy).
			Import(attached.Exists, name+"/"+attached.In.Policy)
	}
	return b.Ref("arn"), ready
}

func (g iam) accountTrust(role spec.AccountRole) tf.Expr {
	action := tf.Key("Action", `["sts:AssumeRole"]`)
	if role != spec.Installer && role != spec.Support {
		return policyDocument(action, tf.Key("Principal", `{ Service = ["ec2.amazonaws.com"] }`))
	}
	return policyDocument(action, tf.Key("Principal", tf.Code("{ AWS = [%s] }", g.redHatRole(role))),
		tf.Key("Condition", tf.If(g.externalID != "", tf.Code(`{ StringEquals = { "sts:ExternalId" = %s } }`, g.externalID))))
}

// redHatRole is the role in Red Hat's account that one of ours trusts.
func (g iam) redHatRole(role spec.AccountRole) tf.Expr {
	policies, account := g.policies(), g.info().Ref("ocm_aws_account_id")
	arn := tf.Text(tf.String("arn:"+g.partition()+":iam::"), account, `":role/RH-Managed-OpenShift-Installer"`)
	if role == spec.Support {
		// The provider passes the service's template on as it is, with any blank in it.
		arn = tf.Code("replace(%s, %s, %s)", g.inPartition(policies.Ref("account_role_policies.sts_support_rh_sre_role")), tf.String("%{aws_account_id}"), account)
	}
	return g.File(policiesFile).Local("red_hat_"+word(role), arn)
}
