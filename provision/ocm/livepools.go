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
	// Subnet and MetadataTokens are a node pool's.
	Subnet, MetadataTokens string
}

// LivePools lists a cluster's, by id.
func (c *Client) LivePools(ctx context.Context, cluster LiveCluster) (all []LivePool, err error) {
	if cluster.In.Product == HCP {
		all, err = c.liveNodePools(ctx, cluster.Out.ID)
	} else {
		all, err = c.liveMachinePools(ctx, cluster.Out.ID)
	}
	slices.SortFunc(all, func(a, b LivePool) int { return cmp.Compare(a.ID, b.ID) })
	return all, err
}

func (c *Client) liveNodePools(ctx context.Context, cluster string) (all []LivePool, err error) {
	pools, err := c.listNodePools(ctx, cluster)
	for _, pool := range pools {
		all = append(all, liveNodePool(pool))
	}
	return all, err
}

func liveNodePool(pool *cmv1.NodePool) LivePool {
	machines := pool.AWSNodePool()
	w, _ := nodeMarks{}.with(liveMarks(pool), "")
	w.MachineType, w.DiskGiB, w.SecurityGroups = machines.InstanceType(), machines.RootVolume().Size(), machines.AdditionalSecurityGroupIds()
	w.Size = liveSize(pool.Replicas(), pool.Autoscaling().MinReplica(), pool.Autoscaling().MaxReplica())
	return LivePool{w, pool.ID(), given(pool.AvailabilityZone()), machines.Tags(), pool.Subnet(), string(machines.Ec2MetadataHttpTokens())}
}

func (c *Client) liveMachinePools(ctx context.Context, cluster string) (all []LivePool, err error) {
	pools, err := listAll(func(page, size int) (*cmv1.MachinePoolsListResponse, error) {
		return c.cluster(cluster).MachinePools().List().Page(page).Size(size).SendContext(ctx)
	})
	for _, pool := range pools {
		all = append(all, liveMachinePool(pool))
	}
	return all, err
}

func liveMachinePool(pool *cmv1.MachinePool) LivePool {
	w, _ := nodeMarks{}.with(liveMarks(pool), "")
	w.MachineType, w.DiskGiB, w.SecurityGroups = pool.InstanceType(), pool.RootVolume().AWS().Size(), pool.AWS().AdditionalSecurityGroupIds()
	w.Size = liveSize(pool.Replicas(), pool.Autoscaling().MinReplicas(), pool.Autoscaling().MaxReplicas())
	return LivePool{Workers: w, ID: pool.ID(), Zones: pool.AvailabilityZones(), Tags: pool.AWS().Tags()}
}

// UnmanagedPools lists a cluster's pools, each under the id that node gives it. The engine leaves out those of the spec.
func (c *Client) UnmanagedPools(ctx context.Context, cluster string, node func(LivePool) string) (all []provision.Unmanaged, err error) {
	pools, err := c.LivePools(ctx, LiveCluster{In: ClusterIn{Product: c.product}, Out: ClusterOut{ID: cluster}})
	for _, pool := range pools {
		count := strconv.Itoa(pool.Replicas)
		if pool.autoscales() {
			count = fmt.Sprintf("%d to %d", pool.MinReplicas, pool.MaxReplicas)
		}
		detail := fmt.Sprintf("pool %s, with %s of %s", pool.ID, count, pool.MachineType)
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
