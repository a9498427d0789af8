package aws

import (
	"net/netip"
	"slices"
	"strconv"
	"strings"
)

const associationPrefix = "rtbassoc-"

var everywhere = netip.MustParsePrefix("0.0.0.0/0")

type routeTable struct {
	entity
	VPC string
	// Routes omits the local route and the endpoint routes, which are implied.
	Routes       []route
	Associations []association
}

// route leads to an internet gateway or a NAT gateway.
type route struct {
	Destination netip.Prefix
	Target      string
}

// association links a route table to a subnet. An empty Subnet marks the VPC's main route table.
type association struct{ ID, Subnet string }

func (t *routeTable) serves(subnetID string) bool {
	return slices.ContainsFunc(t.Associations, func(a association) bool { return a.Subnet == subnetID })
}

func (n *network) routesOf(vpcID, subnetID string) []route {
	if t := first(n.RouteTables, func(t *routeTable) bool { return t.serves(subnetID) }); t != nil {
		return t.Routes
	}
	return first(n.RouteTables, func(t *routeTable) bool { return t.VPC == vpcID && t.serves("") }).Routes
}

func (n *network) isPublic(vpcID, subnetID string) bool {
	g := n.gatewayOf(vpcID)
	return g != nil && slices.ContainsFunc(n.routesOf(vpcID, subnetID), func(r route) bool { return r.Target == g.ID })
}

func (n *network) hasEgress(s *subnet) bool {
	return slices.ContainsFunc(n.routesOf(s.VPC, s.ID), func(r route) bool {
		g, err := find(natKind, n.NATGateways, r.Target)
		return err == nil && r.Destination == everywhere && g.State == natAvailable && n.isPublic(g.VPC, g.Subnet)
	})
}

// routeState returns blackhole after the route's target has been deleted.
func (n *network) routeState(t *routeTable, r route) string {
	if g := n.gatewayOf(t.VPC); g != nil && g.ID == r.Target {
		return "active"
	}
	if g, err := find(natKind, n.NATGateways, r.Target); err == nil && g.holdsResources() {
		return "active"
	}
	return "blackhole"
}

func (n *network) routeTableRow(t *routeTable) row {
	r := t.newRow(field{"route-table-id", "routeTableId", t.ID}, field{"vpc-id", "vpcId", t.VPC}, field{"owner-id", "ownerId", AccountID})
	routes, associations := element("routeSet"), element("associationSet")
	add := func(set *node, item row) {
		set.children = append(set.children, item.xml("item"))
		for _, f := range item.fields {
			r.fields = append(r.fields, field{f.filter, "", f.value})
		}
	}
	addRoute := func(destination field, target, state, origin string) {
		to := field{"route.gateway-id", "gatewayId", target}
		if strings.HasPrefix(target, natKind.prefix) {
			to = field{"route.nat-gateway-id", "natGatewayId", target}
		}
		add(&routes, row{fields: []field{destination, to, {"route.state", "state", state}, {"", "origin", origin}}})
	}
	block := func(p netip.Prefix) field {
		return field{"route.destination-cidr-block", "destinationCidrBlock", p.String()}
	}

	addRoute(block(first(n.VPCs, func(v *vpc) bool { return v.ID == t.VPC }).CIDR), "local", "active", "CreateRouteTable")
	for _, each := range t.Routes {
		addRoute(block(each.Destination), each.Target, n.routeState(t, each), "CreateRoute")
	}
	for _, e := range n.Endpoints {
		if slices.Contains(e.RouteTables, t.ID) {
			addRoute(field{"", "destinationPrefixListId", e.PrefixList}, e.ID, "active", "CreateRoute")
		}
	}
	for _, a := range t.Associations {
		add(&associations, row{fields: []field{
			{"association.route-table-association-id", "routeTableAssociationId", a.ID},
			{"association.route-table-id", "routeTableId", t.ID},
			{"association.subnet-id", "subnetId", a.Subnet},
			{"association.main", "main", strconv.FormatBool(a.Subnet == "")},
		}, nested: []node{element("associationState", text("state", "associated"))}})
	}
	r.nested = []node{routes, associations}
	return r
}

func (c *call) routeTable() (*routeTable, error) {
	return find(routeTableKind, c.network.RouteTables, c.get("RouteTableId"))
}

func createRouteTable(c *call) ([]node, error) {
	t, err := createOnce(c, routeTableKind, c.network.RouteTables, func(c *call) (*routeTable, error) {
		v, err := c.vpc()
		if err != nil {
			return nil, err
		}
		e, err := c.newEntity(routeTableKind)
		if err != nil {
			return nil, err
		}
		t := &routeTable{entity: e, VPC: v.ID}
		c.network.RouteTables = append(c.network.RouteTables, t)
		return t, nil
	})
	if err != nil {
		return nil, err
	}
	return []node{c.network.routeTableRow(t).xml("routeTable"), optional("clientToken", c.get("ClientToken"))}, nil
}

func describeRouteTables(c *call) ([]node, error) {
	return c.describe(listing{"routeTableSet", "RouteTableId", routeTableKind.missing,
		`tag route-table-id vpc-id owner-id route.gateway-id route.nat-gateway-id route.state route.destination-cidr-block
		association.route-table-association-id association.route-table-id association.subnet-id association.main`,
	}, rowsOf(c.network.RouteTables, c.network.routeTableRow))
}

