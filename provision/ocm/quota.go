package ocm

import (
	"context"
	"math"
	"strings"

	amv1 "github.com/openshift-online/ocm-sdk-go/accountsmgmt/v1"
)

// Quota is the unused part of an organization's OSD subscriptions.
type Quota struct {
	costs []*amv1.QuotaCost
	byoc  string
}

// Quota reads the quota for the client's product, which runs in either Red Hat's account or the customer's.
func (c *Client) Quota(ctx context.Context, organization string) (Quota, error) {
	costs, err := listAll(ctx, c.accounts.Organizations().Organization(organization).QuotaCost().List().
		Parameter("fetchRelatedResources", true))
	if c.product == DedicatedCCS {
		return Quota{costs, "byoc"}, err
	}
	return Quota{costs, "rhinfra"}, err
}

// Clusters returns how many more clusters with this machine type the quota allows.
func (q Quota) Clusters(workers MachineType, multiAZ bool) int {
	return q.remaining("cluster", workers, multiAZ)
}

// Workers returns how many more workers the quota allows, in addition to those that are included with a cluster.
func (q Quota) Workers(workers MachineType, multiAZ bool) int {
	return q.remaining("compute.node", workers, multiAZ)
}

// remaining counts in the same way as the OCM console: each matching entry adds its unused quota, at its lowest cost.
func (q Quota) remaining(resource string, workers MachineType, multiAZ bool) int {
	zones := "single"
	if multiAZ {
		zones = "multi"
	}
	is := func(have, want string) bool {
		return have == "" || strings.EqualFold(have, "any") || strings.EqualFold(have, want)
	}
	total := 0
	for _, cost := range q.costs {
		most := 0
		for _, r := range cost.RelatedResources() {
			switch {
			case r.ResourceType() != resource, !is(r.Product(), "OSD"), !is(r.BillingModel(), "standard"),
				!is(r.CloudProvider(), "aws"), !is(r.BYOC(), q.byoc),
				!is(r.AvailabilityZoneType(), zones), !is(r.ResourceName(), workers.generic):
			case r.Cost() == 0:
				return math.MaxInt
			default:
				most = max(most, (cost.Allowed()-cost.Consumed())/r.Cost())
			}
		}
		total += most
	}
	return total
}
