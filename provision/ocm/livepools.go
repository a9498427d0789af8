package ocm

import (
	"cmp"
	"context"
	"slices"

	cmv1 "github.com/openshift-online/ocm-sdk-go/clustersmgmt/v1"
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
	pools, err := listAll(func(page, size int) (*cmv1.NodePoolsListResponse, error) {
		return c.cluster(cluster).NodePools().List().Page(page).Size(size).SendContext(ctx)
	})
	for _, pool := range pools {
		machines := pool.AWSNodePool()
		w, _ := nodeMarks{}.with(liveMarks(pool), "")
		w.MachineType, w.DiskGiB, w.SecurityGroups = machines.InstanceType(), machines.RootVolume().Size(), machines.AdditionalSecurityGroupIds()
		w.Size = liveSize(pool.Replicas(), pool.Autoscaling().MinReplica(), pool.Autoscaling().MaxReplica())
		all = append(all, LivePool{w, pool.ID(), given(pool.AvailabilityZone()), machines.Tags(), pool.Subnet(), string(machines.Ec2MetadataHttpTokens())})
	}
	return all, err
}

func (c *Client) liveMachinePools(ctx context.Context, cluster string) (all []LivePool, err error) {
	pools, err := listAll(func(page, size int) (*cmv1.MachinePoolsListResponse, error) {
		return c.cluster(cluster).MachinePools().List().Page(page).Size(size).SendContext(ctx)
	})
	for _, pool := range pools {
		w, _ := nodeMarks{}.with(liveMarks(pool), "")
		w.MachineType, w.DiskGiB, w.SecurityGroups = pool.InstanceType(), pool.RootVolume().AWS().Size(), pool.AWS().AdditionalSecurityGroupIds()
		w.Size = liveSize(pool.Replicas(), pool.Autoscaling().MinReplicas(), pool.Autoscaling().MaxReplicas())
		all = append(all, LivePool{Workers: w, ID: pool.ID(), Zones: pool.AvailabilityZones(), Tags: pool.AWS().Tags()})
	}
	return all, err
}

func liveSize(replicas, least, most int) Size {
	if most > 0 {
		return Size{MinReplicas: least, MaxReplicas: most}
	}
	return Size{Replicas: replicas}
}
