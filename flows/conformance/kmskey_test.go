//go:build conformance

package conformance

import (
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/kms"
	"github.com/aws/aws-sdk-go-v2/service/kms/types"
)

const rolePrefix = "arn:aws:iam::123456789012:role/demo-"

// keyGrants has the actions that each role needs on a cluster's key, by the role's name without its prefix.
type keyGrants map[string][]string

var (
	volumeActions = []string{"kms:CreateGrant", "kms:DescribeKey", "kms:GenerateDataKeyWithoutPlaintext"}
	hcpGrants     = keyGrants{
		"HCP-ROSA-Installer-Role":             volumeActions,
		"kube-system-capa-controller-manager": volumeActions,
		"kube-system-kms-provider":            {"kms:Encrypt", "kms:Decrypt", "kms:DescribeKey"},
		"kube-system-kube-controller-manager": {"kms:DescribeKey"},
	}

	classicActions = []string{"kms:Encrypt", "kms:Decrypt", "kms:ReEncrypt*", "kms:GenerateDataKey*", "kms:DescribeKey",
		"kms:CreateGrant", "kms:ListGrants", "kms:RevokeGrant"}
	classicGrants = keyGrants{"Installer-Role": classicActions, "Support-Role": classicActions, "Worker-Role": classicActions,
		"ControlPlane-Role": classicActions, "openshift-cluster-csi-drivers-ebs-cloud-credentials": classicActions}
)

// kmsKey is a user's key, which the test creates and fixes directly with the SDK.
type kmsKey struct {
	t      *testing.T
	client *kms.Client
	arn    string
}

func newKey(t *testing.T, client *kms.Client) kmsKey {
	t.Helper()
	out, err := client.CreateKey(t.Context(), &kms.CreateKeyInput{KeySpec: types.KeySpecSymmetricDefault})
	must(t, err)
	return kmsKey{t, client, *out.KeyMetadata.Arn}
}

func (k kmsKey) tag() {
	tag := types.Tag{TagKey: new("red-hat"), TagValue: new("true")}
	_, err := k.client.TagResource(k.t.Context(), &kms.TagResourceInput{KeyId: &k.arn, Tags: []types.Tag{tag}})
	must(k.t, err)
}

// grant replaces the key's policy. The account itself may only administer the key.
func (k kmsKey) grant(grants keyGrants) {
	type statement struct {
		Effect, Resource string
		Principal        struct{ AWS string }
		Action           []string
	}
	allow := func(arn string, actions []string) statement {
		return statement{"Allow", "*", struct{ AWS string }{arn}, actions}
	}
	statements := []statement{allow("arn:aws:iam::123456789012:root", []string{"kms:Put*", "kms:Get*", "kms:List*"})}
	for role, actions := range grants {
		statements = append(statements, allow(rolePrefix+role, actions))
	}
	document := `{"Version": "2012-10-17", "Statement": ` + string(encoded(k.t, statements)) + "}"
	_, err := k.client.PutKeyPolicy(k.t.Context(), &kms.PutKeyPolicyInput{KeyId: &k.arn, PolicyName: new("default"), Policy: &document})
	must(k.t, err)
}

func (k kmsKey) policy() string {
	out, err := k.client.GetKeyPolicy(k.t.Context(), &kms.GetKeyPolicyInput{KeyId: &k.arn, PolicyName: new("default")})
	must(k.t, err)
	return *out.Policy
}
