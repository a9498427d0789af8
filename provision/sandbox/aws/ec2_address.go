package aws

import (
	"net/netip"
	"slices"
	"strings"
)

type address struct {
	entity
	PublicIP netip.Addr
}

// userOf returns the NAT gateway that uses an address, or nil.
func (n *network) userOf(a *address) *natGateway {
	return first(n.NATGateways, func(g *natGateway) bool { return g.Address == a.ID && g.holdsResources() })
}

func (n *network) addressRow(a *address) row {
	r := a.newRow(field{"allocation-id", "allocationId", a.ID}, field{"public-ip", "publicIp", a.PublicIP.String()},
		field{"domain", "domain", "vpc"})
	if g := n.userOf(a); g != nil {
		r.fields = append(r.fields, field{"network-interface-id", "networkInterfaceId", g.Interface},
			field{"association-id", "associationId", "eipassoc-" + strings.TrimPrefix(g.ID, natKind.prefix)})
	}
	return r
}

// freeIP returns the next unused address from a reserved range, so that it is never a real host's address.
func (n *network) freeIP() netip.Addr {
	ip := netip.AddrFrom4([4]byte{198, 18, 0, 1})
	for slices.ContainsFunc(n.Addresses, func(a *address) bool { return a.PublicIP == ip }) {
		ip = ip.Next()
	}
	return ip
}

func allocateAddress(c *call) ([]node, error) {
	e, err := c.newEntity(addressKind)
	if err != nil {
		return nil, err
	}
	if !c.account.hasRoom(addressQuota, len(c.network.Addresses)) {
		return nil, invalid("AddressLimitExceeded", "The maximum number of addresses has been reached.")
	}
	a := &address{e, c.network.freeIP()}
	c.network.Addresses = append(c.network.Addresses, a)
	return []node{text("allocationId", a.ID), text("publicIp", a.PublicIP.String()), text("domain", "vpc")}, nil
}

// balancerAddressRows returns the addresses of the clusters' load balancers in public subnets. EC2 lists them with the
// account's own addresses, but they do not count against the quota.
func (n *network) balancerAddressRows() (rows []row) {
	ip := netip.AddrFrom4([4]byte{198, 19, 0, 0})
	for _, i := range n.Interfaces {
		s := first(n.Subnets, func(s *subnet) bool { return s.ID == i.Subnet })
		if i.Type == "interface" && n.isPublic(s.VPC, s.ID) {
			ip = ip.Next()
			r := n.addressRow(&address{entity{ID: addressKind.prefix + strings.TrimPrefix(i.ID, interfaceKind.prefix)}, ip})
			r.fields = append(r.fields, field{"network-interface-id", "networkInterfaceId", i.ID}, field{"", "serviceManaged", "nlb"})
			rows = append(rows, r)
		}
	}
	return rows
}

func describeAddresses(c *call) ([]node, error) {
	rows := append(rowsOf(c.network.Addresses, c.network.addressRow), c.network.balancerAddressRows()...)
	return c.describe(listing{"addressesSet", "AllocationId", addressKind.missing,
		"tag allocation-id public-ip domain network-interface-id association-id"}, rows)
}

func releaseAddress(c *call) error {
	a, err := find(addressKind, c.network.Addresses, c.get("AllocationId"))
	if err != nil {
		return err
	}
	if c.network.userOf(a) != nil {
		return invalid("InvalidIPAddress.InUse", "Address %s is in use.", a.PublicIP)
	}
	remove(&c.network.Addresses, a.ID)
	return nil
}
