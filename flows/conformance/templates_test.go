//go:build conformance

package conformance

import (
	"encoding/json"
	"log/slog"
	"slices"
	"strings"
	"testing"
)

// exactTemplates are those that the sandbox does not abridge: every trust policy, and
// the permission policy of the OCM role.
var exactTemplates = []string{
	"sts_installer_trust_policy", "sts_support_trust_policy", "sts_instance_worker_trust_policy",
	"sts_instance_controlplane_trust_policy", "sts_ocm_trust_policy", "sts_ocm_user_trust_policy",
	"operator_iam_role_policy", "sts_ocm_no_console_permission_policy",
}

// classicTemplates are the documents of ROSA classic's customer policies.
var classicTemplates = []string{
	"sts_installer_permission_policy", "sts_support_permission_policy",
	"sts_instance_worker_permission_policy", "sts_instance_controlplane_permission_policy",
	"openshift_cloud_credential_operator_cloud_credential_operator_iam_ro_creds_policy",
	"openshift_cloud_network_config_controller_cloud_credentials_policy", "openshift_cluster_csi_drivers_ebs_cloud_credentials_policy",
	"openshift_image_registry_installer_cloud_credentials_policy", "openshift_ingress_operator_cloud_credentials_policy",
	"openshift_machine_api_aws_cloud_credentials_policy",
}

func realTemplates(t *testing.T) map[string]string {
	t.Helper()
	templates := map[string]string{}
	for _, id := range slices.Concat(exactTemplates, classicTemplates) {
		templates[id] = string(externalData(t, "sts-policies/"+id+".json"))
	}
	return templates
}

func TestSandboxTemplatesEqualTheRealOnes(t *testing.T) {
	want := realTemplates(t)
	served, err := ocmAccess(t, serve(t, instantSandbox(t))).Connect(slog.New(slog.DiscardHandler)).Policies(t.Context())
	must(t, err)
	for _, id := range exactTemplates {
		if served[id].Template == "" {
			t.Errorf("the sandbox lacks %s", id)
			continue
		}
		same(t, id, json.RawMessage(served[id].Template), json.RawMessage(want[id]))
	}
	for id, policy := range served {
		if strings.Contains(policy.Template, `"Principal"`) && !slices.Contains(exactTemplates, id) {
			t.Errorf("the sandbox serves the trust policy %s, which is compared with nothing", id)
		}
	}
}
