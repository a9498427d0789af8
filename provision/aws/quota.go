package aws

import (
	"context"
	"errors"
	"slices"

	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/aws-sdk-go-v2/service/servicequotas"

	"github.com/shiftwiz/shiftwiz/provision"
)

// Quota returns the account's limit in the region, or the AWS default if the account has no value of its own.
func (c *Client) Quota(ctx context.Context, service, code string) (float64, error) {
	out, err := c.quotas.GetServiceQuota(ctx, &servicequotas.GetServiceQuotaInput{ServiceCode: &service, QuotaCode: &code})
	if provision.Is(err, provision.Missing) {
		standard, err := c.quotas.GetAWSDefaultServiceQuota(ctx,
			&servicequotas.GetAWSDefaultServiceQuotaInput{ServiceCode: &service, QuotaCode: &code})
		if err != nil {
			return 0, err
		}
		out = &servicequotas.GetServiceQuotaOutput{Quota: standard.Quota}
	} else if err != nil {
		return 0, err
	}
	if out.Quota == nil || out.Quota.Value == nil {
		return 0, errors.New("Service Quotas returned no value for " + code)
	}
	return *out.Quota.Value, nil
}

func (c *Client) CountVPCs(ctx context.Context) (int, error) {
	return count(c.listVPCs(ctx, nil, nil))
}

func (c *Client) CountGateways(ctx context.Context) (int, error) {
	return count(c.listGateways(ctx, nil, nil))
}

// CountAddresses counts the region's Elastic IP addresses. Addresses that AWS manages, such as a load balancer's, do not
// count against the quota.
func (c *Client) CountAddresses(ctx context.Context) (int, error) {
	all, err := c.listAddresses(ctx, nil, nil)
	return count(slices.DeleteFunc(all, func(a ec2types.Address) bool { return a.ServiceManaged != "" }), err)
}

func count[T any](items []T, err error) (int, error) { return len(items), err }
