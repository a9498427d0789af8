package rhcs

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/export/hcl/internal/tf"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/internal/slice"
	"github.com/shiftwiz/shiftwiz/provision/ocm"
)

// size is either a count or an autoscaling range.
type size struct{ replicas, minimum, maximum tf.Expr }

func (s size) scales() bool { return s.maximum != "" }

// sizeOf returns a pool's total over all its zones.
func sizeOf(pool spec.Pool, net network) size {
	if pool.Replicas == nil && pool.MaxReplicas == nil {
		// The default depends on the zones, which depend on the subnets.
		return size{replicas: tf.Code("max(2, length(%s))", net.zones)}
	}
	return sizeInZone(pool, 0, 1)
}

func sizeInZone(pool spec.Pool, i, zones int) size {
	part := func(total *int) tf.Expr {
		return tf.If(total != nil, tf.Number(spec.ZoneShare(*cmp.Or(total, new(0)), i, zones)))
	}
	return size{part(pool.Replicas), part(pool.MinReplicas), part(pool.MaxReplicas)}
}

func taints(pool spec.Pool) tf.Expr {
	byKey := func(a, b spec.Taint) int { return cmp.Or(cmp.Compare(a.Key, b.Key), cmp.Compare(a.Effect, b.Effect)) }
	var items []tf.Expr
	for _, t := range slices.SortedFunc(slices.Values(pool.Taints), byKey) {
		taint := tf.Attrs().Text("key", t.Key).Set("value", tf.String(t.Value)).Text("schedule_type", string(t.Effect))
		items = append(items, taint.Object())
	}
	return tf.List(items...)
}

func (c cluster) pools() {
	for i, pool := range c.Spec.Pools {
		if c.IsNew() && i == 0 && pool.Name != c.offering.DefaultPool {
			c.Omit("pools[0].name", "omitted, because the service chooses the name of the first pool.")
		}
		if c.IsNew() && i == 0 && len(pool.Taints) > 0 {
			c.Omit("pools[0].taints", "the service accepts them only after the other pools exist. Add them with rosa edit machinepool.")
			pool.Taints = nil
		}
		switch {
		case c.offering.MachinePools && c.Importing:
			_, id := c.livePool("machine-pool/" + pool.Name)
			pool.Name = cmp.Or(id, pool.Name)
			c.machinePool(pool, pool.Name == ocm.DefaultMachinePoolID)
		case c.offering.MachinePools:
			c.machinePool(pool, i == 0)
		case c.Importing:
			c.liveNodePools(pool)
		case i == 0:
			c.defaultNodePools(pool)
		default:
			c.nodePools(pool)
		}
	}
}

// livePool returns the subnet and the service's id of a stored pool of any kind. Only the journal knows
// which pool has the default pool's id.
func (w *writer) livePool(node string) (subnet, id string) {
	var in ocm.NodePoolIn
	var out ocm.NodePoolOut
	if n := w.Run.Nodes[node]; !n.Live() || json.Unmarshal(n.Inputs, &in) != nil || json.Unmarshal(n.Handle, &out) != nil {
		return "", ""
	}
	return in.Subnet, out.ID
}

// markDefault is for the first pool, which the service creates and deletes together with the cluster.
func markDefault(b *tf.Block) {
	b.Comment("The service creates this pool with the cluster, and this block takes it over.").Set("ignore_deletion_error", "true")
}

func (c cluster) machinePool(pool spec.Pool, first bool) {
	name, size := pool.Name, sizeOf(pool, c.net)
	if first {
		// The cluster's block describes its first pool, except that OSD's has no autoscaling and no labels.
		needsBlock := clusterType(c.offering) == dedicatedType && (size.scales() || len(pool.Labels) > 0)
		if name = ocm.DefaultMachinePoolID; c.IsNew() && !needsBlock {
			return
		}
	}
	b := c.File(poolsFile).Resource("rhcs_machine_pool", name).Import(c.liveID+","+name).IgnoreImported("aws_tags").
		Set("cluster", c.id).Text("name", name).Text("machine_type", pool.MachineType).Set("replicas", size.replicas).
		Flag("autoscaling_enabled", size.scales()).Set("min_replicas", size.minimum).Set("max_replicas", size.maximum)
	if first {
		markDefault(b)
	} else {
		b.Set("disk_size", tf.Count(pool.DiskGiB))
	}
	if len(pool.Zones) == 1 && (!first || c.Importing) {
		// rhcs refuses a zone for a cluster that has only one.
		zone := tf.String(pool.Zones[0])
		if c.net.zoneCount == 0 {
			zone = tf.Code("%s ? %s : null", c.net.multiAZ(), zone)
		}
		b.Set("availability_zone", tf.If(c.net.zoneCount != 1, zone))
	}
	b.List("aws_additional_security_group_ids", slice.Sorted(pool.SecurityGroups)).
		Set("labels", tf.Map(pool.Labels)).Set("taints", taints(pool))
}

