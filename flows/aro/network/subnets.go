package network

import (
	"context"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/aro/subscription"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision/azure"
)

// updateSubnet returns the command that changes an existing subnet.
func updateSubnet(id azure.ID, flags string) string {
	return strings.TrimSpace("az network vnet subnet update --ids " + spec.ShellWord(string(id)) + " " + flags)
}

// Prefixes parses the IPv4 ranges among the CIDRs.
func Prefixes(cidrs []string) (all []netip.Prefix) {
	for _, text := range cidrs {
		if prefix, err := netip.ParsePrefix(text); err == nil && prefix.Addr().Is4() {
			all = append(all, prefix)
		}
	}
	return all
}

// joined formats ranges as command arguments.
func joined(ranges []netip.Prefix) string { return strings.Trim(fmt.Sprint(ranges), "[]") }

// checkSubnets checks that a new cluster can be installed in an existing vnet.
func checkSubnets(ctx context.Context, check *flows.Check, s subscription.Session, needs Needs, found Found) {
	for _, subnet := range found.Subnets {
		if subnet.existing() {
			subnet.NetworkSubnet = needs.AtInstall(subnet.NetworkSubnet)
			checkExistingSubnet(check, s.Spec, subnet)
			continue
		}
		want, spaces := netip.MustParsePrefix(subnet.Value), Prefixes(found.Vnet.CIDRs)
		contains := func(space netip.Prefix) bool { return space.Contains(want.Addr()) && space.Bits() <= want.Bits() }
		if !slices.ContainsFunc(spaces, contains) {
			check.Problems.Add(subnet.Key, fmt.Sprintf("%s is outside the vnet, %v", want, spaces), "choose a range inside the vnet")
		}
		for _, other := range found.Vnet.Subnets {
			if !other.ID.Is(subnet.ID) && slices.ContainsFunc(Prefixes(other.CIDRs), want.Overlaps) {
				check.Problems.Add(subnet.Key, fmt.Sprintf("%s overlaps the subnet %s", want, other.ID.Name()), "choose a free range")
			}
		}
	}
	if spec.On(s.Spec.Azure.PreconfiguredNSG) {
		checkSecurityGroups(ctx, check, s.Azure, found.Subnets)
	}
}

func checkExistingSubnet(check *flows.Check, s spec.Spec, subnet Subnet) {
	key, name := subnet.Key, subnet.ID.Name()
	if subnet.State != "Succeeded" {
		check.Problems.Add(key, fmt.Sprintf("the subnet %s is in the state %s", name, subnet.State),
			"wait until it is Succeeded; if it is Failed, run: "+updateSubnet(subnet.ID, ""))
	}
	switch strings.ToLower(name) {
	case "gatewaysubnet", "azurefirewallsubnet", "azurefirewallmanagementsubnet", "azurebastionsubnet", "routeserversubnet":
		check.Problems.Add(key, "Azure reserves the subnet "+name+" for one of its own services",
			"use another subnet, or specify a CIDR to create a subnet")
	}
	if services := strings.Join(subnet.Delegations, ", "); len(subnet.Delegations) > 0 {
		check.Problems.Add(key, "the subnet "+name+" cannot contain machines, because it is delegated to "+services,
			"use another subnet, or run: "+updateSubnet(subnet.ID, "--remove delegations"))
	}
	checkRanges(check, s, subnet)
	switch preconfigured := spec.On(s.Azure.PreconfiguredNSG); {
	case preconfigured && subnet.SecurityGroup == "":
		check.Problems.Add(key, "the subnet "+name+" has no security group, and azure.preconfiguredNSG is set",
			"remove azure.preconfiguredNSG, or run: "+updateSubnet(subnet.ID, "--network-security-group NSG_ID"))
	case !preconfigured && subnet.SecurityGroup != "":
		check.Problems.Add(key, "the subnet "+name+" has the security group "+subnet.SecurityGroup.Name()+", and ARO would attach its own",
			"set azure.preconfiguredNSG, or use another subnet; or, if no other cluster uses this subnet, run: "+
				updateSubnet(subnet.ID, "--remove networkSecurityGroup"))
	}
}

func checkRanges(check *flows.Check, s spec.Spec, subnet Subnet) {
	name, ranges := subnet.ID.Name(), Prefixes(subnet.CIDRs)
	refuse := func(problem, newRanges string) {
		check.Problems.Add(subnet.Key, problem, "use another subnet, or run: "+updateSubnet(subnet.ID, "--address-prefixes "+newRanges))
	}
	for _, text := range subnet.CIDRs {
		// ARO treats the /64 of an IPv6 range as a subnet that is smaller than /27.
		if prefix, err := netip.ParsePrefix(text); err == nil && prefix.Addr().Is6() {
			refuse(fmt.Sprintf("the subnet %s has the IPv6 range %s, which ARO refuses", name, prefix), joined(ranges))
		}
	}
	free, tooSmall := -subnet.Used, false
	for _, prefix := range ranges {
		if free += spec.UsableAddresses(prefix); prefix.Bits() > 27 {
			tooSmall = true
			refuse(fmt.Sprintf("the subnet %s, %s, is too small, because ARO needs at least a /27", name, prefix), "LARGER_RANGE")
		}
		if reserved, overlaps := spec.Reserved(prefix); overlaps {
			refuse(fmt.Sprintf("the subnet %s overlaps %s, which OpenShift reserves", name, reserved), "RANGE")
		}
		for _, other := range [][2]string{{"network.podCIDR", s.Network.PodCIDR}, {"network.serviceCIDR", s.Network.ServiceCIDR}} {
			if key, cidr := other[0], other[1]; netip.MustParsePrefix(cidr).Overlaps(prefix) {
				check.Problems.Add(key, cidr+" overlaps the subnet "+name+", "+prefix.String(), "choose ranges that do not overlap")
			}
		}
	}
	if free < subnet.Addresses && len(ranges) > 0 && !tooSmall {
		problem := fmt.Sprintf("the subnet %s has %d free addresses, and the cluster needs %d", name, max(free, 0), subnet.Addresses)
		refuse(problem, "LARGER_RANGE")
	}
}
