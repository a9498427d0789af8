package ocm

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/shiftwiz/shiftwiz/provision/aws"
	"github.com/shiftwiz/shiftwiz/provision/ocm"
)

func (b builder) missingPolicy(id string) {
	b.check.Problems.Add("", "OCM does not list the policy "+id, "a newer shiftwiz may know its new name")
}

// managedPolicy is the ARN of one of AWS's own policies, in the caller's partition.
func (b builder) managedPolicy(id string) string {
	if b.policies[id].ARN == "" {
		b.missingPolicy(id)
	}
	return b.inPartition(b.policies[id].ARN)
}

// template is one of the service's policies, with the blanks filled that are the same for all.
func (b builder) template(id string) string {
	if b.policies[id].Template == "" {
		b.missingPolicy(id)
	}
	return strings.NewReplacer(
		"%{partition}", b.identity.Partition,
		// The account that is trusted is Red Hat's, not the user's.
		"%{aws_account_id}", b.gateway.JumpAccount,
		"%{ocm_organization_id}", inJSON(b.account.Organization),
	).Replace(b.inPartition(b.policies[id].Template))
}

func (b builder) inPartition(text string) string {
	return strings.ReplaceAll(text, "arn:aws:", "arn:"+b.identity.Partition+":")
}

func (b builder) accountTrust(id, externalID string) string {
	trust := b.template(id)
	if externalID == "" || trust == "" {
		return trust
	}
	trust, err := aws.WithExternalID(trust, externalID)
	b.check.Fail("add the external id to "+id, err)
	return trust
}

// operatorTrust is empty while the issuer is not known.
func (b builder) operatorTrust(template, issuer string, o ocm.Operator) string {
	if issuer == "" {
		return ""
	}
	subjects := make([]string, len(o.ServiceAccounts))
	for i, account := range o.ServiceAccounts {
		subjects[i] = inJSON(fmt.Sprintf("system:serviceaccount:%s:%s", o.Namespace, account))
	}
	return strings.NewReplacer(
		"%{oidc_provider_arn}", inJSON(b.identity.ProviderARN(issuer)),
		"%{issuer_url}", inJSON(strings.TrimPrefix(issuer, "https://")),
		// The template has one pair of quotes for the whole list.
		"%{service_accounts}", strings.Join(subjects, `","`),
	).Replace(template)
}

// inJSON escapes text for a place between quotes.
func inJSON(text string) string {
	quoted, _ := json.Marshal(text)
	return string(quoted[1 : len(quoted)-1])
}
