package spec

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
)

const (
	maxWorkers = 500
	maxPools   = 500
)

const labelName = `[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?`

var (
	poolFormat        = format{domainFormat.pattern, "a valid pool name", domainFormat.fix}
	machinePoolFormat = format{regexp.MustCompile(`^[a-z]([-a-z0-9]{0,28}[a-z0-9])?$`), "a valid pool name",
		"use up to 30 lower-case letters, digits and hyphens, with a letter first and no hyphen last"}
	// The service gives these names to the node pools that it makes from the first pool.
	defaultPoolPattern = regexp.MustCompile(`^workers(-\d+)?$`)
	machineFormat      = format{regexp.MustCompile(`^[a-z][-a-z0-9]*\.[-a-z0-9]+$`), "an EC2 instance type", "use one such as m5.xlarge"}
	groupFormat        = format{regexp.MustCompile(`^sg-[0-9a-f]{8,17}$`), "a security group's id", "use one such as sg-0123456789abcdef0"}
	labelKeyFormat     = format{regexp.MustCompile(`^([a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?/)?` + labelName + `$`),
		"a Kubernetes label key", "use up to 63 letters, digits and -_. after an optional domain and slash"}
	labelValueFormat = format{regexp.MustCompile(`^` + labelName + `$`), "a Kubernetes label value",
		"use up to 63 letters, digits and -_., with a letter or digit first and last"}
)

// NodePoolName names the node pool that a pool has in the i-th of its zones.
func NodePoolName(pool string, i, zones int) string {
	if zones == 1 {
		return pool
	}
	return fmt.Sprintf("%s-%d", pool, i)
}

// ZoneShare is what the i-th of a pool's zones gets of a total. The first zones take the remainder.
func ZoneShare(total, i, zones int) int { return (total + zones - 1 - i) / zones }

func (ps *Problems) pools(s Spec) {
	// Each pool is checked in each zone, and the network has reported too many of those.
	if ps.tooMany("pools", "pools", len(s.Pools), maxPools) || len(s.Network.Zones) > maxZones {
		return
	}
	total, most, machinePools := 0, s.mostWorkers(), s.Product.ownControlPlane()
	nameFormat, leastDisk := poolFormat, 75
	if machinePools {
		nameFormat, leastDisk = machinePoolFormat, 128
	}
	names, nodePools := map[string]bool{}, map[string]string{}
	for i, pool := range s.Pools {
		path := index("pools", i)
		if ps.tooMany(path+".zones", "zones", len(pool.Zones), maxZones) {
			continue
		}
		zones := cmp.Or(len(pool.Zones), s.Network.ZoneCount())
		ps.required(path+".name", pool.Name, nameFormat)
		switch {
		case names[pool.Name]:
			ps.Add(path+".name", fmt.Sprintf("%q is listed twice", pool.Name), "give each pool its own name")
		case i > 0 && machinePools:
			ps.machinePool(path, pool)
		case i > 0:
			ps.nodePoolNames(path+".name", pool.Name, max(zones, 1), nodePools)
		}
		names[pool.Name] = true
		ps.optional(path+".machineType", pool.MachineType, machineFormat)
		ps.within(path+".diskGiB", pool.DiskGiB, leastDisk, 16384)
		ps.placement(path, pool, s.Network)
		ps.scheduling(path, pool)
		ps.counts(path, s, pool, max(zones, 1), i == 0)
		if i == 0 {
			ps.firstPool(path, pool, s.Network)
		}
		total += min(*cmp.Or(pool.MaxReplicas, pool.Replicas, new(0)), most)
	}
	if total > most {
		ps.Add("pools", fmt.Sprintf("the pools can reach %d workers", total), fmt.Sprintf("keep to %d in all", most))
	}
}

func (s Spec) mostWorkers() int {
	if s.Product.ownControlPlane() {
		return 249
	}
	return maxWorkers
}

// machinePool holds the rules of a further pool on ROSA classic or OSD.
func (ps *Problems) machinePool(path string, pool Pool) {
	if pool.Name == "worker" {
		ps.Add(path+".name", `the service keeps "worker" for the first pool`, "rename this pool, or list it first")
	}
	if len(pool.Zones) == 2 {
		ps.Add(path+".zones", "a machine pool spans one zone, or all three", "give each zone a pool of its own")
	}
}

