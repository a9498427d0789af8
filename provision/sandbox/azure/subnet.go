package azure

import (
	"cmp"
	"encoding/json"
	"net/netip"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/wire"
)

type subnet struct {
	header
	Properties struct {
		provisioned
		Prefix           string      `json:"addressPrefix,omitempty"`
		Prefixes         []string    `json:"addressPrefixes,omitempty"`
		RouteTable       *reference  `json:"routeTable,omitempty"`
		SecurityGroup    *reference  `json:"networkSecurityGroup,omitempty"`
		NATGateway       *reference  `json:"natGateway,omitempty"`
		IPConfigurations []reference `json:"ipConfigurations,omitempty"`
		EndpointPolicies string      `json:"privateEndpointNetworkPolicies"`
		LinkPolicies     string      `json:"privateLinkServiceNetworkPolicies"`

		ServiceEndpoints json.RawMessage `json:"serviceEndpoints,omitempty"`
		Delegations      json.RawMessage `json:"delegations,omitempty"`
		DefaultOutbound  json.RawMessage `json:"defaultOutboundAccess,omitempty"`
	} `json:"properties"`
}

// span returns the first range of a validated subnet.
func (s *subnet) span() netip.Prefix {
	if len(s.Properties.Prefixes) > 0 {
		return netip.MustParsePrefix(s.Properties.Prefixes[0])
	}
	return netip.MustParsePrefix(s.Properties.Prefix)
}

func viewSubnet(w *cloud, s *subnet) subnet {
	out := *s
	out.Properties.State = w.stateOf(s.ID)
	if k := w.occupant(s.ID); k != nil {
		out.Properties.IPConfigurations = []reference{{k.interfaceID()}}
	}
	return out
}

// occupant returns a cluster that has machines in the subnet, or nil.
func (w *cloud) occupant(subnetID string) *cluster {
	return w.Clusters.find(func(k *cluster) bool {
		return k.Deployed && slices.ContainsFunc(k.subnetIDs(), func(id string) bool { return strings.EqualFold(id, subnetID) })
	})
}

// attached lists the subnets that use a route table, security group or NAT gateway.
func (w *cloud) attached(id string) []reference {
	var all []reference
	for _, s := range w.Subnets.all() {
		if p := s.Properties; p.RouteTable.is(id) || p.SecurityGroup.is(id) || p.NATGateway.is(id) {
			all = append(all, reference{s.ID})
		}
	}
	return all
}

func putSubnet(c *call) (wire.Reply, error) {
	var s subnet
	if err := cmp.Or(c.decode(&s), c.match(headOf(c.Subnets, c.id).Etag), c.idle()); err != nil {
		return wire.Reply{}, err
	}
	v := c.VNets.get(topOf(c.id))
	s.Name = nameOf(c.id)
	if err := c.admitSubnet(v, &s); err != nil {
		return wire.Reply{}, err
	}
	if err := c.checkOverlap(&s); err != nil {
		return wire.Reply{}, err
	}
	v.touch()
	return accept(c, &c.Subnets, &s, viewSubnet)
}

// childOf returns the header of a child resource. An existing child keeps the letter case of its id.
func childOf[T resource](t table[T], parent header, collection, name string) (header, error) {
	id := parent.ID + "/" + collection + "/" + name
	h := header{ID: cmp.Or(headOf(t, id).ID, id), Type: parent.Type + "/" + collection}
	h.Name = nameOf(h.ID)
	h.touch()
	if !networkName.MatchString(name) {
		return h, invalid("InvalidResourceName", "Resource name '%s' is invalid.", name)
	}
	return h, nil
}

func (c *call) admitSubnet(v *vnet, s *subnet) (err error) {
	if s.header, err = childOf(c.Subnets, v.header, "subnets", s.Name); err != nil {
		return err
	}
	p := &s.Properties
	ranges := slices.DeleteFunc(append([]string{p.Prefix}, p.Prefixes...), func(text string) bool { return text == "" })
	if len(ranges) != 1 || slices.Contains(p.Prefixes, "") {
		return invalid("NoAddressPrefixOrPoolProvided", "Subnet %s needs exactly one address prefix.", s.Name)
	}
	span, err := parseRange(ranges[0])
	switch old := c.Subnets.get(s.ID); {
	case err != nil:
		return err
	case span.Bits() > 29:
		return invalid("NetcfgInvalidSubnet", "Subnet '%s' is smaller than /29.", s.Name)
	case !v.holds(span):
		return invalid("NetcfgSubnetRangeOutsideVnet", "The range of subnet '%s' is outside that of virtual network '%s'.", s.Name, v.Name)
	case old != nil && old.span() != span && c.occupant(s.ID) != nil:
		return invalid("InUseSubnetCannotBeUpdated", "Subnet %s is in use and cannot be updated.", s.Name)
	}
	p.IPConfigurations, p.EndpointPolicies, p.LinkPolicies = nil, cmp.Or(p.EndpointPolicies, "Disabled"), cmp.Or(p.LinkPolicies, "Enabled")
	return cmp.Or(attach(c, c.RouteTables, p.RouteTable, v), attach(c, c.SecurityGroups, p.SecurityGroup, v),
		attach(c, c.NATGateways, p.NATGateway, v))
}

func attach[T resource](c *call, t table[T], r *reference, v *vnet) error {
	if r == nil {
		return nil
	}
	h := headOf(t, r.ID)
	if h.Location != v.Location || c.stateOf(h.ID) == deleting {
		return invalid("InvalidResourceReference", "Resource %s referenced by resource %s was not found in the same region.", r.ID, v.ID)
	}
	r.ID = h.ID
	return c.join(h.Type, h.ID)
}

func (w *cloud) checkOverlap(s *subnet) error {
	for _, other := range w.Subnets.under(topOf(s.ID)) {
		if other.ID != s.ID && other.span().Overlaps(s.span()) {
			return invalid("NetcfgSubnetRangesOverlap", "The range of subnet '%s' overlaps that of subnet '%s'.", s.Name, other.Name)
		}
	}
	return nil
}
