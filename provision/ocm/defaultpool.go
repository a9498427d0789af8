package ocm

import (
	"context"
	"regexp"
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

// Observe goes by subnet at first, since the service does not say which number each zone gets.
func (k DefaultPool) Observe(ctx context.Context, op poolOp, in NodePoolIn) (poolSeen, error) {
	if op.Known != nil {
		return NodePool(k).Observe(ctx, op, in)
	}
	pools, err := k.listNodePools(ctx, in.Cluster)
	for _, pool := range pools {
		if summarize(pool).DefaultIn(in.Subnet) {
			return NodePool(k).seen(op, pool, in.Workers), nil
		}
	}
	return poolSeen{}, err
}

// Update implements provision.Updater.
func (k DefaultPool) Update(ctx context.Context, op poolOp, in NodePoolIn) error {
	return NodePool(k).Update(ctx, op, in)
}

// Delete implements provision.Deleter.
func (k DefaultPool) Delete(ctx context.Context, op poolOp, in NodePoolIn) (bool, error) {
	return NodePool(k).Delete(ctx, op, in)
}