func (ps *Problems) nodePoolNames(path, pool string, zones int, taken map[string]string) {
	for i := range zones {
		name := NodePoolName(pool, i, zones)
		switch {
		case defaultPoolPattern.MatchString(name):
			ps.Add(path, fmt.Sprintf("the service keeps %q for the first pool", name), "rename this pool, or list it first")
		case len(name) > 15 && len(pool) <= 15:
			ps.Add(path, fmt.Sprintf("its node pool %q would be longer than 15 characters", name), "use up to 13 over several zones")
		case taken[name] != "":
			ps.Add(path, fmt.Sprintf("its node pool %q would clash with one of pool %q", name, taken[name]), "rename either")
		default:
			taken[name] = pool
			continue
		}
		return
	}
}

func (ps *Problems) placement(path string, pool Pool, n Network) {
	ps.distinct(path+".zones", pool.Zones, zoneFormat)
	for i, zone := range pool.Zones {
		if len(n.Zones) > 0 && !slices.Contains(n.Zones, zone) {
			ps.Add(index(path+".zones", i), fmt.Sprintf("the cluster is not in %q", zone), "use zones of network.zones, such as "+quoteUnless(zoneFormat, clipped(n.Zones[0])))
		}
	}
	ps.distinct(path+".securityGroups", pool.SecurityGroups, groupFormat)
	if len(pool.SecurityGroups) > 0 && len(n.Subnets) == 0 {
		ps.Add(path+".securityGroups", "a VPC that is yet to be made has no security groups",
			"give network.subnets of the groups' VPC, or remove them")
	}
}

func (ps *Problems) scheduling(path string, pool Pool) {
	for _, key := range slices.Sorted(maps.Keys(pool.Labels)) {
		ps.required(child(path+".labels", key), key, labelKeyFormat)
		ps.optional(child(path+".labels", key), pool.Labels[key], labelValueFormat)
	}
	for i, taint := range pool.Taints {
		at := index(path+".taints", i)
		ps.required(at+".key", taint.Key, labelKeyFormat)
		ps.optional(at+".value", taint.Value, labelValueFormat)
		oneOf(ps, at+".effect", taint.Effect, true)
	}
}

func (ps *Problems) counts(path string, s Spec, pool Pool, zones int, first bool) {
	switch {
	case pool.autoscales() && pool.Replicas != nil:
		ps.Add(path+".replicas", "stands beside an autoscaling range", "keep either replicas, or minReplicas and maxReplicas")
	case pool.autoscales() && pool.MinReplicas == nil:
		ps.Add(path+".minReplicas", "is missing", "give both minReplicas and maxReplicas")
	case pool.autoscales() && pool.MaxReplicas == nil:
		ps.Add(path+".maxReplicas", "is missing", "give both minReplicas and maxReplicas")
	case pool.autoscales() && *pool.MinReplicas > *pool.MaxReplicas:
		ps.Add(path+".maxReplicas", fmt.Sprintf("%d is below minReplicas, %d", *pool.MaxReplicas, *pool.MinReplicas), "raise it")
	case pool.autoscales() && *pool.MaxReplicas == 0 && !first && s.Product.ownControlPlane():
		ps.Add(path+".maxReplicas", "0 leaves nothing to scale", "raise it, or give replicas: 0")
	}
	least := 0
	if first {
		// The rule on spreading evenly takes care of the zones.
		least = s.LeastWorkers(1)
		if !s.OwnAccount() {
			least = s.LeastWorkers(zones)
		}
	} else if pool.autoscales() && !s.Product.ownControlPlane() {
		least = zones
	}
	for _, count := range []struct {
		key   string
		value *int
	}{{".replicas", pool.Replicas}, {".minReplicas", pool.MinReplicas}, {".maxReplicas", pool.MaxReplicas}} {
		ps.within(path+count.key, count.value, least, s.mostWorkers())
		if (first || s.Product.ownControlPlane()) && count.value != nil && *count.value%zones != 0 {
			ps.Add(path+count.key, fmt.Sprintf("%d workers do not spread evenly over %d zones", *count.value, zones),
				fmt.Sprintf("use a multiple of %d", zones))
		}
	}
}

// firstPool holds the rules of the pool that the service makes along with the cluster.
func (ps *Problems) firstPool(path string, pool Pool, n Network) {
	if len(pool.Taints) > 0 {
		ps.Add(path+".taints", "the first pool runs the cluster's own pods, so it takes no taints", "list an untainted pool first")
	}
	if len(pool.Zones) > 0 && len(pool.Zones) < n.ZoneCount() {
		ps.Add(path+".zones", "the first pool spans every zone of the cluster", "remove this key, or list another pool first")
	}
}
