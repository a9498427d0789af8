package ocm

import (
	"context"
	"regexp"

	"github.com/shiftwiz/shiftwiz/provision"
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

// Traits describes its API to the engine.
func (DefaultPool) Traits() provision.Traits { return provision.Traits{Rewrites: poolKeys} }

// Observe goes by subnet at first, since the service does not say which number each zone gets.
func (k DefaultPool) Observe(ctx context.Context, op poolOp, in NodePoolIn) (poolSeen, error) {
	if op.Known != nil {
		return NodePool(k).observe(ctx, op, in, false)
	}
	pools, err := k.listNodePools(ctx, in.Cluster)
	for _, pool := range pools {
		if summarize(pool).DefaultIn(in.Subnet) {
			return NodePool(k).identify(op, pool, in, false)
		}
	}
	return poolSeen{}, err
}

// Listed implements provision.Lister.
func (k DefaultPool) Listed(ctx context.Context, op poolOp, in NodePoolIn) (bool, error) {
	return NodePool(k).Listed(ctx, op, in)
}

// Probe implements provision.Prober.
func (k DefaultPool) Probe(ctx context.Context, op poolOp, in NodePoolIn) (provision.Evidence, error) {
	return NodePool(k).Probe(ctx, op, in)
}

// Unmanaged implements provision.Container.
func (k DefaultPool) Unmanaged(ctx context.Context, op poolOp, in NodePoolIn) ([]provision.Unmanaged, error) {
	return NodePool(k).Unmanaged(ctx, op, in)
}

// Update implements provision.Updater.
func (k DefaultPool) Update(ctx context.Context, op poolOp, in NodePoolIn) error {
	return NodePool(k).Update(ctx, op, in)
}

// Delete implements provision.Deleter.
func (k DefaultPool) Delete(ctx context.Context, op poolOp, in NodePoolIn) (bool, error) {
	return NodePool(k).Delete(ctx, op, in)
}