func deleteRouteTable(c *call) error {
	t, err := c.routeTable()
	if err != nil {
		return err
	}
	if len(t.Associations) > 0 {
		return dependencyViolation(routeTableKind, t.ID)
	}
	for _, e := range c.network.Endpoints {
		e.RouteTables = slices.DeleteFunc(e.RouteTables, func(id string) bool { return id == t.ID })
	}
	remove(&c.network.RouteTables, t.ID)
	return nil
}

// routeTarget returns the gateway that a CreateRoute call names, and its VPC.
func (c *call) routeTarget() (id, vpcID string, err error) {
	gatewayID, natID := c.get("GatewayId"), c.get("NatGatewayId")
	if (gatewayID == "") == (natID == "") {
		return "", "", invalid("InvalidParameterCombination", "The request must contain exactly one of gatewayId and natGatewayId")
	}
	if gatewayID != "" {
		g, err := find(gatewayKind, c.network.Gateways, gatewayID)
		if err != nil {
			return "", "", invalid("InvalidGatewayID.NotFound", "The gateway ID '%s' does not exist", gatewayID)
		}
		return g.ID, g.VPC, nil
	}
	g, err := find(natKind, c.network.NATGateways, natID)
	if err != nil || g.State != natPending && g.State != natAvailable {
		return "", "", invalid("InvalidNatGatewayID.NotFound", "The natGateway ID '%s' does not exist", natID)
	}
	return g.ID, g.VPC, nil
}

func createRoute(c *call) error {
	t, err := c.routeTable()
	if err != nil {
		return err
	}
	destination, err := c.cidr("DestinationCidrBlock")
	if err != nil {
		return err
	}
	target, vpcID, err := c.routeTarget()
	switch {
	case err != nil:
		return err
	case vpcID != t.VPC:
		return invalid("InvalidParameterValue", "route table %s and network gateway %s belong to different networks", t.ID, target)
	case Within(destination, first(c.network.VPCs, func(v *vpc) bool { return v.ID == t.VPC }).CIDR):
		return invalid("InvalidParameterValue",
			"The destination CIDR block %s is equal to or more specific than one of this VPC's CIDR blocks.", destination)
	case slices.Contains(t.Routes, route{destination, target}):
		return nil
	case slices.ContainsFunc(t.Routes, func(r route) bool { return r.Destination == destination }):
		return invalid("RouteAlreadyExists", "The route identified by %s already exists.", destination)
	}
	t.Routes = append(t.Routes, route{destination, target})
	return nil
}

// replaceRoute changes the target of a route that exists.
func replaceRoute(c *call) error {
	t, err := c.routeTable()
	if err != nil {
		return err
	}
	before := slices.Clone(t.Routes)
	if err := deleteRoute(c); err != nil {
		return invalid("InvalidParameterValue",
			"There is no route defined for '%s' in the route table. Use CreateRoute instead.", c.get("DestinationCidrBlock"))
	}
	if err = createRoute(c); err != nil {
		t.Routes = before
	}
	return err
}

func deleteRoute(c *call) error {
	t, err := c.routeTable()
	if err != nil {
		return err
	}
	destination, err := c.cidr("DestinationCidrBlock")
	if err != nil {
		return err
	}
	i := slices.IndexFunc(t.Routes, func(r route) bool { return r.Destination == destination })
	if i < 0 {
		return invalid("InvalidRoute.NotFound", "no route with destination-cidr-block %s in route table %s", destination, t.ID)
	}
	t.Routes = slices.Delete(t.Routes, i, i+1)
	return nil
}

func associateRouteTable(c *call) ([]node, error) {
	t, err := c.routeTable()
	if err != nil {
		return nil, err
	}
	s, err := c.subnet()
	current := func(t *routeTable) bool { return t.serves(s.ID) }
	switch {
	case err != nil:
		return nil, err
	case s.VPC != t.VPC:
		return nil, invalid("InvalidParameterValue", "Route table %s and subnet %s belong to different networks", t.ID, s.ID)
	case current(t):
	case slices.ContainsFunc(c.network.RouteTables, current):
		return nil, invalid("Resource.AlreadyAssociated",
			"the specified association for route table %s conflicts with an existing association", t.ID)
	default:
		t.Associations = append(t.Associations, association{ec2ID(associationPrefix), s.ID})
	}
	i := slices.IndexFunc(t.Associations, func(a association) bool { return a.Subnet == s.ID })
	return []node{text("associationId", t.Associations[i].ID), element("associationState", text("state", "associated"))}, nil
}

func disassociateRouteTable(c *call) error {
	id := c.get("AssociationId")
	for _, t := range c.network.RouteTables {
		i := slices.IndexFunc(t.Associations, func(a association) bool { return a.ID == id })
		if i < 0 {
			continue
		}
		if t.Associations[i].Subnet == "" {
			return invalid("InvalidParameterValue", "cannot disassociate the main route table association %s", id)
		}
		t.Associations = slices.Delete(t.Associations, i, i+1)
		return nil
	}
	return invalid("InvalidAssociationID.NotFound", "The association ID '%s' does not exist", id)
}
