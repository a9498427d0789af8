package aro

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision/azure"
)

// updateSubnet is the command that changes an existing subnet.
func updateSubnet(id azure.ID, flags string) string {
	return strings.TrimSpace("az network vnet subnet update --ids " + spec.ShellWord(string(id)) + " " + flags)
}

// checkExistingSubnet finds what keeps ARO from installing a cluster that needs so many addresses in it.
func (f *preflight) checkExistingSubnet(check *flows.Check, key string, subnet azure.NetworkSubnet, addresses int) {
	name := subnet.ID.Name()
	refuse := func(message, fix string) {
		check.Problems.Add(key, message, fix)
	}
	if subnet.State != "Succeeded" {
		refuse(fmt.Sprintf("the subnet %s is in the state %s", name, subnet.State),
			"wait until it is Succeeded; if it is Failed, run: "+updateSubnet(subnet.ID, ""))
	}
	reserved := []string{"gatewaysubnet", "azurefirewallsubnet", "azurefirewallmanagementsubnet", "azurebastionsubnet", "routeserversubnet"}
	if slices.Contains(reserved, strings.ToLower(name)) {
		refuse("Azure reserves the subnet "+name+" for one of its own services", "use another subnet, or give a range to have one created")
	}
	if len(subnet.Delegations) > 0 {
		refuse(fmt.Sprintf("the subnet %s cannot hold machines, since it is delegated to %s", name, strings.Join(subnet.Delegations, ", ")),
			"use another subnet, or run: "+updateSubnet(subnet.ID, "--remove delegations"))
	}
	f.checkRanges(check, key, subnet, addresses)
	switch preconfigured := spec.On(f.spec.Azure.PreconfiguredNSG); {
	case preconfigured && subnet.SecurityGroup == "":
		refuse("the subnet "+name+" has no security group, and azure.preconfiguredNSG is set",
			"remove that key, or run: "+updateSubnet(subnet.ID, "--network-security-group NSG_ID"))
	case !preconfigured && subnet.SecurityGroup != "":
		refuse(fmt.Sprintf("the subnet %s has the security group %s, and ARO would attach its own", name, subnet.SecurityGroup.Name()),
			"set azure.preconfiguredNSG, or use another subnet; or, if no other cluster uses this one, run: "+
				updateSubnet(subnet.ID, "--remove networkSecurityGroup"))
	}
}

func (f *preflight) checkRanges(check *flows.Check, key string, subnet azure.NetworkSubnet, addresses int) {
	name, ranges := subnet.ID.Name(), prefixes(subnet.CIDRs)
	change := func(to string) string {
		return "use another subnet, or run: " + updateSubnet(subnet.ID, "--address-prefixes "+to)
	}
	for _, text := range subnet.CIDRs {
		// ARO takes the /64 of an IPv6 range for a subnet that is smaller than /27.
		if prefix, err := netip.ParsePrefix(text); err == nil && prefix.Addr().Is6() {
			check.Problems.Add(key, fmt.Sprintf("the subnet %s has the IPv6 range %s, which ARO refuses", name, prefix), change(joined(ranges)))
		}
	}
	free, tooSmall := -subnet.Used, false
	for _, prefix := range ranges {
		if free += spec.UsableAddresses(prefix); prefix.Bits() > 27 {
			tooSmall = true
			check.Problems.Add(key, fmt.Sprintf("the subnet %s, %s, is too small, since ARO needs a /27", name, prefix), change("LARGER_RANGE"))
		}
		if reserved, met := spec.Reserved(prefix); met {
			check.Problems.Add(key, fmt.Sprintf("the subnet %s overlaps %s, which OpenShift keeps for itself", name, reserved), change("RANGE"))
		}
		for _, other := range [][2]string{{"network.podCIDR", f.spec.Network.PodCIDR}, {"network.serviceCIDR", f.spec.Network.ServiceCIDR}} {
			if netip.MustParsePrefix(other[1]).Overlaps(prefix) {
				check.Problems.Add(other[0], fmt.Sprintf("%s overlaps the subnet %s, %s", other[1], name, prefix), "choose ranges that do not overlap")
			}
		}
	}
	if free < addresses && len(ranges) > 0 && !tooSmall {
		check.Problems.Add(key, fmt.Sprintf("the subnet %s has %d free addresses, and the cluster needs %d", name, max(free, 0), addresses),
			change("LARGER_RANGE"))
	}
}

// joined gives ranges as the words of a command.
func joined(ranges []netip.Prefix) string { return strings.Trim(fmt.Sprint(ranges), "[]") }
