package ocm

import (
	"context"
	"regexp"

	"github.com/shiftwiz/shiftwiz/provision"
)

// DefaultPool is a node pool that the service creates with the cluster, one for each private subnet. It is a NodePool without Create.
type DefaultPool struct {
	*Client
	Before Workers
}

var defaultPoolID = regexp.MustCompile(`^workers(-\d+)?$`)

func (DefaultPool) Name() string { return "ocm.default-pool" }

func (DefaultPool) Traits() provision.Traits { return provision.Traits{Rewrites: poolKeys} }

// Observe first finds the pool by subnet, because the service does not say which numbered pool is in which zone.
func (k DefaultPool) Observe(ctx context.Context, op poolOp, in NodePoolIn) (poolSeen, error) {
	if op.Known != nil {
		return NodePool(k).observe(ctx, op, in, false)
	}
	pools, err := listAll(ctx, k.cluster(in.Cluster).NodePools().List())
	for _, pool := range pools {
		if liveNodePool(pool).summary().DefaultIn(in.Subnet) {
			return NodePool(k).identify(op, pool, in, false)
		}
	}
	return poolSeen{}, err
}

func (k DefaultPool) Listed(ctx context.Context, op poolOp, in NodePoolIn) (bool, error) {
	return NodePool(k).Listed(ctx, op, in)
}

func (k DefaultPool) Probe(ctx context.Context, op poolOp, in NodePoolIn) (provision.Evidence, error) {
	return NodePool(k).Probe(ctx, op, in)
}

func (k DefaultPool) Unmanaged(ctx context.Context, op poolOp, in NodePoolIn) ([]provision.Unmanaged, error) {
	return NodePool(k).Unmanaged(ctx, op, in)
}

func (k DefaultPool) Update(ctx context.Context, op poolOp, in NodePoolIn) error {
	return NodePool(k).Update(ctx, op, in)
}

func (k DefaultPool) Delete(ctx context.Context, op poolOp, in NodePoolIn) (bool, error) {
	return NodePool(k).Delete(ctx, op, in)
}

// DefaultMachinePoolID is the id that the service gives to the default machine pool.
const DefaultMachinePoolID = "worker"

// DefaultMachinePool is the pool that the service creates with a ROSA classic or OSD cluster. It is a MachinePool without Create.
type DefaultMachinePool struct {
	*Client
	Before Workers
}

func (DefaultMachinePool) Name() string { return "ocm.default-machine-pool" }

func (DefaultMachinePool) Traits() provision.Traits { return provision.Traits{Rewrites: poolKeys} }

func (k DefaultMachinePool) Observe(ctx context.Context, op poolOp, in MachinePoolIn) (poolSeen, error) {
	return MachinePool(k).observe(ctx, op, in, false)
}

func (k DefaultMachinePool) Listed(ctx context.Context, op poolOp, in MachinePoolIn) (bool, error) {
	return MachinePool(k).Listed(ctx, op, in)
}

func (k DefaultMachinePool) Probe(ctx context.Context, op poolOp, in MachinePoolIn) (provision.Evidence, error) {
	return MachinePool(k).Probe(ctx, op, in)
}

func (k DefaultMachinePool) Unmanaged(ctx context.Context, op poolOp, in MachinePoolIn) ([]provision.Unmanaged, error) {
	return MachinePool(k).Unmanaged(ctx, op, in)
}

func (k DefaultMachinePool) Update(ctx context.Context, op poolOp, in MachinePoolIn) error {
	return MachinePool(k).Update(ctx, op, in)
}

func (k DefaultMachinePool) Delete(ctx context.Context, op poolOp, in MachinePoolIn) (bool, error) {
	return MachinePool(k).Delete(ctx, op, in)
}
