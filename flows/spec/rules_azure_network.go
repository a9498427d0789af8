package spec

import (
	"cmp"
	"fmt"
	"net/netip"
	"strings"
)

const largestAzureRange, smallestAzureSubnet = 2, 27

// Reserved returns a range that OpenShift's own network uses on ARO, if the given range overlaps one.
func Reserved(prefix netip.Prefix) (netip.Prefix, bool) {
	for _, text := range []string{"100.64.0.0/16", "100.88.0.0/16", "169.254.169.0/29"} {
		if reserved := netip.MustParsePrefix(text); reserved.Overlaps(prefix) {
			return reserved, true
		}
	}
	return netip.Prefix{}, false
}

func checkUnreserved(ps *Problems, path string, prefix netip.Prefix) {
	if reserved, met := Reserved(prefix); met {
		ps.Add(path, fmt.Sprintf("%s overlaps %s, which OpenShift reserves", prefix, reserved), "choose another range")
	}
}

// checkVnetRange checks the range of a vnet that is to be created. Azure refuses multicast, broadcast, loopback, link-local and its own DNS.
func checkVnetRange(ps *Problems, text string) addressRange {
	r := checkRange(ps, "network.cidr", text, defaultCIDR, largestAzureRange, smallestAzureSubnet-1)
	for _, barred := range []string{"224.0.0.0/4", "255.255.255.255/32", "127.0.0.0/8", "169.254.0.0/16", "168.63.129.16/32"} {
		if netip.MustParsePrefix(barred).Overlaps(r.prefix) {
			ps.Add(r.path, fmt.Sprintf("%s overlaps %s, which Azure does not allow in a vnet", r.prefix, barred), "choose another range")
			r.prefix = netip.Prefix{}
		}
	}
	return r
}

func checkAzureNetwork(ps *Problems, s Spec) {
	n, a := s.Network, s.Azure
	service := checkRange(ps, "network.serviceCIDR", n.ServiceCIDR, defaultServiceCIDR, 1, 22)
	pods := checkRange(ps, "network.podCIDR", n.PodCIDR, defaultPodCIDR, 1, 18)
	checkNoOverlap(ps, service, pods)
	subnets := checkAzureSubnets(ps, s)
	for _, subnet := range subnets {
		checkUnreserved(ps, subnet.path, subnet.prefix)
	}
	for _, subnet := range subnets {
		before := len(*ps)
		checkNoOverlap(ps, subnet, service)
		if checkNoOverlap(ps, subnet, pods); len(*ps) > before {
			break
		}
	}

	if a.OutboundType == UserDefinedRouting {
		checkUserDefinedRouting(ps, s)
	}
}

// checkAzureSubnets returns the ranges of the subnets that are to be created.
func checkAzureSubnets(ps *Problems, s Spec) []addressRange {
	a := s.Azure
	var vnet addressRange
	if a.createsVnet() {
		vnet = checkVnetRange(ps, s.Network.CIDR)
	} else {
		ps.addIf(s.Network.CIDR != "", "network.cidr", "is the range of a new vnet, but the subnets name an existing one", "remove it")
	}
	resolved := s.WithDefaults().Azure
	var made []addressRange
	for _, subnet := range []struct{ path, typed, resolved string }{
		{"azure.controlPlaneSubnet", a.ControlPlaneSubnet, resolved.ControlPlaneSubnet},
		{"azure.workerSubnet", a.WorkerSubnet, resolved.WorkerSubnet},
	} {
		switch {
		case IsAzureID(subnet.typed):
			checkResourceID(ps, s, subnet.path, subnet.typed, azureSubnetFormat)
		case subnet.typed != "":
			r := checkRange(ps, subnet.path, subnet.typed, "10.0.0.0/23", largestAzureRange, smallestAzureSubnet)
			if r.prefix.IsValid() && vnet.prefix.IsValid() && (!vnet.prefix.Contains(r.prefix.Addr()) || r.prefix.Bits() < vnet.prefix.Bits()) {
				ps.Add(r.path, fmt.Sprintf("%s is outside the vnet, %s", r.prefix, vnet.prefix), "choose a range inside it, or set network.cidr")
			}
			made = append(made, r)
		case !a.createsVnet():
			ps.Add(subnet.path, "is missing", "give the id of another subnet of that vnet, or a free range in it")
		case vnet.prefix.IsValid() && subnet.resolved == "":
			ps.Add(subnet.path, fmt.Sprintf("the other subnet leaves no room for it in %s", vnet.prefix), "give its range, or a larger network.cidr")
		case vnet.prefix.IsValid():
			made = append(made, addressRange{vnet.path, vnet.typed, netip.MustParsePrefix(subnet.resolved)})
		}
	}
	if len(made) == 2 {
		checkNoOverlap(ps, made[0], made[1])
	}
	if azureSubnetFormat.matches(a.ControlPlaneSubnet) && azureSubnetFormat.matches(a.WorkerSubnet) {
		if strings.EqualFold(a.ControlPlaneSubnet, a.WorkerSubnet) {
			ps.Add("azure.workerSubnet", "is the control plane's subnet", "use another subnet of that vnet")
		} else if !strings.EqualFold(vnetOf(a.ControlPlaneSubnet), vnetOf(a.WorkerSubnet)) {
			ps.Add("azure.workerSubnet", "is in another vnet than the control plane's subnet", "use two subnets of one vnet")
		}
	}
	return made
}

func checkUserDefinedRouting(ps *Problems, s Spec) {
	api := cmp.Or(s.API.Visibility, Public)
	if api == Public || cmp.Or(s.IngressVisibility(), api) == Public {
		ps.Add("azure.outboundType", "UserDefinedRouting needs a private API and a private default ingress", "make both Private, or use Loadbalancer")
	}
	for i, in := range s.Ingress {
		// The service sorts the profiles by name, and takes the first for the default.
		if in.Visibility == Public && in.Name < DefaultIngress {
			ps.Add(index("ingress", i)+".name", "with UserDefinedRouting, a public profile whose name sorts before default makes ARO refuse every later change",
				"choose a later name, such as public")
		}
	}
}
