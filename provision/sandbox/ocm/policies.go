package ocm

import (
	"fmt"
	"strings"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/wire"
)

const (
	installerPrincipal = "RH-Managed-OpenShift-Installer"
	supportPrincipal   = "RH-Technical-Support-Access"

	installerPolicy = "Installer"
	supportPolicy   = "SRESupport"
	workerPolicy    = "WorkerInstance"
)

func managedPolicyARN(name string) string {
	return "arn:aws:iam::aws:policy/service-role/ROSA" + name + "Policy"
}

// operator is a component of a cluster that needs a role of its own.
type operator struct {
	key, namespace, name string
	serviceAccounts      []string
	// policy is the operator's managed policy on HCP, or empty if HCP does not have the operator.
	policy     string
	classic    bool
	minVersion string
}

var operators = []operator{
	{"ingress_operator_cloud_credentials", "openshift-ingress-operator", "cloud-credentials",
		[]string{"ingress-operator"}, "IngressOperator", true, ""},
	{"image_registry_installer_cloud_credentials", "openshift-image-registry", "installer-cloud-credentials",
		[]string{"cluster-image-registry-operator", "registry"}, "ImageRegistryOperator", true, ""},
	{"cluster_csi_drivers_ebs_cloud_credentials", "openshift-cluster-csi-drivers", "ebs-cloud-credentials",
		[]string{"aws-ebs-csi-driver-operator", "aws-ebs-csi-driver-controller-sa"}, "AmazonEBSCSIDriverOperator", true, ""},
	{"cloud_network_config_controller_cloud_credentials", "openshift-cloud-network-config-controller", "cloud-credentials",
		[]string{"cloud-network-config-controller"}, "CloudNetworkConfigOperator", true, "4.10"},
	{"kube_controller_manager_credentials", "kube-system", "kube-controller-manager",
		[]string{"kube-controller-manager"}, "KubeController", false, ""},
	{"capa_controller_manager_credentials", "kube-system", "capa-controller-manager",
		[]string{"capa-controller-manager"}, "NodePoolManagement", false, ""},
	{"control_plane_operator_credentials", "kube-system", "control-plane-operator",
		[]string{"control-plane-operator"}, "ControlPlaneOperator", false, ""},
	{"kms_provider_credentials", "kube-system", "kms-provider",
		[]string{"kms-provider"}, "KMSProvider", false, ""},
	{"machine_api_aws_cloud_credentials", "openshift-machine-api", "aws-cloud-credentials",
		[]string{"machine-api-controllers"}, "", true, ""},
	{"cloud_credential_operator_cloud_credential_operator_iam_ro_creds", "openshift-cloud-credential-operator",
		"cloud-credential-operator-iam-ro-creds",
		[]string{"cloud-credential-operator"}, "", true, ""},
}

func operatorsOf(hosted bool) []operator {
	var found []operator
	for _, o := range operators {
		if hosted && o.policy != "" || !hosted && o.classic {
			found = append(found, o)
		}
	}
	return found
}

func listCredentialRequests(c *call) (wire.Reply, error) {
	type stsOperator struct {
		Name            string   `json:"name"`
		Namespace       string   `json:"namespace"`
		ServiceAccounts []string `json:"service_accounts"`
		MinVersion      string   `json:"min_version"`
		MaxVersion      string   `json:"max_version"`
	}
	type credentialRequest struct {
		Name     string      `json:"name"`
		Operator stsOperator `json:"operator"`
	}
	var requests []credentialRequest
	for _, o := range operatorsOf(c.query.Get("is_hypershift") == "true") {
		requests = append(requests, credentialRequest{o.key, stsOperator{o.name, o.namespace, o.serviceAccounts, o.minVersion, ""}})
	}
	return list(c, requests, "")
}

type stsPolicy struct {
	ID      string `json:"id"`
	Type    string `json:"type"`
	Details string `json:"details,omitempty"`
	ARN     string `json:"arn,omitempty"`
}

func allow(members ...string) string {
	return `{"Version": "2012-10-17", "Statement": [{"Effect": "Allow", ` + strings.Join(members, ", ") + `}]}`
}

func permit(actions ...string) string {
	return allow(`"Action": ["`+strings.Join(actions, `", "`)+`"]`, `"Resource": "*"`)
}

func trustJumpRole(name string, conditions ...string) string {
	principal := `"Principal": {"AWS": ["arn:aws:iam::%{aws_account_id}:role/` + name + `"]}`
	return allow(append([]string{principal, `"Action": ["sts:AssumeRole"]`}, conditions...)...)
}

func externalIDIs(value string) string {
	return fmt.Sprintf(`"Condition": {"StringEquals": {"sts:ExternalId": %q}}`, value)
}

