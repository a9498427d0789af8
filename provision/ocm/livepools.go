package ocm

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"

	cmv1 "github.com/openshift-online/ocm-sdk-go/clustersmgmt/v1"

	"github.com/shiftwiz/shiftwiz/internal/slice"
	"github.com/shiftwiz/shiftwiz/provision"
)

// LivePool is a node pool or a machine pool.
type LivePool struct {
	Workers
	ID    string
	Zones []string
	Tags  map[string]string
	// Default means that the id is one that the service gives to the pools that it creates with a cluster.
	Default bool
	// These fields are only set for node pools. versionSuffix names the channel group in the version's id.
	Subnet, Version string
	versionSuffix   string
	status          *cmv1.NodePoolStatus
}

var defaultPoolID = regexp.MustCompile(`^workers(-\d+)?$`)

// LivePools lists a cluster's pools, sorted by id.
func (c *Client) LivePools(ctx context.Context, cluster string) ([]LivePool, error) {
	pools, err := c.listPools(ctx, cluster)
	slices.SortFunc(pools, func(a, b LivePool) int { return cmp.Compare(a.ID, b.ID) })
	return pools, err
}

// listPools lists the node pools of an HCP cluster, or the machine pools of any other product.
func (c *Client) listPools(ctx context.Context, cluster string) ([]LivePool, error) {
	if c.product == HCP {
		pools, err := listAll(ctx, c.cluster(cluster).NodePools().List())
		return slice.Map(pools, liveNodePool), err
	}
	pools, err := listAll(ctx, c.cluster(cluster).MachinePools().List())
	return slice.Map(pools, liveMachinePool), err
}

func (c *Client) hasPool(ctx context.Context, cluster, id string) (bool, error) {
	pools, err := c.LivePools(ctx, cluster)
	return slices.ContainsFunc(pools, func(p LivePool) bool { return p.ID == id }), err
}

func liveNodePool(pool *cmv1.NodePool) LivePool {
	machines := pool.AWSNodePool()
	w, _ := nodeMetadata{}.merge(liveMetadata(pool), "")
	w.MachineType, w.DiskGiB = machines.InstanceType(), machines.RootVolume().Size()
	w.SecurityGroups = machines.AdditionalSecurityGroupIds()
	w.Size = liveSize(pool.Replicas(), pool.Autoscaling().MinReplica(), pool.Autoscaling().MaxReplica())
	return LivePool{Workers: w, ID: pool.ID(), Zones: nonEmpty(pool.AvailabilityZone()), Tags: machines.Tags(),
		Default: defaultPoolID.MatchString(pool.ID()), Subnet: pool.Subnet(), status: pool.Status(),
		Version: rawVersion(pool.Version()), versionSuffix: channelSuffix(pool.Version())}
}

func liveMachinePool(pool *cmv1.MachinePool) LivePool {
	w, _ := nodeMetadata{}.merge(liveMetadata(pool), "")
	w.MachineType, w.DiskGiB = pool.InstanceType(), pool.RootVolume().AWS().Size()
	w.SecurityGroups = pool.AWS().AdditionalSecurityGroupIds()
	w.Size = liveSize(pool.Replicas(), pool.Autoscaling().MinReplicas(), pool.Autoscaling().MaxReplicas())
	return LivePool{Workers: w, ID: pool.ID(), Zones: pool.AvailabilityZones(), Tags: pool.AWS().Tags(),
		Default: pool.ID() == DefaultMachinePoolID}
}

// UnmanagedPools lists a cluster's pools, each with the resource id that node returns. The engine omits those that are in the spec.
func (c *Client) UnmanagedPools(ctx context.Context, cluster string, node func(LivePool) string) (all []provision.Unmanaged, err error) {
	pools, err := c.LivePools(ctx, cluster)
	for _, pool := range pools {
		count := strconv.Itoa(pool.Replicas)
		if pool.autoscales() {
			count = fmt.Sprintf("%d to %d", pool.MinReplicas, pool.MaxReplicas)
		}
		detail := fmt.Sprintf("pool %s, with %s %s workers", pool.ID, count, pool.MachineType)
		remove := sender(c.cluster(cluster).MachinePools().MachinePool(pool.ID).Delete())
		if c.product == HCP {
			remove = sender(c.cluster(cluster).NodePools().NodePool(pool.ID).Delete())
		}
		all = append(all, provision.Unmanaged{Resource: node(pool), Detail: detail, Delete: remove})
	}
	return all, err
}

func liveSize(replicas, least, most int) Size {
	if most > 0 {
		return Size{MinReplicas: least, MaxReplicas: most}
	}
	return Size{Replicas: replicas}
}
