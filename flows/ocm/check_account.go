package ocm

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/aws"
)

// billingCheck, like the other checks of its shape, starts its reads and returns the part that judges them.
func (f *preflight) billingCheck(ctx context.Context) func() flows.Check {
	if !f.spec.Offering().BillingAccount || spec.GovCloud(f.spec.Region) {
		return func() flows.Check { return flows.Check{} }
	}
	check := flows.Check{Name: "Billing account"}
	if f.established && f.spec.AWS.BillingAccount == f.Before.Resolved.AWS.BillingAccount {
		return func() flows.Check { return check }
	}
	read := provision.Later(ctx, func(ctx context.Context) ([]string, error) { return f.ocm.BillingAccounts(ctx, f.account.Organization) })
	return func() flows.Check {
		const key = "aws.billingAccount"
		accounts, err := read()
		chosen := &f.spec.AWS.BillingAccount
		switch choices := "use one of " + strings.Join(accounts, ", "); {
		case check.Fail("list the billing accounts", err), slices.Contains(accounts, *chosen):
		case len(accounts) == 0:
			check.Problems.Add(key, "no AWS account is linked for billing", "enable ROSA in the AWS console, and link it to your Red Hat account")
		case *chosen != "":
			check.Problems.Add(key, *chosen+" is not linked for billing", choices)
		case slices.Contains(accounts, f.identity.Account):
			*chosen = f.identity.Account
		case len(accounts) == 1:
			*chosen = accounts[0]
		default:
			check.Problems.Add(key, "several accounts could be billed", choices)
		}
		return check
	}
}

// accountCheck finds out whether the account lacks its OCM role, and that the domain prefix is free.
func (f *preflight) accountCheck(ctx context.Context) func() flows.Check {
	role := provision.Later(ctx, f.missingOCMRole)
	name, domain := f.spec.Name, f.spec.Domain
	holder := provision.Later(ctx, func(ctx context.Context) (string, error) {
		if domain == "" || f.established {
			return "", nil
		}
		return f.ocm.DomainHolder(ctx, domain, name)
	})
	return func() flows.Check {
		check := flows.Check{Name: "Organization"}
		var err error
		f.ocmRole, err = role()
		check.Fail("look for the OCM role", err)
		if _, name := aws.SplitARN(f.ocmRole); f.ocmRole != "" && !f.Imported() && !f.Run.Nodes[roleNode(name)].Live() {
			check.Warn("account " + f.identity.Account + " has no OCM role, so shiftwiz creates and links a no-console role, which a destroy keeps. " +
				"With it, the web console cannot create clusters in this account. To allow that, run `rosa create ocm-role` first, or later run " +
				"`rosa delete ocm-role --role-arn " + f.ocmRole + "` and then `rosa create ocm-role`")
		}
		if other, err := holder(); !check.Fail("look for the domain prefix", err) && other != "" {
			check.Problems.Add("domain", fmt.Sprintf("cluster %q has the prefix %s", other, domain), "choose another")
		}
		return check
	}
}

// missingOCMRole gives the ARN of the OCM role to make, or to finish making, or is empty.
func (f *preflight) missingOCMRole(ctx context.Context) (string, error) {
	if !f.Typed.Offering().STS {
		return "", nil
	}
	linked, err := f.ocm.LinkedRoles(ctx, f.account.Organization)
	if err != nil {
		return "", err
	}
	ours := f.identity.ARN("role/")
	i := slices.IndexFunc(linked, func(arn string) bool { return strings.HasPrefix(arn, ours) })
	if i < 0 {
		return ours + ocmRolePrefix + "-OCM-Role-" + f.account.ExternalID, nil
	}
	_, name := aws.SplitARN(linked[i])
	if f.Run.Nodes[roleNode(name)].Live() {
		return linked[i], nil
	}
	// An account has one link, so a linked role that was deleted is made again under its name.
	if exists, err := f.aws.HasRole(ctx, name); exists || err != nil {
		return "", err
	}
	return linked[i], nil
}
