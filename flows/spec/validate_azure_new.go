package spec

import (
	"fmt"
	"net/netip"
	"regexp"
	"slices"
)

const aroMasters, mostAROWorkers = 3, 50

var newDomainFormat = format{regexp.MustCompile(`^[a-z][-a-z0-9]`), "a domain that ARO takes for a new cluster",
	"start it with a letter, and use at least two characters before any dot"}

// aroLimits are those that ARO sets at creation. An imported cluster may predate them, or show its MachineSets as its workers.
func (ps *Problems) aroLimits(s Spec) {
	if aroDomainFormat.pattern.MatchString(s.Domain) {
		ps.optional("domain", s.Domain, newDomainFormat)
	}
	pods, _ := netip.ParsePrefix(s.Network.PodCIDR)
	services, _ := netip.ParsePrefix(s.Network.ServiceCIDR)
	ps.unreserved("network.podCIDR", pods)
	ps.unreserved("network.serviceCIDR", services)
	if len(s.Pools) > 0 {
		ps.azureSize("pools[0].machineType", s.Pools[0].MachineType, false, s.Version)
		ps.within("pools[0].replicas", s.Pools[0].Replicas, 2, mostAROWorkers)
		ps.within("pools[0].diskGiB", s.Pools[0].DiskGiB, leastAzureDisk, largestAzureDisk)
	}
}

// aroCapacity checks that the ranges have room for the machines of a new cluster. ARO does not, and the install fails late.
func (ps *Problems) aroCapacity(s Spec) {
	s = s.withAzureDefaults()
	count := *s.Pools[0].Replicas
	if count > mostAROWorkers {
		return
	}
	// Each node takes a /23, so only the smallest range that ARO allows can run out.
	if pods, _ := netip.ParsePrefix(s.Network.PodCIDR); pods.Bits() == 18 && aroMasters+count > 32 {
		ps.Add("network.podCIDR", fmt.Sprintf("%s has room for 32 nodes, and the cluster has %d", pods, aroMasters+count), "use a /17 or larger")
	}
	workers, err := netip.ParsePrefix(s.Azure.WorkerSubnet)
	if _, need := s.AddressesNeeded(); err == nil && workers.Bits() <= smallestAzureSubnet && UsableAddresses(workers) < need {
		ps.Add("azure.workerSubnet", fmt.Sprintf("%s has %d free addresses, and the cluster needs %d", workers, UsableAddresses(workers), need),
			"use a larger range, or fewer workers")
	}
}

// UsableAddresses counts those of an empty IPv4 subnet. Azure keeps five.
func UsableAddresses(subnet netip.Prefix) int { return max(1<<min(max(32-subnet.Bits(), 0), 30)-5, 0) }

// AddressesNeeded counts what the install of an ARO cluster takes in each subnet. The spec must have its defaults.
func (s Spec) AddressesNeeded() (controlPlane, workers int) {
	private := slices.DeleteFunc(s.defaultProfiles(), func(in Ingress) bool { return in.Visibility != Private })
	// Beside the masters there are the bootstrap machine, the internal load balancer and the private link service.
	return aroMasters + 3, *s.Pools[0].Replicas + len(private)
}
