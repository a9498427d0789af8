package ocm

import (
	"context"
	"fmt"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/aws"
)

// quota is a limit that Red Hat documents a minimum for, one that the spec requires a value of,
// or one of which enough must be left for what the plan makes of a kind.
type quota struct {
	service, code, what string
	minimum, required   float64
	kind                string
	used                func(context.Context) (int, error)
}

func (f *preflight) quotas() []quota {
	vCPUs, ownGroups := 100.0, 2
	if f.spec.Offering().Hosted {
		vCPUs, ownGroups = 32, 1
	}
	quotas := []quota{
		{service: "ec2", code: "L-1216C47A", what: "on-demand vCPUs", minimum: vCPUs},
		{service: "vpc", code: "L-DF5E4CA3", what: "network interfaces", minimum: 5000},
		{service: "ebs", code: "L-D18FCD1D", what: "TiB of gp2 volumes", minimum: 50},
		{service: "ebs", code: "L-FD252861", what: "TiB of io1 volumes", minimum: 50},
		{service: "ebs", code: "L-309BACF6", what: "EBS snapshots", minimum: 300},
		{service: "ebs", code: "L-B3A130E6", what: "provisioned IOPS", minimum: 300000},
		{service: "elasticloadbalancing", code: "L-53DA6B97", what: "application load balancers", minimum: 50},
		{service: "elasticloadbalancing", code: "L-E9E9831D", what: "classic load balancers", minimum: 20},
	}
	groups := 0
	for _, pool := range f.spec.Pools {
		groups = max(groups, len(pool.SecurityGroups))
	}
	if groups > 0 {
		// A worker has the cluster's own groups too.
		quotas = append(quotas,
			quota{service: "vpc", code: "L-2AFB9258", what: "security groups per network interface", required: float64(groups + ownGroups)})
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
		var readErr error
		for i, q := range quotas {
			limit, err := limits[i]()
			used := 0
			if err == nil && usage[i] != nil {
				used, err = usage[i]()
			}
			raise := func(to float64) string {
				return "raise it with: " + f.aws.Command("service-quotas request-service-quota-increase",
					"--service-code", q.service, "--quota-code", q.code, fmt.Sprintf("--desired-value %.0f", to))
			}
			switch needed := plan.Creates(q.kind); {
			case err != nil:
				// Many accounts may not read their quotas, and that stops no cluster.
				unread, readErr = append(unread, q.what), err
			case limit < q.minimum:
				// The service does not enforce it, and a small cluster may need less.
				check.Warn(fmt.Sprintf("the quota for %s is %.0f, below the documented minimum of %.0f for %s; %s",
					q.what, limit, q.minimum, f.spec.Product.Title(), raise(q.minimum)))
			case limit < q.required:
				check.Problems.Add("", fmt.Sprintf("the quota for %s is %.0f, and this needs %.0f", q.what, limit, q.required), raise(q.required))
			case needed > 0 && float64(used+needed) > limit:
				check.Problems.Add("", fmt.Sprintf("%d of the quota of %.0f %s are in use, and this needs %d more", used, limit, q.what, needed),
					"give network.subnets of an existing VPC, or "+raise(float64(used+needed)))
			}
		}
		if readErr != nil {
			check.Warn(fmt.Sprintf("could not check %s: %v", strings.Join(unread, ", "), readErr))
		}
		return check
	}
}