// nodePool is the part of a pool that is in one subnet.
type nodePool struct {
	label               string
	count, name, subnet tf.Expr
	size                size
}

func (c cluster) nodePool(pool spec.Pool, p nodePool) *tf.Block {
	scaling := tf.Attrs().Set("enabled", tf.Bool(p.size.scales())).Set("min_replicas", p.size.minimum).Set("max_replicas", p.size.maximum)
	machines := tf.Attrs().Text("instance_type", pool.MachineType).Set("disk_size", tf.Count(pool.DiskGiB)).
		Text("ec2_metadata_http_tokens", c.metadataTokens()).List("additional_security_group_ids", slice.Sorted(pool.SecurityGroups))
	return c.File(poolsFile).Resource("rhcs_hcp_machine_pool", p.label).Import(c.liveID+","+p.label).IgnoreImported("aws_node_pool.tags").
		Set("count", p.count).Set("cluster", c.id).Set("name", cmp.Or(p.name, tf.String(p.label))).Set("subnet_id", p.subnet).
		Set("auto_repair", "true").Set("replicas", p.size.replicas).Set("autoscaling", scaling.Object()).
		Set("aws_node_pool", machines.Object()).Set("labels", tf.Map(pool.Labels)).Set("taints", taints(pool))
}

// liveSubnet refers to the module's own subnet with that id, if it has one. Without an id, it is the zone's private subnet.
func (c cluster) liveSubnet(id, zone string) tf.Expr {
	if id == "" {
		return c.net.private(tf.String(zone))
	}
	for _, subnet := range c.liveSubnets {
		if subnet.Out.ID == id {
			return c.net.private(tf.String(subnet.In.Zone))
		}
	}
	return tf.String(id)
}

func (c cluster) liveNodePools(pool spec.Pool) {
	zones := slice.Sorted(pool.Zones)
	if len(zones) == 0 {
		zones = slice.Sorted(c.Spec.Network.Zones)
	}
	for i, zone := range zones {
		subnet, id := c.livePool("node-pool/" + pool.Name + "/" + zone)
		id = cmp.Or(id, spec.NodePoolName(pool.Name, i, len(zones)))
		b := c.nodePool(pool, nodePool{label: id, subnet: c.liveSubnet(subnet, zone), size: sizeInZone(pool, i, len(zones))})
		if spec.KeptForDefaultPool(c.Spec.Product, id) {
			markDefault(b)
		}
	}
}

func (c cluster) defaultNodePools(pool spec.Pool) {
	if len(pool.Labels) > 0 && c.net.zoneCount == 1 {
		markDefault(c.nodePool(pool, nodePool{label: "workers", subnet: c.net.private(c.net.zones + "[0]"), size: sizeInZone(pool, 0, 1)}))
	} else if len(pool.Labels) > 0 {
		c.Omit("pools[0].labels", "rhcs cannot set them when it creates the cluster, and the zone of each node pool is known "+
			"only afterwards. Add them with rosa edit machinepool.")
	}
}

var mistakenForDefault = regexp.MustCompile(`^worker(-\d+)?$`)

func (c cluster) nodePools(pool spec.Pool) {
	if mistakenForDefault.MatchString(pool.Name) {
		name := strings.Replace(pool.Name, "worker", "wrkr", 1)
		c.Note("pools: rhcs would mistake %s for the first pool and fail to create it, so it is named %s.", pool.Name, name)
		pool.Name = name
	}
	count := cmp.Or(len(pool.Zones), c.net.zoneCount)
	if count == 0 {
		c.nodePoolsByCount(pool)
	}
	for i := range count {
		name, zone := spec.NodePoolName(pool.Name, i, count), tf.Code("%s[%s]", c.net.zones, tf.Number(i))
		if len(pool.Zones) > 0 {
			zone = tf.String(slice.Sorted(pool.Zones)[i])
		}
		c.nodePool(pool, nodePool{label: name, subnet: c.net.private(zone), size: sizeInZone(pool, i, count)})
	}
}

// nodePoolsByCount spreads a pool over zones that only a plan can count.
func (c cluster) nodePoolsByCount(pool spec.Pool) {
	count, total := tf.Code("length(%s)", c.net.zones), sizeOf(pool, c.net)
	part := func(total tf.Expr) tf.Expr {
		return tf.If(total != "", tf.Code("ceil((%s - count.index) / %s)", total, count))
	}
	c.nodePool(pool, nodePool{label: pool.Name, count: count, subnet: c.net.private(c.net.zones + "[count.index]"),
		name: tf.Code("%s == 1 ? %s : %s", count, tf.String(pool.Name), tf.Text(tf.String(pool.Name+"-"), "count.index")),
		size: size{part(total.replicas), part(total.minimum), part(total.maximum)}})
}
