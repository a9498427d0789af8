package rosa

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

const poolsFile = "rhcs_pools.tf"

// size is a count, or else a range.
type size struct{ replicas, least, most tf.Expr }

func (s size) scales() bool { return s.most != "" }

// size is a total over all zones.
func (w *writer) size(pool spec.Pool, net network) size {
	if pool.Replicas == nil && pool.MaxReplicas == nil {
		// The default follows the zones, and those follow the subnets.
		return size{replicas: tf.Code("max(2, length(%s))", net.zones)}
	}
	return size{tf.Count(pool.Replicas), tf.Count(pool.MinReplicas), tf.Count(pool.MaxReplicas)}
}

func taints(pool spec.Pool) tf.Expr {
	var items []tf.Expr
	for _, t := range slices.SortedFunc(slices.Values(pool.Taints), func(a, b spec.Taint) int {
		return cmp.Or(cmp.Compare(a.Key, b.Key), cmp.Compare(a.Effect, b.Effect))
	}) {
		items = append(items, tf.Object(tf.Key("key", tf.String(t.Key)), tf.Key("value", tf.String(t.Value)), tf.Key("schedule_type", tf.String(t.Effect))))
	}
	return tf.List(items...)
}

func (w *writer) pools(c cluster, net network) {
	for i, pool := range w.spec.Pools {
		if w.anew && i == 0 && len(pool.Taints) > 0 {
			w.Note("pools[0].taints: left out, as the service takes them only once the other pools are there. Add them with rosa edit machinepool.")
			pool.Taints = nil
		}
		switch hcp := w.spec.Offering().Hosted; {
		case !w.anew && hcp:
			w.liveNodePools(c, net, pool)
		case !w.anew:
			_, id := w.livePool("machine-pool/" + pool.Name)
			pool.Name = cmp.Or(id, pool.Name)
			w.machinePool(c, net, pool, pool.Name == ocm.DefaultMachinePoolID)
		case !hcp:
			w.machinePool(c, net, pool, i == 0)
		case i == 0:
			w.defaultNodePools(c, net, pool)
		default:
			w.nodePools(c, net, pool)
		}
	}
}

// livePool gives the subnet and the service's id of a journalled pool of any kind. Only the journal knows
// which pool has the default pool's id.
func (w *writer) livePool(node string) (subnet, id string) {
	var in ocm.NodePoolIn
	var out ocm.NodePoolOut
	if n := w.subject.Run.Nodes[node]; !n.Live() || json.Unmarshal(n.Inputs, &in) != nil || json.Unmarshal(n.Handle, &out) != nil {
		return "", ""
	}
	return in.Subnet, out.ID
}

// comesWithCluster is for the first pool, which the service makes, and deletes only with the cluster.
func comesWithCluster(b *tf.Block) {
	b.Comment("The service makes this pool with the cluster, and this block takes it over.").Set("ignore_deletion_error", "true")
}

func (w *writer) machinePool(c cluster, net network, pool spec.Pool, first bool) {
	name, size := pool.Name, w.size(pool, net)
	if first {
		// The cluster's own block says the rest.
		if name = ocm.DefaultMachinePoolID; w.anew && (w.spec.Offering().STS || !size.scales() && len(pool.Labels) == 0) {
			return
		}
	}
	b := w.File(poolsFile).Resource("rhcs_machine_pool", name).Set("cluster", c.id).Set("name", tf.String(name)).Set("machine_type", tf.String(pool.MachineType)).
		Set("replicas", size.replicas).Set("autoscaling_enabled", tf.If(size.scales(), "true")).Set("min_replicas", size.least).Set("max_replicas", size.most).
		Import(!w.anew, c.liveID+","+name)
	if first {
		comesWithCluster(b)
	} else {
		b.Set("disk_size", tf.Count(pool.DiskGiB))
	}
	if len(pool.Zones) == 1 && (!first || !w.anew) {
		// rhcs refuses a zone for a cluster that has only one.
		zone := tf.String(pool.Zones[0])
		b.Set("availability_zone", tf.If(net.count > 1, zone)+tf.If(net.count == 0, tf.Code("%s ? %s : null", net.multiAZ(), zone)))
	}
	b.Set("aws_additional_security_group_ids", tf.Strings(sorted(pool.SecurityGroups))).Set("labels", tf.Map(pool.Labels)).Set("taints", taints(pool))
	if !w.anew {
		b.Ignore("aws_tags")
	}
}

// nodePool is a pool's share in one subnet.
type nodePool struct {
	label               string
	count, name, subnet tf.Expr
	size                size
}

