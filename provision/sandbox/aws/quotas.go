package aws

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
)

const (
	addressQuota = "L-0263D0A3"
	vpcQuota     = "L-F678F1CE"
	gatewayQuota = "L-A4707A72"

	// ampleFactor is the ratio of each quota in a new account to the AWS default.
	ampleFactor = 10
)

// quotas contains the AWS defaults, which are also the minimums that ROSA accepts.
var quotas = map[string]struct {
	service, name string
	value         float64
}{
	addressQuota: {"ec2", "EC2-VPC Elastic IPs", 5},
	"L-1216C47A": {"ec2", "Running On-Demand Standard (A, C, D, H, I, M, R, T, Z) instances", 100},
	vpcQuota:     {"vpc", "VPCs per Region", 5},
	gatewayQuota: {"vpc", "Internet gateways per Region", 5},
	"L-DF5E4CA3": {"vpc", "Network interfaces per Region", 5000},
	"L-2AFB9258": {"vpc", "Security groups per network interface", 5},
	"L-FE5A380F": {"vpc", "NAT gateways per Availability Zone", 5},
	"L-D18FCD1D": {"ebs", "Storage for General Purpose SSD (gp2) volumes, in TiB", 50},
	"L-7A658B76": {"ebs", "Storage for General Purpose SSD (gp3) volumes, in TiB", 50},
	"L-FD252861": {"ebs", "Storage for Provisioned IOPS SSD (io1) volumes, in TiB", 50},
	"L-309BACF6": {"ebs", "Snapshots per Region", 300},
	"L-B3A130E6": {"ebs", "IOPS for Provisioned IOPS SSD (io1) volumes", 300000},
	"L-53DA6B97": {"elasticloadbalancing", "Application Load Balancers per Region", 50},
	"L-E9E9831D": {"elasticloadbalancing", "Classic Load Balancers per Region", 20},
}

var quotasProtocol = jsonProtocol{
	"GetServiceQuota": typed(func(c *call, in quotaInput) (quotaOutput, error) {
		return c.describeQuota(in, AccountID, c.account.quota(in.QuotaCode))
	}),
	"GetAWSDefaultServiceQuota": typed(func(c *call, in quotaInput) (quotaOutput, error) {
		return c.describeQuota(in, "", quotas[in.QuotaCode].value)
	}),
}

// SetQuota changes a quota in every region.
func (a *Account) SetQuota(code string, value float64) error {
	if _, ok := quotas[code]; !ok {
		return fmt.Errorf("the sandbox has no quota %q; the quota codes are %s", code, strings.Join(slices.Sorted(maps.Keys(quotas)), ", "))
	}
	if value < 0 || math.IsNaN(value) || math.IsInf(value, 0) {
		return fmt.Errorf("quota %s cannot be %v; use zero or a positive number", code, value)
	}
	a.Quotas[code] = value
	return nil
}

func (a *Account) quota(code string) float64 {
	if value, ok := a.Quotas[code]; ok {
		return value
	}
	return quotas[code].value * ampleFactor
}

func (a *Account) hasRoom(code string, used int) bool { return float64(used+1) <= a.quota(code) }

type quotaInput struct{ ServiceCode, QuotaCode string }

type serviceQuota struct {
	ServiceCode, QuotaCode, QuotaName, QuotaArn, Unit string
	Value                                             float64
	Adjustable, GlobalQuota                           bool
}

type quotaOutput struct{ Quota serviceQuota }

func (c *call) describeQuota(in quotaInput, owner string, value float64) (quotaOutput, error) {
	q, ok := quotas[in.QuotaCode]
	if !ok || q.service != in.ServiceCode {
		return quotaOutput{}, invalid("NoSuchResourceException", "The request failed because the specified quota and service do not exist.")
	}
	return quotaOutput{serviceQuota{
		ServiceCode: q.service, QuotaCode: in.QuotaCode, QuotaName: q.name, Unit: "None", Value: value, Adjustable: true,
		QuotaArn: fmt.Sprintf("arn:%s:servicequotas:%s:%s:%s/%s", partitionOf(c.account.Gov), c.region.Name, owner, q.service,
			in.QuotaCode),
	}}, nil
}
