//go:build conformance

package conformance

import (
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/shiftwiz/shiftwiz/provision/ocm"
)

// rhcsAnswers computes the attributes that the provider's source derives from OCM's replies. Every other attribute is null.
type rhcsAnswers struct {
	t      *testing.T
	config oidcConfig
	// issuer has the documents that rhcs would generate.
	issuer bucket
}

const stubKey = "-----BEGIN RSA PRIVATE KEY-----\nAAAA\n-----END RSA PRIVATE KEY-----\n"

func newAnswers(t *testing.T, config oidcConfig) rhcsAnswers {
	return rhcsAnswers{t: t, config: config}
}

func textObject(texts map[string]string) cty.Value {
	values := hclScope{}
	for name, text := range texts {
		values[name] = cty.StringVal(text)
	}
	return cty.ObjectVal(values)
}

func (a rhcsAnswers) of(b hclBlock) cty.Value {
	switch b.Labels[0] {
	case "rhcs_info":
		// rhcs has a jump account for each of Red Hat's gateways. The runs on moto use this one.
		return textObject(map[string]string{"ocm_aws_account_id": ocm.LocalJumpAccount})
	case "rhcs_hcp_policies":
		return cty.ObjectVal(hclScope{"account_role_policies": textObject(map[string]string{"sts_support_rh_sre_role": a.supportRole()})})
	case "rhcs_policies":
		// Each attribute contains the template of the same name. Type conversion drops the templates of the other group.
		templates := realTemplates(a.t)
		templates["sts_support_rh_sre_role"] = a.supportRole()
		return cty.ObjectVal(hclScope{"account_role_policies": textObject(templates), "operator_role_policies": textObject(templates)})
	case "rhcs_rosa_oidc_config":
		return textObject(map[string]string{"id": a.config.ID, "issuer_url": a.config.Issuer,
			"oidc_endpoint_url": strings.TrimPrefix(a.config.Issuer, "https://"), "thumbprint": strings.Repeat("a", 40)})
	case "rhcs_rosa_oidc_config_input":
		return textObject(map[string]string{"bucket_name": a.issuer.Name, "issuer_url": a.config.Issuer, "private_key": stubKey,
			"private_key_secret_name": "rosa-private-key-" + a.issuer.Name,
			"discovery_doc":           string(a.issuer.Objects[discoveryObject].JSON), "jwks": string(a.issuer.Objects[keySetObject].JSON)})
	case "rhcs_cluster_rosa_hcp", "rhcs_cluster_rosa_classic", "rhcs_cluster":
		return textObject(map[string]string{"id": "refused-by-the-fake-ocm"})
	}
	a.t.Fatalf("there is no answer for %s", b.address())
	return cty.NilVal
}

// supportRole returns the only principal in the support role's trust template, with its placeholders.
func (a rhcsAnswers) supportRole() string {
	return decoded[struct {
		Statement []struct{ Principal struct{ AWS []string } }
	}](a.t, externalData(a.t, "sts-policies/sts_support_trust_policy.json")).Statement[0].Principal.AWS[0]
}
