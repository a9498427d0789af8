package ocm

import (
	"context"
	"math"
	"strings"

	amv1 "github.com/openshift-online/ocm-sdk-go/accountsmgmt/v1"
)

// Quota is what an organization has left of its OSD subscriptions.
type Quota struct {
	costs []*amv1.QuotaCost
	byoc  string
}

// Quota reads it, for the account that the client's product runs in.
func (c *Client) Quota(ctx context.Context, organization string) (Quota, error) {
	costs, err := listAll(ctx, c.accounts.Organizations().Organization(organization).QuotaCost().List().
		Parameter("fetchRelatedResources", true))
	if c.product == DedicatedCCS {
		return Quota{costs, "byoc"}, err
	}
	return Quota{costs, "rhinfra"}, err
}

// Clusters is how many more with such workers there is room for.
func (q Quota) Clusters(workers MachineType, multiAZ bool) int {
	return q.room("cluster", workers, multiAZ)
}

// Workers is how many more there is room for, beyond those that a cluster's own quota includes.
func (q Quota) Workers(workers MachineType, multiAZ bool) int {
	return q.room("compute.node", workers, multiAZ)
}

// room counts as OCM's web console does: every entry that matches adds what it has left, at its lowest cost.
func (q Quota) room(resource string, workers MachineType, multiAZ bool) int {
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
