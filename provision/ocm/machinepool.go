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

// Name implements provision.Kind.
func (MachinePool) Name() string { return "ocm.machine-pool" }

// Traits describes its API to the engine.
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
	seen, live := poolSeen{Status: provision.Ready, Out: NodePoolOut{ID: in.ID}}, liveMachinePool(reply.Body())
	if live.Size != in.Size {
		seen.Status, seen.Fields, seen.Detail = provision.Drifted, provision.Diff(live.Size, in.Size), "has another size"
	}
	seen = live.marks().drift(seen, in.marks(), claimed(op, in.Workers, k.Before))
	return live.identify(op, seen, LivePool{Workers: in.Workers, Zones: given(in.Zone)}, tagged)
}

// Listed implements provision.Lister.
func (k MachinePool) Listed(ctx context.Context, _ poolOp, in MachinePoolIn) (bool, error) {
	pools, err := k.liveMachinePools(ctx, in.Cluster)
	return hasPool(pools, in.ID), err
}

// Probe sends an update that has nothing in it.
func (k MachinePool) Probe(ctx context.Context, _ poolOp, in MachinePoolIn) (provision.Evidence, error) {
	nothing, err := cmv1.NewMachinePool().Build()
	if err == nil {
		_, err = k.pool(in).Update().Body(nothing).SendContext(ctx)
	}
	return provision.Exists, err
}

// Unmanaged implements provision.Container.
func (k MachinePool) Unmanaged(ctx context.Context, op poolOp, in MachinePoolIn) ([]provision.Unmanaged, error) {
	reply, err := k.pool(in).Get().SendContext(ctx)
	return liveMarks(reply.Body()).unmanaged(op, in.marks(), func(ctx context.Context, op poolOp) error { return k.Update(ctx, op, in) }), err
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

// Create implements provision.Creator.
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
	if len(in.Labels) > 0 {
		pool.Labels(in.Labels)
	}
	if len(in.Taints) > 0 {
		pool.Taints(in.taints()...)
	}
	body, err := pool.Build()
	if err == nil {
		_, err = k.cluster(in.Cluster).MachinePools().Add().Body(body).SendContext(ctx)
	}
	return poolSeen{Status: provision.Ready, Out: NodePoolOut{in.ID, strings.Join(claimed(poolOp{}, in.Workers, Workers{}), " ")}}, err
}

// Update implements provision.Updater.
func (k MachinePool) Update(ctx context.Context, op poolOp, in MachinePoolIn) error {
	live, err := k.pool(in).Get().SendContext(ctx)
	if err != nil {
		return err
	}
	change := in.sized()
	if marks, differ := liveMarks(live.Body()).with(in.marks(), op.Known.Claimed); differ || op.MustSend("labels", "taints") {
		change.Labels(marks.Labels).Taints(marks.taints()...)
	}
	body, err := change.Build()
	if err == nil {
		_, err = k.pool(in).Update().Body(body).SendContext(ctx)
	}
	return err
}

// Delete implements provision.Deleter.
func (k MachinePool) Delete(ctx context.Context, _ poolOp, in MachinePoolIn) (bool, error) {
	_, err := k.pool(in).Delete().SendContext(ctx)
	return true, err
}
