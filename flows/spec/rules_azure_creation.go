package spec

import (
	"fmt"
	"net/netip"
	"slices"
)

const (
	aroMasters, maxAROWorkers  = 3, 50
	minAzureDisk, maxAzureDisk = 128, 4095
)

var newDomainFormat = newFormat(`^[a-z][-a-z0-9]`, "a domain that ARO accepts for a new cluster",
	"start it with a letter, and use at least two characters before any dot")

// checkNewARO applies the limits that ARO enforces at creation. An imported cluster may be older than these limits, or may
// report its MachineSets as its workers.
func checkNewARO(ps *Problems, s Spec) {
	if aroDomainFormat.matches(s.Domain) {
		ps.allow("domain", s.Domain, newDomainFormat)
	}
	pods, _ := netip.ParsePrefix(s.Network.PodCIDR)
	services, _ := netip.ParsePrefix(s.Network.ServiceCIDR)
	checkUnreserved(ps, "network.podCIDR", pods)
	checkUnreserved(ps, "network.serviceCIDR", services)
	if len(s.Pools) > 0 {
		checkAzureSize(ps, s, "pools[0].machineType", s.Pools[0].MachineType, false)
		ps.within("pools[0].replicas", s.Pools[0].Replicas, 2, maxAROWorkers)
		ps.within("pools[0].diskGiB", s.Pools[0].DiskGiB, minAzureDisk, maxAzureDisk)
	}
}

// checkAROCapacity checks that the ranges have room for the machines of a new cluster. ARO does not check this, so the
// install would fail late.
func checkAROCapacity(ps *Problems, s Spec) {
	s = s.WithDefaults()
	count := *s.Pools[0].Replicas
	if count > maxAROWorkers {
		return
	}
	// Each node uses a /23, so only the smallest range that ARO allows can run out.
	if pods, _ := netip.ParsePrefix(s.Network.PodCIDR); pods.Bits() == 18 && aroMasters+count > 32 {
		message := fmt.Sprintf("%s has room for 32 nodes, and the cluster has %d", pods, aroMasters+count)
		ps.Add("network.podCIDR", message, "use a /17 or larger")
	}
	workers, err := netip.ParsePrefix(s.Azure.WorkerSubnet)
	if _, need := s.AddressesNeeded(); err == nil && workers.Bits() <= smallestAzureSubnet && UsableAddresses(workers) < need {
		message := fmt.Sprintf("%s has %d free addresses, and the cluster needs %d", workers, UsableAddresses(workers), need)
		ps.Add("azure.workerSubnet", message, "use a larger range, or fewer workers")
	}
}

// UsableAddresses returns the number of free addresses in an empty IPv4 subnet. Azure reserves five.
func UsableAddresses(subnet netip.Prefix) int { return max(1<<min(max(32-subnet.Bits(), 0), 30)-5, 0) }

// AddressesNeeded returns the number of addresses that an ARO install uses in each subnet. The spec must have its defaults applied.
func (s Spec) AddressesNeeded() (controlPlane, workers int) {
	private := slices.DeleteFunc(s.defaultProfiles(), func(in Ingress) bool { return in.Visibility != Private })
	// The three additional addresses are for the bootstrap machine, the internal load balancer and the private link service.
	return aroMasters + 3, *s.Pools[0].Replicas + len(private)
}