var (
	ocmTrustTemplate = trustJumpRole(installerPrincipal, externalIDIs("%{ocm_organization_id}"))
	ec2TrustTemplate = allow(`"Principal": {"Service": ["ec2.amazonaws.com"]}`, `"Action": ["sts:AssumeRole"]`)
	noConsolePolicy  = allow(`"Action": "iam:GetRole"`, `"Resource": "*"`,
		`"Condition": {"StringEquals": {"iam:ResourceTag/red-hat-managed": "true", "iam:ResourceTag/rosa_role_type": "OCM"}}`)
)

// supportPermissions has both forms of a partition name that a client must replace.
const supportPermissions = `{"Version": "2012-10-17", "Statement": [
	{"Effect": "Allow", "Action": ["ec2:Describe*", "iam:GetRole"], "Resource": "*"},
	{"Effect": "Allow", "Action": "s3:ListBucket", "Resource": ["arn:aws:s3:::*image-registry*", "arn:%{partition}:s3:::*backup*"]}]}`

// classicActions is keyed by an operator's namespace.
var classicActions = map[string][]string{
	"openshift-ingress-operator":                {"elasticloadbalancing:Describe*", "route53:*"},
	"openshift-image-registry":                  {"s3:*"},
	"openshift-cluster-csi-drivers":             {"ec2:*Snapshot*", "ec2:*Volume*"},
	"openshift-cloud-network-config-controller": {"ec2:*Addresses", "ec2:Describe*"},
	"openshift-machine-api":                     {"ec2:*Instances", "iam:PassRole"},
	"openshift-cloud-credential-operator":       {"iam:GetUser*", "iam:ListAccessKeys"},
}

// stsPolicies has trust policies equivalent to those of the real service. The permission policies are shortened, because the
// simulator does not evaluate them.
var stsPolicies = func() []stsPolicy {
	const account, operatorRole, ocmRole = "AccountRole", "OperatorRole", "OCMRole"
	all := []stsPolicy{
		{"sts_installer_trust_policy", account, trustJumpRole(installerPrincipal), ""},
		{"sts_support_trust_policy", account, trustJumpRole(supportPrincipal), ""},
		{"sts_instance_worker_trust_policy", account, ec2TrustTemplate, ""},
		{"sts_instance_controlplane_trust_policy", account, ec2TrustTemplate, ""},
		{"sts_installer_permission_policy", account, permit("ec2:*", "elasticloadbalancing:*", "iam:GetRole", "route53:*"), ""},
		{"sts_support_permission_policy", account, supportPermissions, ""},
		{"sts_instance_worker_permission_policy", account, permit("ec2:DescribeInstances", "ec2:DescribeRegions"), ""},
		{"sts_instance_controlplane_permission_policy", account, permit("ec2:Describe*", "elasticloadbalancing:*"), ""},
		{"sts_hcp_installer_permission_policy", account, "", managedPolicyARN(installerPolicy)},
		{"sts_hcp_support_permission_policy", account, "", managedPolicyARN(supportPolicy)},
		{"sts_hcp_instance_worker_permission_policy", account, "", managedPolicyARN(workerPolicy)},

		{"sts_ocm_trust_policy", ocmRole, ocmTrustTemplate, ""},
		{"sts_ocm_user_trust_policy", ocmRole, trustJumpRole(installerPrincipal, externalIDIs("%{ocm_account_id}")), ""},
		{"sts_ocm_permission_policy", ocmRole, permit("ec2:Describe*", "iam:GetRole", "iam:List*", "sts:AssumeRole"), ""},
		{"sts_ocm_admin_permission_policy", ocmRole, permit("iam:AttachRolePolicy", "iam:CreateRole", "iam:TagRole"), ""},
		{"sts_ocm_no_console_permission_policy", ocmRole, noConsolePolicy, ""},

		{"operator_iam_role_policy", operatorRole, allow(`"Principal": {"Federated": "%{oidc_provider_arn}"}`,
			`"Action": ["sts:AssumeRoleWithWebIdentity"]`,
			`"Condition": {"StringEquals": {"%{issuer_url}:sub": ["%{service_accounts}"]}}`), ""},
	}
	for _, o := range operatorsOf(true) {
		all = append(all, stsPolicy{"openshift_hcp_" + o.key + "_policy", operatorRole, "", managedPolicyARN(o.policy)})
	}
	for _, o := range operatorsOf(false) {
		all = append(all, stsPolicy{"openshift_" + o.key + "_policy", operatorRole, permit(classicActions[o.namespace]...), ""})
	}
	return all
}()

func listPolicies(c *call) (wire.Reply, error) { return list(c, stsPolicies, "id policy_type") }
