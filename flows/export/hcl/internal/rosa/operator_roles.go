package rosa

import (
	"cmp"
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/export"
	"github.com/shiftwiz/shiftwiz/flows/export/hcl/internal/tf"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/aws"
)

const operatorRolesFile = "aws_operator_roles.tf"

type operator struct {
	spec.Operator
	serviceAccounts []string
	// managed names AWS's policy for it on HCP, and template the service's on classic. It has no role without one.
	managed  string
	template tf.Expr
}

func (o operator) key() string { return o.Namespace + "/" + o.Name }

// knownOperators are listed here because rhcs lists them by namespace, and so gives one of HCP's four in kube-system.
func knownOperators() []operator {
	of := func(namespace, name, managed string, template tf.Expr, serviceAccounts ...string) operator {
		return operator{spec.Operator{Namespace: namespace, Name: name}, serviceAccounts, managed, template}
	}
	return []operator{
		of("kube-system", "capa-controller-manager", "NodePoolManagement", "", "capa-controller-manager"),
		of("kube-system", "control-plane-operator", "ControlPlaneOperator", "", "control-plane-operator"),
		of("kube-system", "kms-provider", "KMSProvider", "", "kms-provider"),
		of("kube-system", "kube-controller-manager", "KubeController", "", "kube-controller-manager"),
		of(govCloudNamespace, "avo-aws-creds", "", "aws_vpce_operator_avo_aws_creds", "aws-vpce-operator"),
		of("openshift-cloud-credential-operator", "cloud-credential-operator-iam-ro-creds", "",
			"cloud_credential_operator_cloud_credential_operator_iam_ro_creds", "cloud-credential-operator"),
		of("openshift-cloud-network-config-controller", "cloud-credentials", "CloudNetworkConfigOperator",
			"cloud_network_config_controller_cloud_credentials", "cloud-network-config-controller"),
		of("openshift-cluster-csi-drivers", "ebs-cloud-credentials", "AmazonEBSCSIDriverOperator",
			"cluster_csi_drivers_ebs_cloud_credentials", "aws-ebs-csi-driver-operator", "aws-ebs-csi-driver-controller-sa"),
		of("openshift-image-registry", "installer-cloud-credentials", "ImageRegistryOperator",
			"image_registry_installer_cloud_credentials", "cluster-image-registry-operator", "registry"),
		of("openshift-ingress-operator", "cloud-credentials", "IngressOperator", "ingress_operator_cloud_credentials", "ingress-operator"),
		of("openshift-machine-api", "aws-cloud-credentials", "", "machine_api_aws_cloud_credentials", "machine-api-controllers"),
	}
}

const govCloudNamespace = "openshift-aws-vpce-operator"

// operators are the known ones, or for a run those that the service listed for it.
func (g iam) operators() []operator {
	known := knownOperators()
	if g.anew {
		return slices.DeleteFunc(known, func(o operator) bool {
			return g.classic() && o.template == "" || !g.classic() && o.managed == "" || o.Namespace == govCloudNamespace && !spec.GovCloud(g.spec.Region)
		})
	}
	var all []operator
	for _, role := range export.All(g.subject, aws.Role{}) {
		namespace, name, ok := strings.Cut(role.In.Purpose, "/")
		if !ok || !role.Own {
			continue
		}
		o := operator{Operator: spec.Operator{Namespace: namespace, Name: name}, serviceAccounts: trustedAccounts(role.In.Trust)}
		if i := slices.IndexFunc(known, func(k operator) bool { return k.Operator == o.Operator }); i >= 0 {
			o.template = known[i].template
		}
		all = append(all, o)
	}
	return all
}

func trustedAccounts(trust string) (names []string) {
	var document struct {
		Statement []struct {
			Condition struct{ StringEquals map[string][]string }
		}
	}
	// It is the service's template, filled in by this program.
	_ = json.Unmarshal([]byte(trust), &document)
	for _, statement := range document.Statement {
		for _, key := range sortedKeys(statement.Condition.StringEquals) {
			for _, subject := range statement.Condition.StringEquals[key] {
				names = append(names, subject[strings.LastIndex(subject, ":")+1:])
			}
		}
	}
	return names
}

func (g iam) attachmentOf(role string) export.Resource[aws.AttachmentIn, provision.None] {
	return export.Find(g.subject, aws.Attachment{}, func(in aws.AttachmentIn) bool { return path.Base(in.Role) == role })
}

