package ocm

import (
	"cmp"
	"context"
	"fmt"

	cmv1 "github.com/openshift-online/ocm-sdk-go/clustersmgmt/v1"

	"github.com/shiftwiz/shiftwiz/provision"
)

// Workers is the shape and size of a pool.
type Workers struct {
	Size
	MachineType    string            `json:"machineType"`
	DiskGiB        int               `json:"diskGiB,omitzero"`
	Labels         map[string]string `json:"labels,omitempty"`
	Taints         []Taint           `json:"taints,omitempty"`
	SecurityGroups []string          `json:"securityGroups,omitempty"`
}

// poolKeys are the keys of the Workers that change in place.
var poolKeys = []string{"replicas", "minReplicas", "maxReplicas", "labels", "taints"}

// Size is a count, or a range if MaxReplicas is above 0.
type Size struct {
	Replicas    int `json:"replicas,omitzero"`
	MinReplicas int `json:"minReplicas,omitzero"`
	MaxReplicas int `json:"maxReplicas,omitzero"`
}

func (s Size) autoscales() bool { return s.MaxReplicas > 0 }

func (s Size) set(pool *cmv1.NodePoolBuilder) *cmv1.NodePoolBuilder {
	if s.autoscales() {
		return pool.Autoscaling(cmv1.NewNodePoolAutoscaling().MinReplica(s.MinReplicas).MaxReplica(s.MaxReplicas))
	}
	return pool.Replicas(s.Replicas)
}

// Taint is a Kubernetes taint.
type Taint struct {
	Key    string `json:"key"`
	Value  string `json:"value,omitzero"`
	Effect string `json:"effect"`
}

func (w Workers) taints() []*cmv1.TaintBuilder {
	taints := make([]*cmv1.TaintBuilder, len(w.Taints))
	for i, taint := range w.Taints {
		taints[i] = cmv1.NewTaint().Key(taint.Key).Value(taint.Value).Effect(taint.Effect)
	}
	return taints
}

func (w Workers) rootVolume() *cmv1.RootVolumeBuilder {
	return cmv1.NewRootVolume().AWS(cmv1.NewAWSVolume().Size(w.DiskGiB))
}

// NodePoolIn is a pool's workers in one subnet.
type NodePoolIn struct {
	Workers
	Cluster string `json:"cluster"`
	Subnet  string `json:"subnet"`
	// ID is empty for a default pool, which the service names.
	ID             string `json:"id,omitzero"`
	MetadataTokens string `json:"aws.metadataTokens"`
}

// Fixed leaves out the size, labels and taints, which change in place.
func (in NodePoolIn) Fixed() NodePoolIn {
	in.Size, in.Labels, in.Taints = Size{}, nil, nil
	return in
}

// NodePoolOut is the name that it has in the service.
type NodePoolOut struct {
	ID string `json:"id"`
	// Claimed names the labels and taints that the spec has set, with spaces between. One that leaves
	// the spec is cleared, and others' are left alone.
	Claimed string `json:"claimed,omitzero"`
}

type (
	poolOp   = provision.Op[NodePoolOut]
	poolSeen = provision.Observation[NodePoolOut]
)

// seen counts a pool as ready only once its workers are there.
func (k NodePool) seen(op poolOp, pool *cmv1.NodePool, in Workers) poolSeen {
	seen, want := poolSeen{Status: provision.Ready, Out: NodePoolOut{ID: pool.ID()}}, in.Size
	live := Size{Replicas: pool.Replicas()}
	if scaling := pool.Autoscaling(); scaling.MaxReplica() > 0 {
		live = Size{MinReplicas: scaling.MinReplica(), MaxReplicas: scaling.MaxReplica()}
	}
	switch current, least := pool.Status().CurrentReplicas(), max(want.Replicas, want.MinReplicas); {
	case live != want:
		seen.Status, seen.Fields, seen.Detail = provision.Drifted, provision.Diff(live, want), "has another size"
	case current < least:
		seen.Status, seen.Detail = provision.Pending, fmt.Sprintf("%d of %d workers", current, least)
		if why := pool.Status().Message(); why != "" {
			seen.Detail += " (" + k.vault.Quote(why) + ")"
		}
	}
	return liveMarks(pool).drift(seen, in.marks(), claimed(op, in, k.Before))
}

