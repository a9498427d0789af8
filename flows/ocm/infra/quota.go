package infra

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/ocm/internal/base"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/aws"
	"github.com/shiftwiz/shiftwiz/provision/ocm"
)

// quota is an AWS service quota. It has one of three requirements: Red Hat's documented minimum, a value that the spec
// requires, or enough room for the resources of a kind that the plan creates.
type quota struct {
	service, code, what string
	minimum, required   float64
	kind                string
	used                func(context.Context) (int, error)
}

func quotasOf(client *aws.Client, s spec.Spec) []quota {
	vCPUs, clusterGroups := 100.0, 2
	if s.Offering().Hosted {
		vCPUs, clusterGroups = 32, 1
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
	for _, pool := range s.Pools {
		groups = max(groups, len(pool.SecurityGroups))
	}
	if groups > 0 {
		// A worker also has the cluster's own security groups.
		needed := float64(groups + clusterGroups)
		quotas = append(quotas, quota{service: "vpc", code: "L-2AFB9258", what: "security groups per network interface", required: needed})
	}
	if len(s.Network.Subnets) > 0 {
		return quotas
	}
	return append(quotas,
		quota{service: "vpc", code: "L-F678F1CE", what: "VPCs", kind: aws.VPC{}.Name(), used: client.CountVPCs},
		quota{service: "vpc", code: "L-A4707A72", what: "internet gateways", kind: aws.Gateway{}.Name(), used: client.CountGateways},
		quota{service: "ec2", code: "L-0263D0A3", what: "Elastic IP addresses", kind: aws.Address{}.Name(), used: client.CountAddresses})
}

// StartQuotaCheck starts to read the AWS quotas, and returns the function that compares them with a plan.
func StartQuotaCheck(ctx context.Context, client *aws.Client, s spec.Spec) func(*provision.Plan) flows.Check {
	quotas := quotasOf(client, s)
	limits, usage := make([]func() (float64, error), len(quotas)), make([]func() (int, error), len(quotas))
	for i, q := range quotas {
		limits[i] = provision.Later(ctx, func(ctx context.Context) (float64, error) { return client.Quota(ctx, q.service, q.code) })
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
				return "request an increase with: " + client.Command("service-quotas request-service-quota-increase",
					"--service-code", q.service, "--quota-code", q.code, fmt.Sprintf("--desired-value %.0f", to))
			}
			switch needed := plan.Creates(q.kind); {
			case err != nil:
				// Many users are not allowed to read quotas, and that does not prevent an install.
				unread, readErr = append(unread, q.what), err
			case limit < q.minimum:
				// The service does not enforce the minimum, and a small cluster may need less.
				check.Warn(fmt.Sprintf("the quota for %s is %.0f, below the documented minimum of %.0f for %s; %s",
					q.what, limit, q.minimum, s.Product.Title(), raise(q.minimum)))
			case limit < q.required:
				check.Problems.Add("", fmt.Sprintf("the quota for %s is %.0f, and the cluster needs %.0f", q.what, limit, q.required),
					raise(q.required))
			case needed > 0 && float64(used+needed) > limit:
				problem := fmt.Sprintf("%d of the quota of %.0f %s are in use, and the cluster needs %d more", used, limit, q.what, needed)
				check.Problems.Add("", problem, "set network.subnets to use an existing VPC, or "+raise(float64(used+needed)))
			case needed > 0:
				check.Demand(q.what+" in "+s.Region, needed, int(limit)-used)
			}
		}
		if readErr != nil {
			check.Warn(fmt.Sprintf("could not check %s: %v", strings.Join(unread, ", "), readErr))
		}
		return check
	}
}

// StartSubscriptionCheck starts to read the organization's OSD quota. It returns the function that compares the quota
// with the cluster and all its workers, which needs a spec whose zones are resolved.
func StartSubscriptionCheck(ctx context.Context, env base.Env, machines func() ([]ocm.MachineType, error)) func(spec.Spec) flows.Check {
	// A failed cluster that is being reinstalled still uses the quota that the new cluster needs.
	if !env.Typed.Offering().Subscription || env.Cluster.Node.Live() || env.Reinstalling.Live() {
		return func(spec.Spec) flows.Check { return flows.Check{} }
	}
	read := provision.LaterWith(ctx, env.OCM.Quota, env.Account.Organization)
	return func(s spec.Spec) flows.Check {
		check := flows.Check{Name: "OSD quota"}
		// checkMachines reports a listing that failed, and a type that is not listed.
		known, _ := machines()
		if quota, err := read(); !check.Fail("read the organization's quota", err) {
			checkSubscription(s.WithDefaults(), quota, known, &check)
		}
		return check
	}
}

func checkSubscription(s spec.Spec, quota ocm.Quota, known []ocm.MachineType, check *flows.Check) {
	workers := map[string]int{}
	for _, pool := range s.Pools {
		workers[pool.MachineType] += *cmp.Or(pool.MaxReplicas, pool.Replicas)
	}
	first, zones := s.Pools[0].MachineType, s.Network.ZoneCount()
	where, beyond := "your own AWS account", ""
	if !s.OwnAccount() {
		included := s.MinWorkers(zones)
		where, beyond = "Red Hat's AWS account", fmt.Sprintf(" beyond the %d that the cluster includes", included)
		workers[first] -= included
	}
	const fix = "see Subscriptions in OpenShift Cluster Manager, or ask your Red Hat account team"
	for _, id := range slices.Sorted(maps.Keys(workers)) {
		switch at := slices.IndexFunc(known, func(m ocm.MachineType) bool { return m.ID == id }); {
		case at < 0:
		case id == first && quota.Clusters(known[at], zones > 1) < 1:
			check.Problems.Add("", fmt.Sprintf("the organization has no quota left for an OSD cluster of %s in %d zone(s) of %s",
				id, max(zones, 1), where), fix)
			return
		case quota.Workers(known[at], zones > 1) < workers[id]:
			check.Problems.Add("pools", fmt.Sprintf("the organization has quota for %d workers of %s%s, and the pools can reach %d",
				quota.Workers(known[at], zones > 1), id, beyond, workers[id]), "use fewer workers, or "+fix)
		default:
			if id == first {
				check.Demand(fmt.Sprintf("OSD clusters in %d zone(s) of %s", max(zones, 1), where), 1, quota.Clusters(known[at], zones > 1))
			}
			check.Demand("OSD workers of "+id+" in "+where, workers[id], quota.Workers(known[at], zones > 1))
		}
	}
}
