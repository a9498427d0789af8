//go:build conformance

package conformance

import (
	"bytes"
	"strings"
	"testing"
)

func TestComparisonWithTheRosaCLIDetectsDifferences(t *testing.T) {
	const installer = "/roles/demo-HCP-ROSA-Installer-Role/"
	detectsAll(t, unmanagedResult, []brokenResult{
		{"a wrong tag", func(a *account) { a.Roles[0].Tags["rosa_role_type"] = "support" }, installer + `tags/rosa_role_type is "support"`},
		{"an extra tag", func(a *account) { a.Roles[0].Tags["team"] = "" }, installer + `tags/team is "", want none`},
		{"a missing tag", func(a *account) { delete(a.Secrets[0].Tags, "red-hat-managed") }, "tags/red-hat-managed is missing"},
		{"a wrong principal", func(a *account) { a.Roles[0].Trust = swap(a.Roles[0].Trust, "765374464689", "123456789012") },
			installer + "trust_policy/Statement/0/Principal/AWS/0"},
		{"a wrong subject", func(a *account) { a.Roles[3].Trust = swap(a.Roles[3].Trust, "kube-system:", "default:") },
			"Condition/StringEquals"},
		{"trust in another issuer", func(a *account) { a.Roles[3].Trust = swap(a.Roles[3].Trust, a.Buckets[0].Name, "demo-oidc-aaaaaaaa") },
			"Principal/Federated"},
		{"a boundary", func(a *account) { a.Roles[0].Boundary = new("arn") }, installer + "permissions_boundary"},
		{"an inline policy", func(a *account) { a.Roles[0].Inline = []string{"more"} }, installer + "inline_policies/0"},
		{"a missing role", func(a *account) { a.Roles = a.Roles[1:] }, installer + "name is missing"},
		{"public ACLs", func(a *account) { a.Buckets[0].Block["BlockPublicAcls"] = new(false) }, "BlockPublicAcls is false"},
	})
	const policy = "/customer_policies/demo-ControlPlane-Role-Policy/"
	detectsAll(t, classicResult, []brokenResult{
		{"a wrong action", func(a *account) { a.Policies[0].Document = swap(a.Policies[0].Document, `"ec2:`, `"s3:`) },
			policy + "document/Statement/0/Action/0"},
		{"an old policy", func(a *account) { a.Policies[0].Tags[versionTag] = "4.18" }, policy + "tags/" + versionTag},
		{"a policy at another path", func(a *account) { a.Policies[0].Path = "/teams/" }, policy + "path"},
		{"a missing policy", func(a *account) { a.Policies = a.Policies[1:] }, policy + "name is missing"},
		{"another role's policy", func(a *account) { a.Roles[0].Attached = a.Roles[1].Attached },
			"/roles/demo-ControlPlane-Role/attached_policies/0"},
	})
}

type brokenResult struct {
	name   string
	damage func(*account)
	want   string
}

func detectsAll(t *testing.T, result string, cases []brokenResult) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			recorded := externalData(t, result)
			broken := parseAccount(t, recorded)
			c.damage(&broken)
			found := strings.Join(differences(t, withoutRandomIDs(t, broken), withoutRandomIDs(t, parseAccount(t, recorded))), "\n")
			if !strings.Contains(found, c.want) {
				t.Errorf("found %q, want %q", found, c.want)
			}
		})
	}
}

func swap(text []byte, from, to string) []byte {
	return bytes.Replace(text, []byte(from), []byte(to), 1)
}