// NodePool is a further node pool, found again by its id.
type NodePool struct {
	*Client
	// Before is the pool as it was last applied, for a journal that has no Claimed.
	Before Workers
}

// Name implements provision.Kind.
func (NodePool) Name() string { return "ocm.node-pool" }

// Traits describes its API to the engine.
func (NodePool) Traits() provision.Traits { return provision.Traits{Rewrites: poolKeys} }

// pool takes the id of a default pool from where it was last seen.
func (k NodePool) pool(op poolOp, in NodePoolIn) *cmv1.NodePoolClient {
	return k.cluster(in.Cluster).NodePools().NodePool(cmp.Or(in.ID, cmp.Or(op.Known, &NodePoolOut{}).ID))
}

// Observe implements provision.Kind.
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

// Listed implements provision.Lister.
func (k NodePool) Listed(ctx context.Context, op poolOp, in NodePoolIn) (bool, error) {
	pools, err := k.liveNodePools(ctx, in.Cluster)
	return hasPool(pools, op.Known.ID), err
}

// Probe sends an update that has nothing in it.
func (k NodePool) Probe(ctx context.Context, op poolOp, in NodePoolIn) (provision.Evidence, error) {
	nothing, err := cmv1.NewNodePool().Build()
	if err == nil {
		_, err = k.pool(op, in).Update().Body(nothing).SendContext(ctx)
	}
	return provision.Exists, err
}

// Unmanaged implements provision.Container.
func (k NodePool) Unmanaged(ctx context.Context, op poolOp, in NodePoolIn) ([]provision.Unmanaged, error) {
	reply, err := k.pool(op, in).Get().SendContext(ctx)
	return liveMarks(reply.Body()).unmanaged(op, in.marks(), func(ctx context.Context, op poolOp) error { return k.Update(ctx, op, in) }), err
}

// Create implements provision.Creator.
func (k NodePool) Create(ctx context.Context, op poolOp, in NodePoolIn) (poolSeen, error) {
	machines := cmv1.NewAWSNodePool().InstanceType(in.MachineType).Tags(op.Tags()).
		Ec2MetadataHttpTokens(cmv1.Ec2MetadataHttpTokens(in.MetadataTokens))
	if in.DiskGiB > 0 {
		machines.RootVolume(cmv1.NewAWSVolume().Size(in.DiskGiB))
	}
	optionalList(machines.AdditionalSecurityGroupIds, in.SecurityGroups)
	pool := in.set(cmv1.NewNodePool()).ID(in.ID).Subnet(in.Subnet).AutoRepair(true).AWSNodePool(machines)
	if len(in.Labels) > 0 {
		pool.Labels(in.Labels)
	}
	if len(in.Taints) > 0 {
		pool.Taints(in.taints()...)
	}
	body, err := pool.Build()
	if err != nil {
		return poolSeen{}, err
	}
	reply, err := k.cluster(in.Cluster).NodePools().Add().Body(body).SendContext(ctx)
	return k.seen(op, reply.Body(), in.Workers), err
}

// Update implements provision.Updater.
func (k NodePool) Update(ctx context.Context, op poolOp, in NodePoolIn) error {
	pool, change := k.pool(op, in), in.set(cmv1.NewNodePool())
	live, err := pool.Get().SendContext(ctx)
	if err != nil {
		return err
	}
	if marks, differ := liveMarks(live.Body()).with(in.marks(), op.Known.Claimed); differ || op.MustSend("labels", "taints") {
		change.Labels(marks.Labels).Taints(marks.taints()...)
	}
	body, err := change.Build()
	if err == nil {
		_, err = pool.Update().Body(body).SendContext(ctx)
	}
	return err
}

// Delete implements provision.Deleter.
func (k NodePool) Delete(ctx context.Context, op poolOp, in NodePoolIn) (bool, error) {
	_, err := k.pool(op, in).Delete().SendContext(ctx)
	return false, err
}
