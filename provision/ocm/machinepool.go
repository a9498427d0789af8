package ocm

import (
	"context"
	"strings"

	cmv1 "github.com/openshift-online/ocm-sdk-go/clustersmgmt/v1"

	"github.com/shiftwiz/shiftwiz/provision"
)

// DefaultMachinePoolID is the id that the service gives to the default machine pool.
const DefaultMachinePoolID = "worker"

// DefaultMachinePool is the pool that the service creates with a ROSA classic or OSD cluster. Before is as in DefaultPool.
type DefaultMachinePool struct {
	*Client
	Before Workers
}

// MachinePool is an additional pool of such a cluster, looked up by its id. It is changed and deleted like the default pool.
type MachinePool struct{ DefaultMachinePool }

// MachinePoolIn describes a pool's workers across all of its zones.
type MachinePoolIn struct {
	Workers
	Cluster string `json:"cluster"`
	ID      string `json:"id"`
	// Zone is set for a single-zone pool in a multi-zone cluster.
	Zone string `json:"zone,omitzero"`
}

func (in MachinePoolIn) Fixed() MachinePoolIn {
	in.Size, in.Labels, in.Taints = Size{}, nil, nil
	return in
}

func (DefaultMachinePool) Name() string { return "ocm.default-machine-pool" }

func (MachinePool) Name() string { return "ocm.machine-pool" }

func (DefaultMachinePool) Traits() provision.Traits { return provision.Traits{Rewrites: poolKeys} }

func (k DefaultMachinePool) pool(in MachinePoolIn) *cmv1.MachinePoolClient {
	return k.cluster(in.Cluster).MachinePools().MachinePool(in.ID)
}

func (k DefaultMachinePool) Observe(ctx context.Context, op poolOp, in MachinePoolIn) (poolSeen, error) {
	return k.observe(ctx, op, in, false)
}

func (k MachinePool) Observe(ctx context.Context, op poolOp, in MachinePoolIn) (poolSeen, error) {
	return k.observe(ctx, op, in, k.takesTags())
}

func (k MachinePool) takesTags() bool { return k.product == Classic }

// observe cannot wait for the workers, because the service does not count them per machine pool.
func (k DefaultMachinePool) observe(ctx context.Context, op poolOp, in MachinePoolIn, tagged bool) (poolSeen, error) {
	pool, err := get(ctx, k.pool(in).Get())
	if err != nil {
		return poolSeen{}, err
	}
	live := liveMachinePool(pool)
	live.ID = in.ID
	return live.identify(op, live.compare(op, in.Workers, k.Before), LivePool{Workers: in.Workers, Zones: nonEmpty(in.Zone)}, tagged)
}

func (k DefaultMachinePool) Listed(ctx context.Context, _ poolOp, in MachinePoolIn) (bool, error) {
	return k.hasPool(ctx, in.Cluster, in.ID)
}

// Probe sends an empty update.
func (k DefaultMachinePool) Probe(ctx context.Context, _ poolOp, in MachinePoolIn) (provision.Evidence, error) {
	return provision.Exists, write(ctx, k.pool(in).Update(), cmv1.NewMachinePool())
}

func (k DefaultMachinePool) Unmanaged(ctx context.Context, op poolOp, in MachinePoolIn) ([]provision.Unmanaged, error) {
	pool, err := get(ctx, k.pool(in).Get())
	update := func(ctx context.Context, op poolOp) error { return k.Update(ctx, op, in) }
	return liveMetadata(pool).unmanaged(op, in.metadata(), update), err
}

func (in MachinePoolIn) sized() *cmv1.MachinePoolBuilder {
	if in.autoscales() {
		return cmv1.NewMachinePool().Autoscaling(in.machineRange())
	}
	return cmv1.NewMachinePool().Replicas(in.Replicas)
}

func (s Size) machineRange() *cmv1.MachinePoolAutoscalingBuilder {
	return cmv1.NewMachinePoolAutoscaling().MinReplicas(s.MinReplicas).MaxReplicas(s.MaxReplicas)
}

func (k MachinePool) Create(ctx context.Context, op poolOp, in MachinePoolIn) (poolSeen, error) {
	pool, machines := in.sized().ID(in.ID).InstanceType(in.MachineType), cmv1.NewAWSMachinePool()
	optionalList(pool.AvailabilityZones, nonEmpty(in.Zone))
	optionalList(machines.AdditionalSecurityGroupIds, in.SecurityGroups)
	if k.takesTags() {
		machines.Tags(op.Tags())
	}
	if !machines.Empty() {
		pool.AWS(machines)
	}
	if in.DiskGiB > 0 {
		pool.RootVolume(in.rootVolume())
	}
	optionalMap(pool.Labels, in.Labels)
	optionalList(pool.Taints, in.taints())
	seen := poolSeen{Status: provision.Ready, Out: NodePoolOut{in.ID, strings.Join(claimed(poolOp{}, in.Workers, Workers{}), " ")}}
	return seen, write(ctx, k.cluster(in.Cluster).MachinePools().Add(), pool)
}

func (k DefaultMachinePool) Update(ctx context.Context, op poolOp, in MachinePoolIn) error {
	live, err := get(ctx, k.pool(in).Get())
	if err != nil {
		return err
	}
	change := in.sized()
	if metadata, differ := liveMetadata(live).merge(in.metadata(), op.Known.Claimed); differ || op.MustSend("labels", "taints") {
		change.Labels(metadata.Labels).Taints(metadata.taints()...)
	}
	return write(ctx, k.pool(in).Update(), change)
}

func (k DefaultMachinePool) Delete(ctx context.Context, _ poolOp, in MachinePoolIn) (bool, error) {
	_, err := k.pool(in).Delete().SendContext(ctx)
	return true, err
}
