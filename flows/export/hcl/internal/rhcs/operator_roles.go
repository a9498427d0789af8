package rhcs

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/export"
	"github.com/shiftwiz/shiftwiz/flows/export/hcl/internal/tf"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision/aws"
)

type operator struct {
	spec.Operator
	serviceAccounts []string
	// managed names the operator's AWS managed policy, and template the service's template for a customer policy.
	// The operator has no role on a product whose kind of policy it lacks.
	managed  string
	template tf.Expr
}

func (o operator) key() string { return o.Namespace + "/" + o.Name }

// knownOperators are listed here because rhcs lists operators by namespace, and so returns only one of HCP's four in kube-system.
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

// operators returns the known operators, or for a run those that the service listed when the run was applied.
func (g iam) operators() []operator {
	known := knownOperators()
	if g.IsNew() {
		return slices.DeleteFunc(known, func(o operator) bool {
			hasPolicy := g.offering.CustomerPolicies && o.template != "" || !g.offering.CustomerPolicies && o.managed != ""
			return !hasPolicy || o.Namespace == govCloudNamespace && !spec.GovCloud(g.Spec.Region)
		})
	}
	var all []operator
	for _, role := range export.All(g.Subject, aws.Role{}) {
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
	// The text is the service's template, filled in by shiftwiz, so it is valid JSON.
	_ = json.Unmarshal([]byte(trust), &document)
	for _, statement := range document.Statement {
		for _, key := range slices.Sorted(maps.Keys(statement.Condition.StringEquals)) {
			for _, subject := range statement.Condition.StringEquals[key] {
				names = append(names, subject[strings.LastIndex(subject, ":")+1:])
			}
		}
	}
	return names
}

// operatorRoles returns the roles' prefix.
func (g iam) operatorRoles(trusted issuer) tf.Expr {
	file, operators := g.File(operatorRolesFile), g.operators()
	prefix := file.Local("operator_role_prefix", tf.String(g.Spec.Roles.OperatorPrefix))
	policies := g.operatorPolicies(operators)
	entries := tf.Attrs()
	for i, o := range operators {
		entries.Set(o.key(), tf.Attrs().List("service_accounts", o.serviceAccounts).Set("policy_arn", policies[i]).Object())
	}
	table := file.Local("operators", entries.Object())

	subjects := tf.Expr(`[for account in each.value.service_accounts : "system:serviceaccount:${split("/", each.key)[0]}:${account}"]`)
	trust := allow().Set("Action", `["sts:AssumeRoleWithWebIdentity"]`).
		Set("Principal", tf.Code("{ Federated = %s }", trusted.providerARN)).
		Set("Condition", tf.Code("{\nStringEquals = {\n%s = %s\n}\n}", tf.Text(trusted.host, `":sub"`), subjects))
	roles := g.named(file.Resource("aws_iam_role", "operator").Set("for_each", table), operatorName(prefix)).
		Text("permissions_boundary", g.Spec.Roles.PermissionsBoundary).Set("assume_role_policy", policyDocument(trust)).
		Set("tags", g.productTags(operatorTags()))
	attachments := file.Resource("aws_iam_role_policy_attachment", "operator").Set("for_each", table).
		Set("role", roles.Address()+"[each.key].name").Set("policy_arn", "each.value.policy_arn")
	for _, o := range operators {
		name, _ := o.RoleName(g.Spec.Roles.OperatorPrefix)
		attached, _, _ := g.attachedPolicy(name)
		roles.ImportEach(o.key(), name)
		attachments.ImportEach(o.key(), name+"/"+attached.In.Policy)
	}
	g.prerequisites = append(g.prerequisites, attachments)
	return prefix
}

// operatorName is truncated to IAM's limit, as the service expects.
func operatorName(prefix tf.Expr) tf.Expr {
	return tf.Code("substr(%s, 0, 64)", tf.Text(prefix, `"-"`, `replace(each.key, "/", "-")`))
}

func operatorTags() *tf.Block {
	return tf.Attrs().Set("operator_name", `split("/", each.key)[1]`).Set("operator_namespace", `split("/", each.key)[0]`).
		Text(managedTag, "true")
}

// operatorPolicies returns the ARN of each operator's policy.
func (g iam) operatorPolicies(operators []operator) []tf.Expr {
	arns := make([]tf.Expr, len(operators))
	var policies *tf.Block
	documents := tf.Attrs()
	for i, o := range operators {
		role, _ := o.RoleName(g.Spec.Roles.OperatorPrefix)
		attached, stored, ownsPolicy := g.attachedPolicy(role)
		if !ownsPolicy {
			arns[i] = tf.String(cmp.Or(attached.In.Policy, g.managedPolicy(o.managed)))
			continue
		}
		if policies == nil {
			policies = g.File(operatorRolesFile).Resource("aws_iam_policy", "operator").
				Comment("These policies are named after the account prefix, so every classic cluster with that prefix uses them.")
		}
		document := tf.String(stored.Document)
		if o.template != "" {
			document = g.template("operator_role_policies.openshift_" + o.template + "_policy")
		}
		documents.Set(o.key(), document)
		arns[i] = tf.Code("%s[%s].arn", policies.ImportEach(o.key(), stored.ARN).Address(), tf.String(o.key()))
	}
	if policies != nil {
		policies.Set("for_each", g.File(policiesFile).Local("operator_policies", documents.Object()))
		g.named(policies, operatorName(tf.String(g.Spec.Roles.PolicyPrefix()))).Set("policy", "each.value").
			Set("tags", g.productTags(g.withPrefixTags(operatorTags())))
	}
	return arns
}
