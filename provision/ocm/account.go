package ocm

import (
	"context"
)

// Account is the signed-in user and their organization.
type Account struct {
	User         string
	Organization string
	// ExternalID is the organization's customer number, which is the suffix of the OCM role's name.
	ExternalID string
}

// Account returns the caller's account.
func (c *Client) Account(ctx context.Context) (Account, error) {
	account, err := get(ctx, c.accounts.CurrentAccount().Get())
	organization := account.Organization()
	return Account{User: account.Username(), Organization: organization.ID(), ExternalID: organization.ExternalID()}, err
}

// BillingAccounts lists the AWS accounts that the organization can bill ROSA to.
func (c *Client) BillingAccounts(ctx context.Context, organization string) ([]string, error) {
	costs, err := listAll(ctx, c.accounts.Organizations().Organization(organization).QuotaCost().List().
		Parameter("fetchCloudAccounts", true).Search("quota_id='cluster|byoc|moa|marketplace'"))
	var accounts []string
	for _, cost := range costs {
		for _, account := range cost.CloudAccounts() {
			if provider := account.CloudProviderID(); provider == "aws" || provider == "" {
				accounts = append(accounts, account.CloudAccountID())
			}
		}
	}
	return sortedSet(accounts), err
}
