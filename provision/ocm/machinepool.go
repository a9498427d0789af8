package ocm

import (
	"context"
	"strings"

	cmv1 "github.com/openshift-online/ocm-sdk-go/clustersmgmt/v1"

	"github.com/shiftwiz/shiftwiz/provision"
)

// MachinePool is a further pool of ROSA classic or OSD, found again by its id.
type MachinePool struct {
	*Client
	// Before is as in NodePool.
	Before Workers
}

// MachinePoolIn is a pool's workers, over all its zones.
type MachinePoolIn struct {
	Workers
	Cluster string `json:"cluster"`
	ID      string `json:"id"`
	// Zone is set for a pool that has one of a cluster's three.
	Zone string `json:"zone,omitzero"`
}

// Fixed leaves out the size, labels and taints, which change in place.
func (in MachinePoolIn) Fixed() MachinePoolIn {
	in.Size, in.Labels, in.Taints = Size{}, nil, nil
	return in
}

func (MachinePool) Name() string { return "ocm.machine-pool" }

func (MachinePool) Traits() provision.Traits { return provision.Traits{Rewrites: poolKeys} }

func (k MachinePool) pool(in MachinePoolIn) *cmv1.MachinePoolClient {
	return k.cluster(in.Cluster).MachinePools().MachinePool(in.ID)
}

// Observe cannot wait for the workers, since the service does not count them by pool.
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
	return live.identify(op, live.compare(op, in.Workers, k.Before), LivePool{Workers: in.Workers, Zones: given(in.Zone)}, tagged)
}

func (k MachinePool) Listed(ctx context.Context, _ poolOp, in MachinePoolIn) (bool, error) {
	pools, err := listPools(ctx, k.cluster(in.Cluster), Classic)
	return hasPool(pools, in.ID), err
}

// Probe sends an update that has nothing in it.
func (k MachinePool) Probe(ctx context.Context, _ poolOp, in MachinePoolIn) (provision.Evidence, error) {
	return provision.Exists, write(ctx, k.pool(in).Update(), cmv1.NewMachinePool())
}

func (k MachinePool) Unmanaged(ctx context.Context, op poolOp, in MachinePoolIn) ([]provision.Unmanaged, error) {
	reply, err := k.pool(in).Get().SendContext(ctx)
	update := func(ctx context.Context, op poolOp) error { return k.Update(ctx, op, in) }
	return liveMarks(reply.Body()).unmanaged(op, in.marks(), update), err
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
	optionalList(pool.AvailabilityZones, given(in.Zone))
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
	if marks, differ := liveMarks(live.Body()).with(in.marks(), op.Known.Claimed); differ || op.MustSend("labels", "taints") {
		change.Labels(marks.Labels).Taints(marks.taints()...)
	}
	return write(ctx, k.pool(in).Update(), change)
}

func (k MachinePool) Delete(ctx context.Context, _ poolOp, in MachinePoolIn) (bool, error) {
	_, err := k.pool(in).Delete().SendContext(ctx)
	return true, err
}
