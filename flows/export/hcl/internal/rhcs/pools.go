package rhcs

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/export/hcl/internal/tf"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision/ocm"
)

// size is either a count or an autoscaling range.
type size struct{ replicas, least, most tf.Expr }

func (s size) scales() bool { return s.most != "" }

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

func (w *writer) pools(c cluster, net network) {
	for i, pool := range w.Spec.Pools {
		if w.IsNew() && i == 0 && pool.Name != w.offering.DefaultPool {
			w.Omit("pools[0].name", "omitted, because the service chooses the name of the first pool.")
		}
		if w.IsNew() && i == 0 && len(pool.Taints) > 0 {
			w.Omit("pools[0].taints", "the service accepts them only after the other pools exist. Add them with rosa edit machinepool.")
			pool.Taints = nil
		}
		switch {
		case w.offering.MachinePools && w.Importing:
			_, id := w.livePool("machine-pool/" + pool.Name)
			pool.Name = cmp.Or(id, pool.Name)
			w.machinePool(c, net, pool, pool.Name == ocm.DefaultMachinePoolID)
		case w.offering.MachinePools:
			w.machinePool(c, net, pool, i == 0)
		case w.Importing:
			w.liveNodePools(c, net, pool)
		case i == 0:
			w.defaultNodePools(c, net, pool)
		default:
			w.nodePools(c, net, pool)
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

func (w *writer) machinePool(c cluster, net network, pool spec.Pool, first bool) {
	name, size := pool.Name, sizeOf(pool, net)
	if first {
		// The cluster's block describes its first pool, except that OSD's has no autoscaling and no labels.
		needsBlock := clusterType(w.offering) == dedicatedType && (size.scales() || len(pool.Labels) > 0)
		if name = ocm.DefaultMachinePoolID; w.IsNew() && !needsBlock {
			return
		}
	}
	b := w.File(poolsFile).Resource("rhcs_machine_pool", name).Import(c.liveID+","+name).IgnoreImported("aws_tags").
		Set("cluster", c.id).Text("name", name).Text("machine_type", pool.MachineType).Set("replicas", size.replicas).
		Flag("autoscaling_enabled", size.scales()).Set("min_replicas", size.least).Set("max_replicas", size.most)
	if first {
		markDefault(b)
	} else {
		b.Set("disk_size", tf.Count(pool.DiskGiB))
	}
	if len(pool.Zones) == 1 && (!first || w.Importing) {
		// rhcs refuses a zone for a cluster that has only one.
		zone := tf.String(pool.Zones[0])
		b.Set("availability_zone", tf.If(net.zoneCount > 1, zone)+tf.If(net.zoneCount == 0, tf.Code("%s ? %s : null", net.multiAZ(), zone)))
	}
	b.List("aws_additional_security_group_ids", sorted(pool.SecurityGroups)).Set("labels", tf.Map(pool.Labels)).Set("taints", taints(pool))
}

// nodePool is the part of a pool that is in one subnet.
type nodePool struct {
	label               string
	count, name, subnet tf.Expr
	size                size
}

func (w *writer) nodePool(c cluster, pool spec.Pool, p nodePool) *tf.Block {
	scaling := tf.Attrs().Set("enabled", tf.Bool(p.size.scales())).Set("min_replicas", p.size.least).Set("max_replicas", p.size.most)
	machines := tf.Attrs().Text("instance_type", pool.MachineType).Set("disk_size", tf.Count(pool.DiskGiB)).
		Text("ec2_metadata_http_tokens", w.metadataTokens()).List("additional_security_group_ids", sorted(pool.SecurityGroups))
	return w.File(poolsFile).Resource("rhcs_hcp_machine_pool", p.label).Import(c.liveID+","+p.label).IgnoreImported("aws_node_pool.tags").
		Set("count", p.count).Set("cluster", c.id).Set("name", cmp.Or(p.name, tf.String(p.label))).Set("subnet_id", p.subnet).
		Set("auto_repair", "true").Set("replicas", p.size.replicas).Set("autoscaling", scaling.Object()).
		Set("aws_node_pool", machines.Object()).Set("labels", tf.Map(pool.Labels)).Set("taints", taints(pool))
}

// liveSubnet refers to the module's own subnet with that id, if it has one. Without an id, it is the zone's private subnet.
func (w *writer) liveSubnet(id, zone string, net network) tf.Expr {
	if id == "" {
		return net.private(tf.String(zone))
	}
	for _, subnet := range w.liveSubnets {
		if subnet.Out.ID == id {
			return net.private(tf.String(subnet.In.Zone))
		}
	}
	return tf.String(id)
}

func (w *writer) liveNodePools(c cluster, net network, pool spec.Pool) {
	zones := sorted(pool.Zones)
	if len(zones) == 0 {
		zones = sorted(w.Spec.Network.Zones)
	}
	for i, zone := range zones {
		subnet, id := w.livePool("node-pool/" + pool.Name + "/" + zone)
		id = cmp.Or(id, spec.NodePoolName(pool.Name, i, len(zones)))
		b := w.nodePool(c, pool, nodePool{label: id, subnet: w.liveSubnet(subnet, zone, net), size: sizeInZone(pool, i, len(zones))})
		if spec.KeptForDefaultPool(w.Spec.Product, id) {
			markDefault(b)
		}
	}
}

func (w *writer) defaultNodePools(c cluster, net network, pool spec.Pool) {
	if len(pool.Labels) > 0 && net.zoneCount == 1 {
		markDefault(w.nodePool(c, pool, nodePool{label: "workers", subnet: net.private(net.zones + "[0]"), size: sizeInZone(pool, 0, 1)}))
	} else if len(pool.Labels) > 0 {
		w.Omit("pools[0].labels", "rhcs cannot set them when it creates the cluster, and the zone of each node pool is known "+
			"only afterwards. Add them with rosa edit machinepool.")
	}
}

var mistakenForDefault = regexp.MustCompile(`^worker(-\d+)?$`)

func (w *writer) nodePools(c cluster, net network, pool spec.Pool) {
	if mistakenForDefault.MatchString(pool.Name) {
		name := strings.Replace(pool.Name, "worker", "wrkr", 1)
		w.Note("pools: rhcs would mistake %s for the first pool and fail to create it, so it is named %s.", pool.Name, name)
		pool.Name = name
	}
	count := cmp.Or(len(pool.Zones), net.zoneCount)
	if count == 0 {
		w.nodePoolsByCount(c, net, pool)
	}
	for i := range count {
		name, zone := spec.NodePoolName(pool.Name, i, count), tf.Code("%s[%s]", net.zones, tf.Number(i))
		if len(pool.Zones) > 0 {
			zone = tf.String(sorted(pool.Zones)[i])
		}
		w.nodePool(c, pool, nodePool{label: name, subnet: net.private(zone), size: sizeInZone(pool, i, count)})
	}
}

// nodePoolsByCount spreads a pool over zones that only a plan can count.
func (w *writer) nodePoolsByCount(c cluster, net network, pool spec.Pool) {
	count, total := tf.Code("length(%s)", net.zones), sizeOf(pool, net)
	part := func(total tf.Expr) tf.Expr {
		return tf.If(total != "", tf.Code("ceil((%s - count.index) / %s)", total, count))
	}
	w.nodePool(c, pool, nodePool{label: pool.Name, count: count, subnet: net.private(net.zones + "[count.index]"),
		name: tf.Code("%s == 1 ? %s : %s", count, tf.String(pool.Name), tf.Text(tf.String(pool.Name+"-"), "count.index")),
		size: size{part(total.replicas), part(total.least), part(total.most)}})
}
