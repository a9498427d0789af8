package ocm

import (
	"context"
	"regexp"

	cmv1 "github.com/openshift-online/ocm-sdk-go/clustersmgmt/v1"
)

// DefaultPool is a node pool that the service makes along with the cluster, one to a private subnet.
type DefaultPool struct {
	*Client
	// Before is as in NodePool.
	Before Workers
}

var defaultPoolID = regexp.MustCompile(`^workers(-\d+)?$`)

// Name implements provision.Kind.
func (DefaultPool) Name() string { return "ocm.default-pool" }

// Observe goes by subnet, since the service does not say which number each zone gets.
func (k DefaultPool) Observe(ctx context.Context, op poolOp, in NodePoolIn) (poolSeen, error) {
	pools, err := listAll(func(page, size int) (*cmv1.NodePoolsListResponse, error) {
		return k.cluster(in.Cluster).NodePools().List().Page(page).Size(size).SendContext(ctx)
	})
	for _, pool := range pools {
		if defaultPoolID.MatchString(pool.ID()) && pool.Subnet() == in.Subnet {
			return NodePool(k).seen(op, pool, in.Workers), nil
		}
	}
	return poolSeen{}, err
}

// Update implements provision.Updater.
func (k DefaultPool) Update(ctx context.Context, op poolOp, in NodePoolIn) error {
	return NodePool(k).Update(ctx, op, in)
}
