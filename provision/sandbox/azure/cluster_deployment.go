package azure

import (
	"encoding/json"
	"net/netip"
	"slices"
	"strings"
)

// serviceSubnets are the subnet names that Azure reserves for its own services.
var serviceSubnets = []string{"gatewaysubnet", "azurefirewallsubnet", "azurefirewallmanagementsubnet",
	"azurebastionsubnet", "routeserversubnet"}

// checkDeployment finds the errors that the RP does not check for, and that appear only when the machines are created.
func (w *cloud) checkDeployment(k *cluster) error {
	const failed, masters, reservedByAzure, nodePrefix = "DeploymentFailed", 3, 5, 23
	p := k.Properties
	if !networkName.MatchString(k.InfraID) {
		return invalid(failed, "InvalidResourceName: Resource name %s is invalid.", k.InfraID)
	}
	// In addition to the masters, the bootstrap machine, internal load balancer and private link service each use an address.
	needs := []int{masters + 3, p.Workers[0].Count}
	if p.Ingresses[0].Visibility == private {
		needs[1]++
	}
	for i, id := range k.subnetIDs() {
		s := w.Subnets.get(id)
		var delegations []json.RawMessage
		_ = json.Unmarshal(s.Properties.Delegations, &delegations) // A subnet that has none has no list.
		switch {
		case len(delegations) > 0 || slices.Contains(serviceSubnets, strings.ToLower(s.Name)):
			return invalid(failed, "Subnet %s is reserved for another service, and cannot hold a network interface.", id)
		case 1<<(32-s.span().Bits())-reservedByAzure < needs[i]:
			return invalid(failed, "SubnetIsFull: Subnet %s with address prefix %s does not have enough capacity.", s.Name, s.span())
		}
	}
	if 1<<(nodePrefix-netip.MustParsePrefix(p.Network.PodCIDR).Bits()) < masters+p.Workers[0].Count {
		return invalid(failed, "Minimum number of worker nodes have not been successfully created.")
	}
	return nil
}
