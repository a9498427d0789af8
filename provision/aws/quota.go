package aws

import (
	"context"
	"errors"
	"slices"

	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/aws-sdk-go-v2/service/servicequotas"
	"github.com/aws/aws-sdk-go-v2/service/servicequotas/types"

	"github.com/shiftwiz/shiftwiz/provision"
)

// Quota is the account's limit in the region, or AWS's default if none was ever set.
func (c *Client) Quota(ctx context.Context, service, code string) (float64, error) {
	var quota *types.ServiceQuota
	switch out, err := c.quotas.GetServiceQuota(ctx, &servicequotas.GetServiceQuotaInput{ServiceCode: &service, QuotaCode: &code}); {
	case provision.Is(err, provision.Missing):
		standard, err := c.quotas.GetAWSDefaultServiceQuota(ctx, &servicequotas.GetAWSDefaultServiceQuotaInput{ServiceCode: &service, QuotaCode: &code})
		if err != nil {
			return 0, err
		}
		quota = standard.Quota
	case err != nil:
		return 0, err
	default:
		quota = out.Quota
	}
	if quota == nil || quota.Value == nil {
		return 0, errors.New("Service Quotas gave no value for " + code)
	}
	return *quota.Value, nil
}

// CountVPCs counts those in the region.
func (c *Client) CountVPCs(ctx context.Context) (int, error) { return count(c.vpcs(ctx, nil, nil)) }

// CountGateways counts the region's internet gateways.
func (c *Client) CountGateways(ctx context.Context) (int, error) {
	return count(c.gateways(ctx, nil, nil))
}

// CountAddresses counts the region's Elastic IP addresses. Those that AWS manages, as for a load balancer, are outside the quota.
func (c *Client) CountAddresses(ctx context.Context) (int, error) {
	all, err := c.addresses(ctx, nil, nil)
	return count(slices.DeleteFunc(all, func(a ec2types.Address) bool { return a.ServiceManaged != "" }), err)
}

func count[T any](items []T, err error) (int, error) { return len(items), err }
