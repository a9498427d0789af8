package spec

import (
	"cmp"
	"fmt"
	"regexp"
)

var defaultPoolPattern = regexp.MustCompile(`^workers(-\d+)?$`)

// KeptForDefaultPool reports whether the service reserves the id for a pool that it creates together with a cluster.
func KeptForDefaultPool(product Product, id string) bool {
	if product.Offering().MachinePools {
		return id == "worker"
	}
	return defaultPoolPattern.MatchString(id)
}

// LacksWorkers describes the workers that the cluster's own pods need. It returns "" if the pools provide them.
func (s Spec) LacksWorkers(pools []Pool) string {
	total, largest := 0, 0
	for _, pool := range pools {
		if len(pool.Taints) == 0 {
			fewest := *cmp.Or(pool.Replicas, pool.MinReplicas, new(0))
			total, largest = total+fewest, max(largest, fewest)
		}
	}
	switch least := s.MinWorkers(s.Network.ZoneCount()); {
	case s.Offering().MachinePools && largest < least:
		return fmt.Sprintf("a pool of at least %d workers that has no taints", least)
	case total < s.MinWorkers(1):
		return fmt.Sprintf("at least %d workers that have no taints", s.MinWorkers(1))
	default:
		return ""
	}
}

// checkFirstPool applies the rules for the pool that the service creates with the cluster.
func checkFirstPool(ps *Problems, s Spec) {
	const path = "pools[0]"
	pool := s.Pools[0]
	// The rule that workers must spread evenly already accounts for the number of zones.
	least := s.MinWorkers(1)
	if !s.OwnAccount() {
		least = s.MinWorkers(s.zonesOf(pool))
	}
	checkEvenSpread(ps, path, s, pool, least)
	if len(pool.Taints) > 0 {
		if lack := s.LacksWorkers(s.WithDefaults().Pools); lack != "" {
			ps.Add(path+".taints", "the first pool can have taints only if the cluster also has "+lack,
				"add a pool for the cluster's own pods, or remove the taints")
		}
	}
	if len(pool.Zones) > 0 && len(pool.Zones) < s.Network.ZoneCount() {
		ps.Add(path+".zones", "the first pool spans every zone of the cluster", "remove this key, or list another pool first")
	}
}

// checkPoolIDs checks the ids that the pools will have in the service. The service chooses the id of the default pool.
func checkPoolIDs(ps *Problems, s Spec, defaultPool, fix string) {
	taken := map[string]string{}
	for i, pool := range s.Pools {
		if pool.Name == defaultPool {
			continue
		}
		path, zones := index("pools", i)+".name", s.zonesOf(pool)
		if s.Offering().MachinePools {
			zones = 1
		}
		for zone, before := 0, len(*ps); zone < zones && len(*ps) == before; zone++ {
			switch id := NodePoolName(pool.Name, zone, zones); {
			case defaultPool != "" && KeptForDefaultPool(s.Product, id):
				ps.Add(path, fmt.Sprintf("the service reserves %q for the first pool", id), fix)
			case len(id) > 15 && len(pool.Name) <= 15:
				ps.Add(path, fmt.Sprintf("its node pool %q would be longer than 15 characters", id),
					"use at most 13 characters for a pool in several zones")
			case taken[id] != "" && taken[id] != pool.Name:
				ps.Add(path, fmt.Sprintf("its node pool %q would have the same name as a node pool of %q", id, taken[id]),
					"rename one of the pools")
			default:
				taken[id] = pool.Name
			}
		}
	}
}