// operatorRoles gives their prefix.
func (g iam) operatorRoles(trusted issuer) tf.Expr {
	file, operators := g.File(operatorRolesFile), g.operators()
	prefix := file.Local("operator_role_prefix", tf.String(g.spec.Roles.OperatorPrefix))
	policies := g.operatorPolicies(operators)
	entries := make([]tf.Attr, len(operators))
	for i, o := range operators {
		entries[i] = tf.Key(o.key(), tf.Object(tf.Key("service_accounts", tf.Strings(o.serviceAccounts)), tf.Key("policy_arn", policies[i])))
	}
	table := file.Local("operators", tf.Object(entries...))

	subjects := tf.Expr(`[for account in each.value.service_accounts : "system:serviceaccount:${split("/", each.key)[0]}:${account}"]`)
	roles := file.Resource("aws_iam_role", "operator").Set("for_each", table)
	g.placed(roles, operatorName(prefix)).Set("permissions_boundary", tf.Optional(g.spec.Roles.PermissionsBoundary)).
		Set("assume_role_policy", policyDocument(tf.Key("Action", `["sts:AssumeRoleWithWebIdentity"]`),
			tf.Key("Principal", tf.Code("{ Federated = %s }", trusted.providerARN)),
			tf.Key("Condition", tf.Code("{\nStringEquals = {\n%s = %s\n}\n}", tf.Text(trusted.host, `":sub"`), subjects)))).
		Set("tags", g.productTags(append(operatorTags(), redHatManaged)...))
	attachments := file.Resource("aws_iam_role_policy_attachment", "operator").Set("for_each", table).
		Set("role", roles.Address()+"[each.key].name").Set("policy_arn", "each.value.policy_arn")
	for _, o := range operators {
		name, _ := o.RoleName(g.spec.Roles.OperatorPrefix)
		roles.ImportEach(!g.anew, o.key(), name)
		attachments.ImportEach(!g.anew, o.key(), name+"/"+g.attachmentOf(name).In.Policy)
	}
	g.footing = append(g.footing, attachments)
	return prefix
}

// operatorName is cut to IAM's limit, as the service expects.
func operatorName(prefix tf.Expr) tf.Expr {
	return tf.Code("substr(%s, 0, 64)", tf.Text(prefix, `"-"`, `replace(each.key, "/", "-")`))
}

func operatorTags() []tf.Attr {
	return []tf.Attr{tf.Key("operator_name", `split("/", each.key)[1]`), tf.Key("operator_namespace", `split("/", each.key)[0]`)}
}

// operatorPolicies gives the ARN of each operator's.
func (g iam) operatorPolicies(operators []operator) []tf.Expr {
	arns := make([]tf.Expr, len(operators))
	var policies *tf.Block
	var documents []tf.Attr
	for i, o := range operators {
		role, _ := o.RoleName(g.spec.Roles.OperatorPrefix)
		arn := g.attachmentOf(role).In.Policy
		live := export.Find(g.subject, aws.Policy{}, func(in aws.PolicyIn) bool { return in.ARN == arn })
		if !g.classic() || !makes(g.writer, live) {
			arns[i] = tf.String(cmp.Or(arn, g.managedPolicy(o.managed)))
			continue
		}
		if policies == nil {
			policies = g.File(operatorRolesFile).Resource("aws_iam_policy", "operator").
				Comment("These are named by the account prefix, so every classic cluster on that prefix uses them.")
		}
		document := tf.String(live.In.Document)
		if o.template != "" {
			document = g.inPartition(g.policies().Ref("operator_role_policies.openshift_" + o.template + "_policy"))
		}
		documents = append(documents, tf.Key(o.key(), document))
		arns[i] = tf.Code("%s[%s].arn", policies.ImportEach(live.Exists, o.key(), arn).Address(), tf.String(o.key()))
	}
	if policies != nil {
		policies.Set("for_each", g.File(policiesFile).Local("operator_policies", tf.Object(documents...)))
		g.placed(policies, operatorName(tf.String(g.spec.Roles.PolicyPrefix()))).Set("policy", "each.value").
			Set("tags", g.productTags(append(operatorTags(), g.prefixTags()...)...))
	}
	return arns
}
