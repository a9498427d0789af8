package ocm

import (
	"context"

	"github.com/shiftwiz/shiftwiz/provision"
)

// DefaultMachinePoolID is what the service calls it.
const DefaultMachinePoolID = "worker"

// DefaultMachinePool is the pool that the service makes along with a ROSA classic or OSD cluster.
type DefaultMachinePool struct {
	*Client
	// Before is as in NodePool.
	Before Workers
}

// Name implements provision.Kind.
func (DefaultMachinePool) Name() string { return "ocm.default-machine-pool" }

// Traits describes its API to the engine.
func (DefaultMachinePool) Traits() provision.Traits { return provision.Traits{Rewrites: poolKeys} }

// Observe implements provision.Kind.
func (k DefaultMachinePool) Observe(ctx context.Context, op poolOp, in MachinePoolIn) (poolSeen, error) {
	return MachinePool(k).observe(ctx, op, in, false)
}

// Listed implements provision.Lister.
func (k DefaultMachinePool) Listed(ctx context.Context, op poolOp, in MachinePoolIn) (bool, error) {
	return MachinePool(k).Listed(ctx, op, in)
}

// Probe implements provision.Prober.
func (k DefaultMachinePool) Probe(ctx context.Context, op poolOp, in MachinePoolIn) (provision.Evidence, error) {
	return MachinePool(k).Probe(ctx, op, in)
}

// Unmanaged implements provision.Container.
func (k DefaultMachinePool) Unmanaged(ctx context.Context, op poolOp, in MachinePoolIn) ([]provision.Unmanaged, error) {
	return MachinePool(k).Unmanaged(ctx, op, in)
}

// Update implements provision.Updater.
func (k DefaultMachinePool) Update(ctx context.Context, op poolOp, in MachinePoolIn) error {
	return MachinePool(k).Update(ctx, op, in)
}

// Delete implements provision.Deleter.
func (k DefaultMachinePool) Delete(ctx context.Context, op poolOp, in MachinePoolIn) (bool, error) {
	return MachinePool(k).Delete(ctx, op, in)
}
