package ocm

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"

	cmv1 "github.com/openshift-online/ocm-sdk-go/clustersmgmt/v1"

	"github.com/shiftwiz/shiftwiz/provision"
)

// LivePool is a node pool or a machine pool.
type LivePool struct {
	Workers
	ID    string
	Zones []string
	Tags  map[string]string
	// These fields are only set for node pools.
	Subnet, MetadataTokens string
	version                *cmv1.Version
}

// LivePools lists a cluster's pools, sorted by id.
func (c *Client) LivePools(ctx context.Context, cluster LiveCluster) ([]LivePool, error) {
	pools, err := listPools(ctx, c.cluster(cluster.Out.ID), cluster.In.Product)
	slices.SortFunc(pools, func(a, b LivePool) int { return cmp.Compare(a.ID, b.ID) })
	return pools, err
}

// listPools lists the node pools of an HCP cluster, or the machine pools of any other product.
func listPools(ctx context.Context, cluster *cmv1.ClusterClient, product Product) ([]LivePool, error) {
	if product == HCP {
		pools, err := listAll(ctx, cluster.NodePools().List())
		return mapSlice(pools, liveNodePool), err
	}
	pools, err := listAll(ctx, cluster.MachinePools().List())
	return mapSlice(pools, liveMachinePool), err
}

func liveNodePool(pool *cmv1.NodePool) LivePool {
	machines := pool.AWSNodePool()
	w, _ := nodeMetadata{}.merge(liveMetadata(pool), "")
	w.MachineType, w.DiskGiB = machines.InstanceType(), machines.RootVolume().Size()
	w.SecurityGroups = machines.AdditionalSecurityGroupIds()
	w.Size = liveSize(pool.Replicas(), pool.Autoscaling().MinReplica(), pool.Autoscaling().MaxReplica())
	return LivePool{Workers: w, ID: pool.ID(), Zones: nonEmpty(pool.AvailabilityZone()), Tags: machines.Tags(),
		Subnet: pool.Subnet(), MetadataTokens: string(machines.Ec2MetadataHttpTokens()), version: pool.Version()}
}

func liveMachinePool(pool *cmv1.MachinePool) LivePool {
	w, _ := nodeMetadata{}.merge(liveMetadata(pool), "")
	w.MachineType, w.DiskGiB = pool.InstanceType(), pool.RootVolume().AWS().Size()
	w.SecurityGroups = pool.AWS().AdditionalSecurityGroupIds()
	w.Size = liveSize(pool.Replicas(), pool.Autoscaling().MinReplicas(), pool.Autoscaling().MaxReplicas())
	return LivePool{Workers: w, ID: pool.ID(), Zones: pool.AvailabilityZones(), Tags: pool.AWS().Tags()}
}

// UnmanagedPools lists a cluster's pools, each with the resource id that node returns. The engine omits those that are in the spec.
func (c *Client) UnmanagedPools(ctx context.Context, cluster string, node func(LivePool) string) (all []provision.Unmanaged, err error) {
	pools, err := c.LivePools(ctx, LiveCluster{In: ClusterIn{Product: c.product}, Out: ClusterOut{ID: cluster}})
	for _, pool := range pools {
		count := strconv.Itoa(pool.Replicas)
		if pool.autoscales() {
			count = fmt.Sprintf("%d to %d", pool.MinReplicas, pool.MaxReplicas)
		}
		detail := fmt.Sprintf("pool %s, with %s %s workers", pool.ID, count, pool.MachineType)
		all = append(all, provision.Unmanaged{Resource: node(pool), Detail: detail, Delete: func(ctx context.Context) (err error) {
			if c.product == HCP {
				_, err = c.cluster(cluster).NodePools().NodePool(pool.ID).Delete().SendContext(ctx)
			} else {
				_, err = c.cluster(cluster).MachinePools().MachinePool(pool.ID).Delete().SendContext(ctx)
			}
			return err
		}})
	}
	return all, err
}

func liveSize(replicas, least, most int) Size {
	if most > 0 {
		return Size{MinReplicas: least, MaxReplicas: most}
	}
	return Size{Replicas: replicas}
}

// PoolSummary describes one of a cluster's node pools or machine pools, regardless of who created it.
type PoolSummary struct {
	ID string
	// Fewest is the replica count, or the autoscaling minimum.
	Fewest  int
	Tainted bool
	// Subnet and Version are only set for node pools.
	Subnet, Version string

	channel string
}

// DefaultIn reports whether the pool is in the subnet and has a name that the service gives to default node pools.
func (p PoolSummary) DefaultIn(subnet string) bool {
	return defaultPoolID.MatchString(p.ID) && p.Subnet == subnet
}

func (p LivePool) summary() PoolSummary {
	return PoolSummary{ID: p.ID, Fewest: p.fewest(), Tainted: len(p.Taints) > 0, Subnet: p.Subnet,
		Version: rawVersion(p.version), channel: channelSuffix(p.version)}
}

func (c *Client) PoolSummaries(ctx context.Context, cluster string) ([]PoolSummary, error) {
	pools, err := listPools(ctx, c.cluster(cluster), c.product)
	return mapSlice(pools, LivePool.summary), err
}
