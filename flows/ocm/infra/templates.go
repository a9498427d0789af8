package infra

import (
	"encoding/json"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/ocm/internal/base"
	"github.com/shiftwiz/shiftwiz/internal/slice"
	"github.com/shiftwiz/shiftwiz/provision/aws"
	"github.com/shiftwiz/shiftwiz/provision/ocm"
)

// Templates fills in the policy documents that OCM publishes.
type Templates struct {
	env      base.Env
	policies map[string]ocm.Policy
	check    *flows.Check
}

// Templates returns the policies that preflight has read. A missing policy is reported to the check.
func (r Roles) Templates(check *flows.Check) Templates { return Templates{r.env, r.policies, check} }

// require returns a policy's ARN or template, in the caller's partition.
func (t Templates) require(id, text string) string {
	if text == "" {
		t.check.Problems.Add("", "OCM does not list the policy "+id, "upgrade shiftwiz, because the policy may have been renamed")
	}
	return inPartition(t.env.Identity, text)
}

// managedPolicy returns the ARN of an AWS managed policy.
func (t Templates) managedPolicy(id string) string { return t.require(id, t.policies[id].ARN) }

// document returns a policy document, with the placeholders replaced that are the same for all roles.
func (t Templates) document(id string) string {
	return strings.NewReplacer(
		"%{partition}", t.env.Identity.Partition,
		// The trusted account is Red Hat's, not the user's.
		"%{aws_account_id}", t.env.Gateway.JumpAccount,
		"%{ocm_organization_id}", inJSON(t.env.Account.Organization),
	).Replace(t.require(id, t.policies[id].Template))
}

func (t Templates) accountTrust(id, externalID string) string {
	trust := t.document(id)
	if externalID == "" || trust == "" {
		return trust
	}
	trust, err := aws.WithExternalID(trust, externalID)
	t.check.Fail("add the external id to "+id, err)
	return trust
}

// operatorTrust is empty while the issuer is not known.
func operatorTrust(caller aws.Identity, template, issuer string, o ocm.Operator) string {
	if issuer == "" {
		return ""
	}
	subjects := slice.Map(o.ServiceAccounts, func(name string) string {
		return inJSON("system:serviceaccount:" + o.Namespace + ":" + name)
	})
	return strings.NewReplacer(
		"%{oidc_provider_arn}", inJSON(caller.ProviderARN(issuer)),
		"%{issuer_url}", inJSON(strings.TrimPrefix(issuer, "https://")),
		// The template has one pair of quotes for the whole list.
		"%{service_accounts}", strings.Join(subjects, `","`),
	).Replace(template)
}

func inPartition(caller aws.Identity, text string) string {
	return strings.ReplaceAll(text, "arn:aws:", "arn:"+caller.Partition+":")
}

// inJSON escapes text for use inside a JSON string.
func inJSON(text string) string {
	quoted, _ := json.Marshal(text)
	return string(quoted[1 : len(quoted)-1])
}
