package ocm

import (
	"context"

	cmv1 "github.com/openshift-online/ocm-sdk-go/clustersmgmt/v1"
)

// PoolSummary is a node pool or machine pool that a cluster has, whoever made it.
type PoolSummary struct {
	ID string
	// Fewest is its count, or the low end of its range.
	Fewest  int
	Tainted bool
	// Subnet and Version are a node pool's.
	Subnet, Version string

	channel string
}

// DefaultIn reports whether it has a name that the service gives to the default node pool, and lies in the subnet.
func (p PoolSummary) DefaultIn(subnet string) bool {
	return defaultPoolID.MatchString(p.ID) && p.Subnet == subnet
}

func (c *Client) listNodePools(ctx context.Context, cluster string) ([]*cmv1.NodePool, error) {
	return listAll(func(page, size int) (*cmv1.NodePoolsListResponse, error) {
		return c.cluster(cluster).NodePools().List().Page(page).Size(size).SendContext(ctx)
	})
}

func summarize(pool *cmv1.NodePool) PoolSummary {
	fewest := pool.Replicas()
	if scaling := pool.Autoscaling(); scaling.MaxReplica() > 0 {
		fewest = scaling.MinReplica()
	}
	return PoolSummary{ID: pool.ID(), Fewest: fewest, Tainted: len(pool.Taints()) > 0, Subnet: pool.Subnet(),
		Version: rawVersion(pool.Version()), channel: channelSuffix(pool.Version())}
}

// PoolSummaries lists a cluster's pools.
func (c *Client) PoolSummaries(ctx context.Context, cluster string) ([]PoolSummary, error) {
	var all []PoolSummary
	if c.product == HCP {
		pools, err := c.listNodePools(ctx, cluster)
		for _, pool := range pools {
			all = append(all, summarize(pool))
		}
		return all, err
	}
	pools, err := listAll(func(page, size int) (*cmv1.MachinePoolsListResponse, error) {
		return c.cluster(cluster).MachinePools().List().Page(page).Size(size).SendContext(ctx)
	})
	for _, pool := range pools {
		fewest := pool.Replicas()
		if scaling := pool.Autoscaling(); scaling.MaxReplicas() > 0 {
			fewest = scaling.MinReplicas()
		}
		all = append(all, PoolSummary{ID: pool.ID(), Fewest: fewest, Tainted: len(pool.Taints()) > 0})
	}
	return all, err
}