func (w *writer) nodePool(c cluster, pool spec.Pool, p nodePool) *tf.Block {
	b := w.File(poolsFile).Resource("rhcs_hcp_machine_pool", p.label).Set("count", p.count).Set("cluster", c.id).Set("name", p.name).Set("subnet_id", p.subnet).
		Set("auto_repair", "true").Set("replicas", p.size.replicas).
		Set("autoscaling", tf.Object(tf.Key("enabled", tf.Bool(p.size.scales())), tf.Key("min_replicas", p.size.least), tf.Key("max_replicas", p.size.most))).
		Set("aws_node_pool", tf.Object(tf.Key("instance_type", tf.String(pool.MachineType)), tf.Key("disk_size", tf.Count(pool.DiskGiB)),
			tf.Key("ec2_metadata_http_tokens", w.metadataTokens()), tf.Key("additional_security_group_ids", tf.Strings(sorted(pool.SecurityGroups))))).
		Set("labels", tf.Map(pool.Labels)).Set("taints", taints(pool)).Import(!w.anew, c.liveID+","+p.label)
	if !w.anew {
		b.Ignore("aws_node_pool.tags")
	}
	return b
}

func share(pool spec.Pool, i, zones int) size {
	part := func(total *int) tf.Expr {
		return tf.If(total != nil, tf.Number(spec.ZoneShare(*cmp.Or(total, new(0)), i, zones)))
	}
	return size{part(pool.Replicas), part(pool.MinReplicas), part(pool.MaxReplicas)}
}

// liveSubnet refers to the module's own subnet of that id, if it has one.
func (w *writer) liveSubnet(id string, net network) tf.Expr {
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
		zones = sorted(w.spec.Network.Zones)
	}
	for i, zone := range zones {
		subnet, id := w.livePool("node-pool/" + pool.Name + "/" + zone)
		id = cmp.Or(id, spec.NodePoolName(pool.Name, i, len(zones)))
		p := nodePool{label: id, name: tf.String(id), size: share(pool, i, len(zones))}
		if subnet != "" {
			p.subnet = w.liveSubnet(subnet, net)
		} else {
			p.subnet = net.private(tf.String(zone))
		}
		if b := w.nodePool(c, pool, p); spec.KeptForDefaultPool(spec.ROSAHCP, id) {
			comesWithCluster(b)
		}
	}
}

func (w *writer) defaultNodePools(c cluster, net network, pool spec.Pool) {
	switch {
	case len(pool.Labels) == 0:
	case net.count == 1:
		comesWithCluster(w.nodePool(c, pool, nodePool{label: "workers", name: `"workers"`, subnet: net.private(net.zones + "[0]"), size: share(pool, 0, 1)}))
	default:
		w.Note("pools[0].labels: rhcs cannot set them with the cluster, and which of its pools lies in which zone is known only afterwards. Add them with rosa edit machinepool.")
	}
}

var takenForDefault = regexp.MustCompile(`^worker(-\d+)?$`)

func (w *writer) nodePools(c cluster, net network, pool spec.Pool) {
	if takenForDefault.MatchString(pool.Name) {
		name := strings.Replace(pool.Name, "worker", "wrkr", 1)
		w.Note("pools: rhcs would take " + pool.Name + " for the first pool and fail to make it, so it is named " + name + ".")
		pool.Name = name
	}
	count := cmp.Or(len(pool.Zones), net.count)
	if count == 0 {
		w.nodePoolsByCount(c, net, pool)
	}
	for i := range count {
		name, zone := spec.NodePoolName(pool.Name, i, count), tf.Code("%s[%s]", net.zones, tf.Number(i))
		p := nodePool{label: name, name: tf.String(name), size: share(pool, i, count)}
		if len(pool.Zones) > 0 {
			zone = tf.String(sorted(pool.Zones)[i])
		}
		p.subnet = net.private(zone)
		w.nodePool(c, pool, p)
	}
}

// nodePoolsByCount spreads a pool over zones that only a plan can count.
func (w *writer) nodePoolsByCount(c cluster, net network, pool spec.Pool) {
	count, total := tf.Code("length(%s)", net.zones), w.size(pool, net)
	part := func(total tf.Expr) tf.Expr {
		return tf.If(total != "", tf.Code("ceil((%s - count.index) / %s)", total, count))
	}
	w.nodePool(c, pool, nodePool{label: pool.Name, count: count, subnet: net.private(net.zones + "[count.index]"),
		name: tf.Code("%s == 1 ? %s : %s", count, tf.String(pool.Name), tf.Text(tf.String(pool.Name+"-"), "count.index")),
		size: size{part(total.replicas), part(total.least), part(total.most)}})
}
