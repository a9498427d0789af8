package aws

import (
	"slices"
	"strconv"
)

// networkInterface belongs to a NAT gateway or to another service's machines.
// While it exists, its subnet and its groups cannot be deleted.
type networkInterface struct {
	entity
	Subnet, Owner, Type, Description string
	Groups                           []string
}

// PlaceInterface adds a network interface for owner to an existing subnet.
func (a *Account) PlaceInterface(region, owner, subnetID string, groups []string, t map[string]string) {
	n := a.Networks[region]
	n.Interfaces = append(n.Interfaces, &networkInterface{entity{interfaceKind.newID(), t}, subnetID, owner, "interface", owner, groups})
}

// RemoveInterfaces removes all the network interfaces of owner.
func (a *Account) RemoveInterfaces(region, owner string) {
	n := a.Networks[region]
	n.Interfaces = slices.DeleteFunc(n.Interfaces, func(i *networkInterface) bool { return i.Owner == owner })
}

func (n *network) interfaceRow(i *networkInterface) row {
	s := first(n.Subnets, func(s *subnet) bool { return s.ID == i.Subnet })
	r := i.newRow(field{"network-interface-id", "networkInterfaceId", i.ID}, field{"subnet-id", "subnetId", s.ID},
		field{"vpc-id", "vpcId", s.VPC}, field{"availability-zone", "availabilityZone", s.Zone}, field{"status", "status", "in-use"},
		field{"description", "description", i.Description}, field{"interface-type", "interfaceType", i.Type},
		field{"owner-id", "ownerId", AccountID}, field{"requester-managed", "requesterManaged", strconv.FormatBool(i.Type != "interface")})
	groups := element("groupSet")
	for _, id := range i.Groups {
		r.fields = append(r.fields, field{"group-id", "", id})
		groups.children = append(groups.children, element("item", text("groupId", id)))
	}
	r.nested = []node{groups}
	return r
}

func describeNetworkInterfaces(c *call) ([]node, error) {
	return c.describe(listing{"networkInterfaceSet", "NetworkInterfaceId", interfaceKind.missing,
		"tag network-interface-id subnet-id vpc-id availability-zone status description interface-type owner-id requester-managed group-id",
	}, rowsOf(c.network.Interfaces, c.network.interfaceRow))
}
