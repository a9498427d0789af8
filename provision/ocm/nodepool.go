package ocm

import (
	"cmp"
	"context"
	"fmt"

	cmv1 "github.com/openshift-online/ocm-sdk-go/clustersmgmt/v1"

	"github.com/shiftwiz/shiftwiz/provision"
)

// DefaultPool is a node pool that the service creates with an HCP cluster, one for each private subnet.
type DefaultPool struct {
	*Client
	// Before is the pool as last applied. It is needed for journals that have no Claimed.
	Before Workers
}

// NodePool is an additional pool of an HCP cluster, looked up by its id. It is changed and deleted like a default pool.
type NodePool struct{ DefaultPool }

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
func (k DefaultPool) seen(op poolOp, pool LivePool, in Workers) poolSeen {
	seen := pool.compare(op, in, k.Before)
	if current := pool.status.CurrentReplicas(); seen.Status == provision.Ready && current < in.MinWorkers() {
		seen.Status, seen.Detail = provision.Pending, fmt.Sprintf("%d of %d workers", current, in.MinWorkers())
		if reason := pool.status.Message(); reason != "" {
			seen.Detail += " (" + k.vault.Quote(reason) + ")"
		}
	}
	return seen
}

func (DefaultPool) Name() string { return "ocm.default-pool" }

func (NodePool) Name() string { return "ocm.node-pool" }

func (DefaultPool) Traits() provision.Traits { return provision.Traits{Rewrites: poolKeys} }

// pool uses the last observed id for a default pool, whose inputs have none.
func (k DefaultPool) pool(op poolOp, in NodePoolIn) *cmv1.NodePoolClient {
	return k.cluster(in.Cluster).NodePools().NodePool(cmp.Or(in.ID, cmp.Or(op.Known, &NodePoolOut{}).ID))
}

// Observe first finds the pool by subnet, because the service does not say which numbered pool is in which zone.
func (k DefaultPool) Observe(ctx context.Context, op poolOp, in NodePoolIn) (poolSeen, error) {
	if op.Known != nil {
		return k.observe(ctx, op, in, false)
	}
	pools, err := k.listPools(ctx, in.Cluster)
	for _, pool := range pools {
		if pool.Default && pool.Subnet == in.Subnet {
			return k.identify(op, pool, in, false)
		}
	}
	return poolSeen{}, err
}

func (k NodePool) Observe(ctx context.Context, op poolOp, in NodePoolIn) (poolSeen, error) {
	return k.observe(ctx, op, in, true)
}

func (k DefaultPool) observe(ctx context.Context, op poolOp, in NodePoolIn, tagged bool) (poolSeen, error) {
	pool, err := get(ctx, k.pool(op, in).Get())
	if err != nil {
		return poolSeen{}, err
	}
	return k.identify(op, liveNodePool(pool), in, tagged)
}

func (k DefaultPool) identify(op poolOp, pool LivePool, in NodePoolIn, tagged bool) (poolSeen, error) {
	return pool.identify(op, k.seen(op, pool, in.Workers), LivePool{Workers: in.Workers, Subnet: in.Subnet}, tagged)
}

func (k DefaultPool) Listed(ctx context.Context, op poolOp, in NodePoolIn) (bool, error) {
	return k.hasPool(ctx, in.Cluster, op.Known.ID)
}

// Probe sends an empty update.
func (k DefaultPool) Probe(ctx context.Context, op poolOp, in NodePoolIn) (provision.Evidence, error) {
	return provision.Exists, write(ctx, k.pool(op, in).Update(), cmv1.NewNodePool())
}

func (k DefaultPool) Unmanaged(ctx context.Context, op poolOp, in NodePoolIn) ([]provision.Unmanaged, error) {
	pool, err := get(ctx, k.pool(op, in).Get())
	update := func(ctx context.Context, op poolOp) error { return k.Update(ctx, op, in) }
	return liveMetadata(pool).unmanaged(op, in.metadata(), update), err
}

func (in NodePoolIn) sized() *cmv1.NodePoolBuilder {
	if in.autoscales() {
		return cmv1.NewNodePool().Autoscaling(cmv1.NewNodePoolAutoscaling().MinReplica(in.MinReplicas).MaxReplica(in.MaxReplicas))
	}
	return cmv1.NewNodePool().Replicas(in.Replicas)
}

func (k NodePool) Create(ctx context.Context, op poolOp, in NodePoolIn) (poolSeen, error) {
	machines := cmv1.NewAWSNodePool().InstanceType(in.MachineType).Tags(op.Tags()).
		Ec2MetadataHttpTokens(cmv1.Ec2MetadataHttpTokens(in.MetadataTokens))
	if in.DiskGiB > 0 {
		machines.RootVolume(cmv1.NewAWSVolume().Size(in.DiskGiB))
	}
	optionalList(machines.AdditionalSecurityGroupIds, in.SecurityGroups)
	pool := in.sized().ID(in.ID).Subnet(in.Subnet).AutoRepair(true).AWSNodePool(machines)
	optionalMap(pool.Labels, in.Labels)
	optionalList(pool.Taints, in.taints())
	reply, err := send(ctx, k.cluster(in.Cluster).NodePools().Add(), pool)
	return k.seen(op, liveNodePool(reply.Body()), in.Workers), err
}

func (k DefaultPool) Update(ctx context.Context, op poolOp, in NodePoolIn) error {
	pool, change := k.pool(op, in), in.sized()
	live, err := get(ctx, pool.Get())
	if err != nil {
		return err
	}
	if metadata, differ := liveMetadata(live).merge(in.metadata(), op.Known.Claimed); differ || op.MustSend("labels", "taints") {
		change.Labels(metadata.Labels).Taints(metadata.taints()...)
	}
	return write(ctx, pool.Update(), change)
}

func (k DefaultPool) Delete(ctx context.Context, op poolOp, in NodePoolIn) (bool, error) {
	_, err := k.pool(op, in).Delete().SendContext(ctx)
	return false, err
}
