package spec

import (
	"cmp"
	"fmt"
	"net/netip"
	"regexp"
	"strings"
)

const largestAzureRange, smallestAzureSubnet = 2, 27

var (
	azureSubnetFormat = azureIDFormat("a subnet's id", `Microsoft\.Network/virtualNetworks/[-\w.]{2,64}/subnets/[-\w.]{2,80}`,
		"Microsoft.Network/virtualNetworks/VNET/subnets/NAME")
	routeTableFormat     = azureIDFormat("a route table's id", `Microsoft\.Network/routeTables/[-\w.]{1,80}`, "Microsoft.Network/routeTables/NAME")
	routeTableNameFormat = format{regexp.MustCompile(`^[A-Za-z0-9]([-\w.]{0,78}\w)?$`), "a route table's name or id",
		"use up to 80 letters, digits and -_., or a whole id"}
)

// Reserved is the range that OpenShift's own network keeps and that the given one meets, if there is one.
func Reserved(prefix netip.Prefix) (netip.Prefix, bool) {
	for _, text := range []string{"100.64.0.0/16", "100.88.0.0/16", "169.254.169.0/29"} {
		if reserved := netip.MustParsePrefix(text); reserved.Overlaps(prefix) {
			return reserved, true
		}
	}
	return netip.Prefix{}, false
}

func (ps *Problems) unreserved(path string, prefix netip.Prefix) {
	if reserved, met := Reserved(prefix); met {
		ps.Add(path, fmt.Sprintf("%s overlaps %s, which OpenShift keeps for itself", prefix, reserved), "choose another range")
	}
}

// vnetRange checks the range of a vnet that is to be created. Azure refuses multicast, broadcast, loopback, link-local and its own DNS.
func (ps *Problems) vnetRange(text string) addressRange {
	r := ps.addressRange("network.cidr", text, defaultCIDR, largestAzureRange, smallestAzureSubnet-1)
	for _, barred := range []string{"224.0.0.0/4", "255.255.255.255/32", "127.0.0.0/8", "169.254.0.0/16", "168.63.129.16/32"} {
		if netip.MustParsePrefix(barred).Overlaps(r.prefix) {
			ps.Add(r.path, fmt.Sprintf("%s overlaps %s, which Azure does not allow in a vnet", r.prefix, barred), "choose another range")
			r.prefix = netip.Prefix{}
		}
	}
	return r
}

func (ps *Problems) azureNetwork(s Spec) {
	n, a := s.Network, s.Azure
	ps.unused("ARO spreads a cluster over its region's zones by itself", "remove it",
		setKey{"network.multiAZ", n.MultiAZ != nil}, setKey{"network.zones", len(n.Zones) > 0})
	ps.unused("is for clusters on AWS", "use azure.controlPlaneSubnet and azure.workerSubnet", setKey{"network.subnets", len(n.Subnets) > 0})
	ps.unused("ARO gives every node a /23", "remove it", setKey{"network.hostPrefix", n.HostPrefix != nil && *n.HostPrefix != defaultHostPrefix})

	service := ps.addressRange("network.serviceCIDR", n.ServiceCIDR, defaultServiceCIDR, 1, 22)
	pods := ps.addressRange("network.podCIDR", n.PodCIDR, defaultPodCIDR, 1, 18)
	ps.apart(service, pods)
	subnets := ps.azureSubnets(s)
	for _, subnet := range subnets {
		ps.unreserved(subnet.path, subnet.prefix)
	}
	for _, subnet := range subnets {
		before := len(*ps)
		ps.apart(subnet, service)
		if ps.apart(subnet, pods); len(*ps) > before {
			break
		}
	}

	if IsAzureID(a.RouteTable) {
		ps.resourceID("azure.routeTable", a.RouteTable, routeTableFormat, a.Subscription)
	} else {
		ps.optional("azure.routeTable", a.RouteTable, routeTableNameFormat)
	}
	if oneOf(ps, "azure.outboundType", a.OutboundType, false) && a.OutboundType == UserDefinedRouting {
		ps.userDefinedRouting(s)
	}
}

// azureSubnets gives the ranges of the subnets that are to be made.
func (ps *Problems) azureSubnets(s Spec) []addressRange {
	a := s.Azure
	var vnet addressRange
	if a.makesVnet() {
		vnet = ps.vnetRange(s.Network.CIDR)
	} else {
		ps.unused("is the range of a new vnet, but the subnets name an existing one", "remove it", setKey{"network.cidr", s.Network.CIDR != ""})
	}
	resolved := s.withAzureDefaults().Azure
	var made []addressRange
	for _, subnet := range []struct{ path, typed, resolved string }{
		{"azure.controlPlaneSubnet", a.ControlPlaneSubnet, resolved.ControlPlaneSubnet},
		{"azure.workerSubnet", a.WorkerSubnet, resolved.WorkerSubnet},
	} {
		switch {
		case IsAzureID(subnet.typed):
			ps.resourceID(subnet.path, subnet.typed, azureSubnetFormat, a.Subscription)
		case subnet.typed != "":
			r := ps.addressRange(subnet.path, subnet.typed, "10.0.0.0/23", largestAzureRange, smallestAzureSubnet)
			if r.prefix.IsValid() && vnet.prefix.IsValid() && (!vnet.prefix.Contains(r.prefix.Addr()) || r.prefix.Bits() < vnet.prefix.Bits()) {
				ps.Add(r.path, fmt.Sprintf("%s lies outside the vnet, %s", r.prefix, vnet.prefix), "choose a range inside it, or set network.cidr")
			}
			made = append(made, r)
		case !a.makesVnet():
			ps.Add(subnet.path, "is missing", "give the id of another subnet of that vnet, or a free range in it")
		case vnet.prefix.IsValid() && subnet.resolved == "":
			ps.Add(subnet.path, fmt.Sprintf("the other subnet leaves no room for it in %s", vnet.prefix), "give its range, or a larger network.cidr")
		case vnet.prefix.IsValid():
			made = append(made, addressRange{vnet.path, vnet.typed, netip.MustParsePrefix(subnet.resolved)})
		}
	}
	if len(made) == 2 {
		ps.apart(made[0], made[1])
	}
	if azureSubnetFormat.pattern.MatchString(a.ControlPlaneSubnet) && azureSubnetFormat.pattern.MatchString(a.WorkerSubnet) {
		if strings.EqualFold(a.ControlPlaneSubnet, a.WorkerSubnet) {
			ps.Add("azure.workerSubnet", "is the control plane's subnet", "use another subnet of that vnet")
		} else if !strings.EqualFold(vnetOf(a.ControlPlaneSubnet), vnetOf(a.WorkerSubnet)) {
			ps.Add("azure.workerSubnet", "lies in another vnet than the control plane's subnet", "use two subnets of one vnet")
		}
	}
	return made
}

func (ps *Problems) userDefinedRouting(s Spec) {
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
