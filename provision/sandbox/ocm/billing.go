package ocm

import (
	"slices"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/aws"
)

func (o *Organization) billingAccounts() []string {
	return append([]string{aws.AccountID}, o.OtherBillingAccounts...)
}

func (c *call) checkBillingAccount(id string) error {
	if !slices.Contains(c.org.billingAccounts(), id) {
		return invalid("Billing account %s not linked to organization %s at the aws marketplace", id, c.org.id())
	}
	return nil
}
