package ocm

import (
	"cmp"
	"context"
	"fmt"

	cmv1 "github.com/openshift-online/ocm-sdk-go/clustersmgmt/v1"

	"github.com/shiftwiz/shiftwiz/provision"
)

// NodePool is an additional pool of an HCP cluster, looked up by its id.
type NodePool struct {
	*Client
	// Before is the pool as last applied. It is needed for journals that have no Claimed.
	Before Workers
}

func (s Size) set(pool *cmv1.NodePoolBuilder) *cmv1.NodePoolBuilder {
	if s.autoscales() {
		return pool.Autoscaling(cmv1.NewNodePoolAutoscaling().MinReplica(s.MinReplicas).MaxReplica(s.MaxReplicas))
	}
	return pool.Replicas(s.Replicas)
}

// NodePoolIn describes a pool's workers in one subnet.
type NodePoolIn struct {
	Workers
	Cluster string `json:"cluster"`
	Subnet  string `json:"subnet"`
	// ID is empty for a default pool, which the service names.
	ID             string `json:"id,omitzero"`
	MetadataTokens string `json:"aws.metadataTokens"`
}

func (in NodePoolIn) Fixed() NodePoolIn {
	in.Size, in.Labels, in.Taints = Size{}, nil, nil
	return in
}

// seen reports a pool as ready only when its workers are running.
func (k NodePool) seen(op poolOp, pool *cmv1.NodePool, in Workers) poolSeen {
	seen := liveNodePool(pool).compare(op, in, k.Before)
	if current := pool.Status().CurrentReplicas(); seen.Status == provision.Ready && current < in.fewest() {
		seen.Status, seen.Detail = provision.Pending, fmt.Sprintf("%d of %d workers", current, in.fewest())
		if reason := pool.Status().Message(); reason != "" {
			seen.Detail += " (" + k.vault.Quote(reason) + ")"
		}
	}
	return seen
}

func (NodePool) Name() string { return "ocm.node-pool" }

func (NodePool) Traits() provision.Traits { return provision.Traits{Rewrites: poolKeys} }

// pool uses the last observed id for a default pool, whose inputs have none.
func (k NodePool) pool(op poolOp, in NodePoolIn) *cmv1.NodePoolClient {
	return k.cluster(in.Cluster).NodePools().NodePool(cmp.Or(in.ID, cmp.Or(op.Known, &NodePoolOut{}).ID))
}

func (k NodePool) Observe(ctx context.Context, op poolOp, in NodePoolIn) (poolSeen, error) {
	return k.observe(ctx, op, in, true)
}

func (k NodePool) observe(ctx context.Context, op poolOp, in NodePoolIn, tagged bool) (poolSeen, error) {
	reply, err := k.pool(op, in).Get().SendContext(ctx)
	if err != nil {
		return poolSeen{}, err
	}
	return k.identify(op, reply.Body(), in, tagged)
}

func (k NodePool) identify(op poolOp, pool *cmv1.NodePool, in NodePoolIn, tagged bool) (poolSeen, error) {
	return liveNodePool(pool).identify(op, k.seen(op, pool, in.Workers), LivePool{Workers: in.Workers, Subnet: in.Subnet}, tagged)
}

func (k NodePool) Listed(ctx context.Context, op poolOp, in NodePoolIn) (bool, error) {
	pools, err := listPools(ctx, k.cluster(in.Cluster), HCP)
	return hasPool(pools, op.Known.ID), err
}

// Probe sends an empty update.
func (k NodePool) Probe(ctx context.Context, op poolOp, in NodePoolIn) (provision.Evidence, error) {
	return provision.Exists, write(ctx, k.pool(op, in).Update(), cmv1.NewNodePool())
}

func (k NodePool) Unmanaged(ctx context.Context, op poolOp, in NodePoolIn) ([]provision.Unmanaged, error) {
	reply, err := k.pool(op, in).Get().SendContext(ctx)
	update := func(ctx context.Context, op poolOp) error { return k.Update(ctx, op, in) }
	return liveMetadata(reply.Body()).unmanaged(op, in.metadata(), update), err
}

func (k NodePool) Create(ctx context.Context, op poolOp, in NodePoolIn) (poolSeen, error) {
	machines := cmv1.NewAWSNodePool().InstanceType(in.MachineType).Tags(op.Tags()).
		Ec2MetadataHttpTokens(cmv1.Ec2MetadataHttpTokens(in.MetadataTokens))
	if in.DiskGiB > 0 {
		machines.RootVolume(cmv1.NewAWSVolume().Size(in.DiskGiB))
	}
	optionalList(machines.AdditionalSecurityGroupIds, in.SecurityGroups)
	pool := in.set(cmv1.NewNodePool()).ID(in.ID).Subnet(in.Subnet).AutoRepair(true).AWSNodePool(machines)
	optionalMap(pool.Labels, in.Labels)
	optionalList(pool.Taints, in.taints())
	reply, err := send(ctx, k.cluster(in.Cluster).NodePools().Add(), pool)
	return k.seen(op, reply.Body(), in.Workers), err
}

func (k NodePool) Update(ctx context.Context, op poolOp, in NodePoolIn) error {
	pool, change := k.pool(op, in), in.set(cmv1.NewNodePool())
	live, err := pool.Get().SendContext(ctx)
	if err != nil {
		return err
	}
	if metadata, differ := liveMetadata(live.Body()).merge(in.metadata(), op.Known.Claimed); differ || op.MustSend("labels", "taints") {
		change.Labels(metadata.Labels).Taints(metadata.taints()...)
	}
	return write(ctx, pool.Update(), change)
}

func (k NodePool) Delete(ctx context.Context, op poolOp, in NodePoolIn) (bool, error) {
	_, err := k.pool(op, in).Delete().SendContext(ctx)
	return false, err
}
