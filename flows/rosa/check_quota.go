package rosa

import (
	"context"
	"fmt"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/aws"
)

// quota is either a limit that the service wants to be at least minimum, or one of
// which enough must be left for what the plan makes of a kind.
type quota struct {
	service, code, what string
	minimum             float64
	kind                string
	used                func(context.Context) (int, error)
}

func (f *preflight) quotas() []quota {
	quotas := []quota{
		{service: "ec2", code: "L-1216C47A", what: "on-demand vCPUs", minimum: 100},
		{service: "vpc", code: "L-DF5E4CA3", what: "network interfaces", minimum: 5000},
		{service: "ebs", code: "L-D18FCD1D", what: "TiB of gp2 volumes", minimum: 50},
		{service: "ebs", code: "L-FD252861", what: "TiB of io1 volumes", minimum: 50},
		{service: "ebs", code: "L-309BACF6", what: "EBS snapshots", minimum: 300},
		{service: "ebs", code: "L-B3A130E6", what: "provisioned IOPS", minimum: 300000},
		{service: "elasticloadbalancing", code: "L-53DA6B97", what: "application load balancers", minimum: 50},
		{service: "elasticloadbalancing", code: "L-E9E9831D", what: "classic load balancers", minimum: 20},
	}
	if len(f.spec.Network.Subnets) > 0 {
		return quotas
	}
	return append(quotas,
		quota{service: "vpc", code: "L-F678F1CE", what: "VPCs", kind: aws.VPC{}.Name(), used: f.aws.CountVPCs},
		quota{service: "vpc", code: "L-A4707A72", what: "internet gateways", kind: aws.Gateway{}.Name(), used: f.aws.CountGateways},
		quota{service: "ec2", code: "L-0263D0A3", what: "Elastic IP addresses", kind: aws.Address{}.Name(), used: f.aws.CountAddresses})
}

func (f *preflight) quotaCheck(ctx context.Context) func(*provision.Plan) flows.Check {
	quotas := f.quotas()
	limits, usage := make([]func() (float64, error), len(quotas)), make([]func() (int, error), len(quotas))
	for i, q := range quotas {
		limits[i] = provision.Later(ctx, func(ctx context.Context) (float64, error) { return f.aws.Quota(ctx, q.service, q.code) })
		if q.used != nil {
			usage[i] = provision.Later(ctx, q.used)
		}
	}
	return func(plan *provision.Plan) flows.Check {
		check := flows.Check{Name: "Quotas"}
		var unread []string
		for i, q := range quotas {
			limit, err := limits[i]()
			used := 0
			if err == nil && usage[i] != nil {
				used, err = usage[i]()
			}
			raise := fmt.Sprintf("raise %s quota %s in %s", q.service, q.code, f.spec.Region)
			switch needed := plan.Creates(q.kind); {
			case err != nil:
				// Many accounts may not read their quotas, and that stops no cluster.
				unread = append(unread, q.what)
				check.Warning = fmt.Sprintf("could not check %s: %v", strings.Join(unread, ", "), err)
			case limit < q.minimum:
				check.Problems.Add("", fmt.Sprintf("the quota for %s is %.0f, and %s needs %.0f", q.what, limit, service(f.spec), q.minimum), raise)
			case needed > 0 && float64(used+needed) > limit:
				check.Problems.Add("", fmt.Sprintf("%d of the quota of %.0f %s are in use, and this needs %d more", used, limit, q.what, needed),
					raise+", or give network.subnets of an existing VPC")
			}
		}
		return check
	}
}
