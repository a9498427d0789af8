package azure

import (
	"cmp"
	"encoding/json"
	"net/netip"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/wire"
)

const vnetType = networkProvider + "/virtualNetworks"

// Properties of type json.RawMessage, here and in other resources, are kept and have no effect.
type vnet struct {
	header
	Properties struct {
		provisioned
		AddressSpace struct {
			Prefixes []string `json:"addressPrefixes"`
		} `json:"addressSpace"`
		Subnets []subnet `json:"subnets"`

		DHCP            json.RawMessage `json:"dhcpOptions,omitempty"`
		Peerings        json.RawMessage `json:"virtualNetworkPeerings,omitempty"`
		DDoSProtection  json.RawMessage `json:"enableDdosProtection,omitempty"`
		VMProtection    json.RawMessage `json:"enableVmProtection,omitempty"`
		PrivateEndpoint json.RawMessage `json:"privateEndpointVNetPolicies,omitempty"`
	} `json:"properties"`
}

func viewVNet(w *cloud, v *vnet) vnet {
	out := *v
	out.Properties.State, out.Properties.Subnets = w.stateOf(v.ID), []subnet{}
	for _, s := range w.Subnets.under(v.ID) {
		out.Properties.Subnets = append(out.Properties.Subnets, viewSubnet(w, s))
	}
	return out
}

// forbiddenRanges are multicast, broadcast, loopback, link-local and Azure's own DNS.
var forbiddenRanges = []string{"224.0.0.0/4", "255.255.255.255/32", "127.0.0.0/8", "169.254.0.0/16", "168.63.129.16/32"}

func parseRange(text string) (netip.Prefix, error) {
	prefix, err := netip.ParsePrefix(text)
	switch {
	case err != nil || !prefix.Addr().Is4():
		return prefix, invalid("InvalidAddressPrefixFormat", "Address prefix '%s' is not an IPv4 CIDR.", text)
	case prefix != prefix.Masked():
		return prefix, invalid("InvalidCIDRNotation", "The address prefix %s has host bits set. It should be %s.", text, prefix.Masked())
	case slices.ContainsFunc(forbiddenRanges, func(forbidden string) bool { return netip.MustParsePrefix(forbidden).Overlaps(prefix) }):
		return prefix, invalid("InvalidAddressPrefix", "The address prefix %s overlaps a range that a virtual network cannot have.", text)
	}
	return prefix, nil
}

func (v *vnet) holds(inner netip.Prefix) bool {
	return slices.ContainsFunc(v.Properties.AddressSpace.Prefixes, func(text string) bool {
		outer, err := parseRange(text)
		return err == nil && outer.Bits() <= inner.Bits() && outer.Contains(inner.Addr())
	})
}

// putVNet replaces the whole vnet: a subnet that the body omits is deleted.
func putVNet(c *call) (wire.Reply, error) {
	var v vnet
	if err := cmp.Or(c.decode(&v), c.admit(&v.header, headOf(c.VNets, c.id)), c.idle()); err != nil {
		return wire.Reply{}, err
	}
	if len(v.Name) < 2 || len(v.Name) > 64 {
		return wire.Reply{}, invalid("InvalidResourceName", "The name of a virtual network has 2 to 64 characters.")
	}
	if len(v.Properties.AddressSpace.Prefixes) == 0 {
		return wire.Reply{}, invalid("InvalidRequestFormat", "Virtual network %s needs an address space.", v.Name)
	}
	for _, text := range v.Properties.AddressSpace.Prefixes {
		if _, err := parseRange(text); err != nil {
			return wire.Reply{}, err
		}
	}
	wanted := v.Properties.Subnets
	v.Properties.Subnets = nil
	for _, old := range c.Subnets.under(v.ID) {
		if !slices.ContainsFunc(wanted, func(s subnet) bool { return strings.EqualFold(s.Name, old.Name) }) {
			if err := c.inUse(old.ID); err != nil {
				return wire.Reply{}, err
			}
			c.remove(old.ID)
		}
	}
	for _, s := range wanted {
		if err := c.admitSubnet(&v, &s); err != nil {
			return wire.Reply{}, err
		}
		c.Subnets.put(s.ID, &s)
	}
	for _, s := range c.Subnets.under(v.ID) {
		if err := c.checkOverlap(s); err != nil {
			return wire.Reply{}, err
		}
	}
	return accept(c, &c.VNets, &v, viewVNet)
}

// inUse returns an error if a network resource is in use, and so cannot be deleted.
func (w *cloud) inUse(id string) error {
	for _, s := range w.Subnets.all() {
		switch p := s.Properties; {
		case within(s.ID, id) && w.occupant(s.ID) != nil:
			return invalid("InUseSubnetCannotBeDeleted",
				"Subnet %s is in use by %s and cannot be deleted.", s.Name, w.occupant(s.ID).interfaceID())
		case p.RouteTable.is(id):
			return invalid("InUseRouteTableCannotBeDeleted", "Route table %s is in use by %s and cannot be deleted.", nameOf(id), s.ID)
		case p.SecurityGroup.is(id):
			return invalid("InUseNetworkSecurityGroupCannotBeDeleted",
				"Network security group %s is in use by %s and cannot be deleted.", nameOf(id), s.ID)
		case p.NATGateway.is(id):
			return invalid("CannotDeleteNatGatewayAssociatedToSubnet",
				"NAT gateway %s is in use by %s and cannot be deleted.", nameOf(id), s.ID)
		}
	}
	return nil
}
