package spec

import (
	"cmp"
	"fmt"
	"slices"
)

// NodePoolName returns the name of a pool's node pool in the i-th of its zones.
func NodePoolName(pool string, i, zones int) string {
	if zones == 1 {
		return pool
	}
	return fmt.Sprintf("%s-%d", pool, i)
}

// ZoneShare returns the part of a total that belongs to the i-th of a pool's zones. The first zones get the remainder.
func ZoneShare(total, i, zones int) int { return (total + zones - 1 - i) / zones }

// checkPools applies the rules that do not depend on which pool is the service's default, or on whether the cluster exists.
func checkPools(ps *Problems, s Spec) {
	total, most := 0, s.Offering().MaxWorkers
	for i, pool := range s.Pools {
		path := index("pools", i)
		ps.addIf(s.Offering().MachinePools && len(pool.Zones) == 2,
			path+".zones", "a machine pool spans one zone, or all three", "use a separate pool for each zone")
		checkPlacement(ps, path, pool, s.Network)
		checkAutoscaling(ps, path, s, pool)
		if s.Offering().MachinePools {
			checkEvenSpread(ps, path, s, pool, 0)
		}
		total += min(*cmp.Or(pool.MaxReplicas, pool.Replicas, new(0)), most)
	}
	if total > most {
		ps.Add("pools", fmt.Sprintf("the pools can reach %d workers", total), fmt.Sprintf("use at most %d in total", most))
	}
}

func (s Spec) zonesOf(pool Pool) int { return max(cmp.Or(len(pool.Zones), s.Network.ZoneCount()), 1) }

func checkPlacement(ps *Problems, path string, pool Pool, n Network) {
	for i, zone := range pool.Zones {
		if len(n.Zones) > 0 && !slices.Contains(n.Zones, zone) {
			ps.Add(index(path+".zones", i), fmt.Sprintf("the cluster is not in %q", zone), "use a zone that network.zones lists")
		}
	}
	if len(pool.SecurityGroups) > 0 && len(n.Subnets) == 0 {
		ps.Add(path+".securityGroups", "a new VPC has no security groups",
			"set network.subnets to subnets in the groups' VPC, or remove this key")
	}
}

func checkAutoscaling(ps *Problems, path string, s Spec, pool Pool) {
	switch offering := s.Offering(); {
	case !pool.autoscales():
	case pool.Replicas != nil:
		ps.Add(path+".replicas", "cannot be combined with an autoscaling range", "keep either replicas, or minReplicas and maxReplicas")
	case pool.MinReplicas == nil:
		ps.Add(path+".minReplicas", "is missing", "set both minReplicas and maxReplicas")
	case pool.MaxReplicas == nil:
		ps.Add(path+".maxReplicas", "is missing", "set both minReplicas and maxReplicas")
	case *pool.MinReplicas > *pool.MaxReplicas:
		ps.Add(path+".maxReplicas", fmt.Sprintf("%d is below minReplicas, %d", *pool.MaxReplicas, *pool.MinReplicas), "increase it")
	case !offering.MachinePools:
		// Each zone has its own node pool, whose maximum must be positive.
		ps.within(path+".maxReplicas", pool.MaxReplicas, s.zonesOf(pool), offering.MaxWorkers)
	case *pool.MaxReplicas == 0:
		ps.Add(path+".maxReplicas", "0 leaves nothing to scale", "increase it, or use replicas: 0 instead")
	}
}

// checkEvenSpread checks that each count of a pool is a multiple of its zones, and is not below least.
func checkEvenSpread(ps *Problems, path string, s Spec, pool Pool, least int) {
	zones := s.zonesOf(pool)
	for _, count := range []struct {
		key   string
		value *int
	}{{".replicas", pool.Replicas}, {".minReplicas", pool.MinReplicas}, {".maxReplicas", pool.MaxReplicas}} {
		ps.within(path+count.key, count.value, least, s.Offering().MaxWorkers)
		if count.value != nil && *count.value%zones != 0 {
			ps.Add(path+count.key, fmt.Sprintf("%d workers do not spread evenly over %d zones", *count.value, zones),
				fmt.Sprintf("use a multiple of %d", zones))
		}
	}
}
