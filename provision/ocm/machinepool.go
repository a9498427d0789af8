package ocm

import (
	"context"
	"strings"

	cmv1 "github.com/openshift-online/ocm-sdk-go/clustersmgmt/v1"

	"github.com/shiftwiz/shiftwiz/provision"
)

// MachinePool is an additional pool of a ROSA classic or OSD cluster, looked up by its id. Before is as in NodePool.
type MachinePool struct {
	*Client
	Before Workers
}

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

func (MachinePool) Name() string { return "ocm.machine-pool" }

func (MachinePool) Traits() provision.Traits { return provision.Traits{Rewrites: poolKeys} }

func (k MachinePool) pool(in MachinePoolIn) *cmv1.MachinePoolClient {
	return k.cluster(in.Cluster).MachinePools().MachinePool(in.ID)
}

// Observe cannot wait for the workers, because the service does not count them per machine pool.
func (k MachinePool) Observe(ctx context.Context, op poolOp, in MachinePoolIn) (poolSeen, error) {
	return k.observe(ctx, op, in, k.takesTags())
}

func (k MachinePool) takesTags() bool { return k.product == Classic }

func (k MachinePool) observe(ctx context.Context, op poolOp, in MachinePoolIn, tagged bool) (poolSeen, error) {
	reply, err := k.pool(in).Get().SendContext(ctx)
	if err != nil {
		return poolSeen{}, err
	}
	live := liveMachinePool(reply.Body())
	live.ID = in.ID
	return live.identify(op, live.compare(op, in.Workers, k.Before), LivePool{Workers: in.Workers, Zones: nonEmpty(in.Zone)}, tagged)
}

func (k MachinePool) Listed(ctx context.Context, _ poolOp, in MachinePoolIn) (bool, error) {
	pools, err := listPools(ctx, k.cluster(in.Cluster), Classic)
	return hasPool(pools, in.ID), err
}

// Probe sends an empty update.
func (k MachinePool) Probe(ctx context.Context, _ poolOp, in MachinePoolIn) (provision.Evidence, error) {
	return provision.Exists, write(ctx, k.pool(in).Update(), cmv1.NewMachinePool())
}

func (k MachinePool) Unmanaged(ctx context.Context, op poolOp, in MachinePoolIn) ([]provision.Unmanaged, error) {
	reply, err := k.pool(in).Get().SendContext(ctx)
	update := func(ctx context.Context, op poolOp) error { return k.Update(ctx, op, in) }
	return liveMetadata(reply.Body()).unmanaged(op, in.metadata(), update), err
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

func (k MachinePool) Update(ctx context.Context, op poolOp, in MachinePoolIn) error {
	live, err := k.pool(in).Get().SendContext(ctx)
	if err != nil {
		return err
	}
	change := in.sized()
	if metadata, differ := liveMetadata(live.Body()).merge(in.metadata(), op.Known.Claimed); differ || op.MustSend("labels", "taints") {
		change.Labels(metadata.Labels).Taints(metadata.taints()...)
	}
	return write(ctx, k.pool(in).Update(), change)
}

func (k MachinePool) Delete(ctx context.Context, _ poolOp, in MachinePoolIn) (bool, error) {
	_, err := k.pool(in).Delete().SendContext(ctx)
	return true, err
}
