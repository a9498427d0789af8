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
	machineFormat  = format{regexp.MustCompile(`^[a-z][-a-z0-9]*\.[-a-z0-9]+$`), "an EC2 instance type", "use one such as m5.xlarge"}
	groupFormat    = format{regexp.MustCompile(`^sg-[0-9a-f]{8,17}$`), "a security group's id", "use one such as sg-0123456789abcdef0"}
	labelKeyFormat = format{regexp.MustCompile(`^([a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?/)?` + labelName + `$`),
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

// pools holds the rules that bind whichever pool is the service's default, and whether or not the cluster exists.
func (ps *Problems) pools(s Spec) {
	// Each pool is checked in each zone, and the network has reported too many of those.
	if ps.tooMany("pools", "pools", len(s.Pools), maxPools) || len(s.Network.Zones) > maxZones {
		return
	}
	total, most, machinePools := 0, s.Offering().MaxWorkers, s.Offering().MachinePools
	nameFormat, leastDisk := poolFormat, 75
	if machinePools {
		nameFormat, leastDisk = machinePoolFormat, 128
	}
	names := map[string]bool{}
	for i, pool := range s.Pools {
		path := index("pools", i)
		if ps.tooMany(path+".zones", "zones", len(pool.Zones), maxZones) {
			continue
		}
		ps.required(path+".name", pool.Name, nameFormat)
		if names[pool.Name] {
			ps.Add(path+".name", fmt.Sprintf("%q is listed twice", pool.Name), "give each pool its own name")
		}
		names[pool.Name] = true
		if machinePools && len(pool.Zones) == 2 {
			ps.Add(path+".zones", "a machine pool spans one zone, or all three", "give each zone a pool of its own")
		}
		ps.optional(path+".machineType", pool.MachineType, machineFormat)
		ps.within(path+".diskGiB", pool.DiskGiB, leastDisk, 16384)
		ps.placement(path, pool, s.Network)
		ps.scheduling(path, pool)
		ps.counts(path, s, pool)
		total += min(*cmp.Or(pool.MaxReplicas, pool.Replicas, new(0)), most)
	}
	if total > most {
		ps.Add("pools", fmt.Sprintf("the pools can reach %d workers", total), fmt.Sprintf("keep to %d in all", most))
	}
}

func (s Spec) zonesOf(pool Pool) int { return max(cmp.Or(len(pool.Zones), s.Network.ZoneCount()), 1) }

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

func (ps *Problems) counts(path string, s Spec, pool Pool) {
	switch {
	case pool.autoscales() && pool.Replicas != nil:
		ps.Add(path+".replicas", "stands beside an autoscaling range", "keep either replicas, or minReplicas and maxReplicas")
	case pool.autoscales() && pool.MinReplicas == nil:
		ps.Add(path+".minReplicas", "is missing", "give both minReplicas and maxReplicas")
	case pool.autoscales() && pool.MaxReplicas == nil:
		ps.Add(path+".maxReplicas", "is missing", "give both minReplicas and maxReplicas")
	case pool.autoscales() && *pool.MinReplicas > *pool.MaxReplicas:
		ps.Add(path+".maxReplicas", fmt.Sprintf("%d is below minReplicas, %d", *pool.MaxReplicas, *pool.MinReplicas), "raise it")
	case pool.autoscales() && *pool.MaxReplicas == 0 && s.Offering().MachinePools:
		ps.Add(path+".maxReplicas", "0 leaves nothing to scale", "raise it, or give replicas: 0")
	case pool.autoscales() && *pool.MaxReplicas < s.zonesOf(pool) && !s.Offering().MachinePools:
		// Each zone has a node pool of its own, whose maximum must be positive.
		ps.within(path+".maxReplicas", pool.MaxReplicas, s.zonesOf(pool), s.Offering().MaxWorkers)
	}
	ps.sizes(path, s, pool, 0, s.Offering().MachinePools)
}

func (ps *Problems) sizes(path string, s Spec, pool Pool, least int, even bool) {
	zones := s.zonesOf(pool)
	for _, count := range []struct {
		key   string
		value *int
	}{{".replicas", pool.Replicas}, {".minReplicas", pool.MinReplicas}, {".maxReplicas", pool.MaxReplicas}} {
		ps.within(path+count.key, count.value, least, s.Offering().MaxWorkers)
		if even && count.value != nil && *count.value%zones != 0 {
			ps.Add(path+count.key, fmt.Sprintf("%d workers do not spread evenly over %d zones", *count.value, zones),
				fmt.Sprintf("use a multiple of %d", zones))
		}
	}
}
