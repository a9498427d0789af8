package aws

import (
	"slices"
	"strings"
	"time"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/clock"
)

// endpointDeletion is how long an interface endpoint keeps its network interfaces after a delete.
const endpointDeletion = 3 * time.Minute

// interfaceServices are the services for which the simulator supports an interface endpoint.
var interfaceServices = []string{"guardduty-data", "sts", "ec2", "ecr.api", "ecr.dkr", "kms"}

// gatewayServices maps each service that has a gateway endpoint to its prefix list.
var gatewayServices = map[string]string{"s3": "pl-7ba54012", "dynamodb": "pl-4ca54025"}

type endpoint struct {
	entity
	VPC, Service, PrefixList string
	RouteTables              []string
	Created                  time.Time
	// Only an interface endpoint has subnets and interfaces. It has no prefix list.
	Subnets, Interfaces []string  `json:",omitempty"`
	Deleted             time.Time `json:",omitzero"`
}

func (e *endpoint) row() row {
	// The state is in lower case on the wire, though the SDK's constants are not.
	state, endpointType := "available", "Gateway"
	if e.PrefixList == "" {
		endpointType = "Interface"
	}
	if !e.Deleted.IsZero() {
		state = "deleting"
	}
	r := e.newRow(field{"vpc-endpoint-id", "vpcEndpointId", e.ID}, field{"vpc-id", "vpcId", e.VPC},
		field{"service-name", "serviceName", e.Service}, field{"vpc-endpoint-state", "state", state},
		field{"vpc-endpoint-type", "vpcEndpointType", endpointType}, field{"", "ownerId", AccountID})
	r.nested = []node{texts("routeTableIdSet", "item", e.RouteTables), timestamp("creationTimestamp", e.Created),
		texts("subnetIdSet", "item", e.Subnets), texts("networkInterfaceIdSet", "item", e.Interfaces)}
	return r
}

func createEndpoint(c *call) ([]node, error) {
	e, err := createOnce(c, endpointKind, c.network.Endpoints, newEndpoint)
	if err != nil {
		return nil, err
	}
	return []node{e.row().xml("vpcEndpoint"), optional("clientToken", c.get("ClientToken"))}, nil
}

func newEndpoint(c *call) (*endpoint, error) {
	v, err := c.vpc()
	if err != nil {
		return nil, invalid("InvalidVpcId.NotFound", "The Vpc Id '%s' does not exist", c.get("VpcId"))
	}
	e := &endpoint{VPC: v.ID, Service: c.get("ServiceName"), RouteTables: c.list("RouteTableId"), Created: c.Now}
	service, local := strings.CutPrefix(e.Service, "com.amazonaws."+c.region.Name+".")
	e.PrefixList = gatewayServices[service]
	e.entity, err = c.newEntity(endpointKind)
	switch {
	case err != nil:
		return nil, err
	case c.get("VpcEndpointType") == "Interface" && local && slices.Contains(interfaceServices, service):
		return e, c.addInterfaceEndpoint(e)
	case c.getOr("VpcEndpointType", "Gateway") != "Gateway":
		return nil, invalid("InvalidParameter", "The sandbox has no endpoint of that type for '%s'.", e.Service)
	case !local || e.PrefixList == "":
		return nil, invalid("InvalidServiceName", "The Vpc Endpoint Service '%s' does not exist", e.Service)
	}
	if err := c.checkEndpointTables(e, e.RouteTables); err != nil {
		return nil, err
	}
	c.network.Endpoints = append(c.network.Endpoints, e)
	return e, nil
}

func (c *call) checkEndpointTables(e *endpoint, tables []string) error {
	for _, id := range tables {
		if t, err := find(routeTableKind, c.network.RouteTables, id); err != nil || t.VPC != e.VPC {
			return invalid("InvalidRouteTableId.NotFound", "The Route Table Id '%s' does not exist in %s", id, e.VPC)
		}
		sameRoute := func(o *endpoint) bool { return o.Service == e.Service && slices.Contains(o.RouteTables, id) }
		if slices.ContainsFunc(c.network.Endpoints, sameRoute) {
			return invalid("RouteAlreadyExists",
				"route table %s already has a route with destination-prefix-list-id %s", id, e.PrefixList)
		}
	}
	return nil
}

// modifyEndpoint only changes a gateway endpoint's route tables.
func modifyEndpoint(c *call) error {
	e, err := find(endpointKind, c.network.Endpoints, c.get("VpcEndpointId"))
	if err != nil {
		return err
	}
	added, removed := c.list("AddRouteTableId"), c.list("RemoveRouteTableId")
	if e.PrefixList == "" || len(added)+len(removed) == 0 {
		return invalid("InvalidParameter", "The sandbox can only change the route tables of a gateway endpoint.")
	}
	if err := c.checkEndpointTables(e, added); err != nil {
		return err
	}
	e.RouteTables = slices.DeleteFunc(append(e.RouteTables, added...), func(id string) bool { return slices.Contains(removed, id) })
	return nil
}

func (c *call) addInterfaceEndpoint(e *endpoint) error {
	n, groups := c.network, c.list("SecurityGroupId")
	for _, id := range groups {
		if !c.account.HasSecurityGroup(c.region.Name, e.VPC, id) {
			return groupKind.missing(id)
		}
	}
	for _, id := range c.list("SubnetId") {
		if s, err := find(subnetKind, n.Subnets, id); err != nil || s.VPC != e.VPC {
			return subnetKind.missing(id)
		}
		i := &networkInterface{entity{ID: interfaceKind.newID()}, id, e.ID, "vpc_endpoint", "VPC Endpoint Interface " + e.ID, groups}
		n.Interfaces, e.Subnets, e.Interfaces = append(n.Interfaces, i), append(e.Subnets, id), append(e.Interfaces, i.ID)
	}
	n.Endpoints = append(n.Endpoints, e)
	return nil
}

func (n *network) settleEndpoints(now clock.Clock) bool {
	changed := false
	for _, e := range slices.Clone(n.Endpoints) {
		if !e.Deleted.IsZero() && now.Passed(e.Deleted, endpointDeletion) {
			n.Interfaces = slices.DeleteFunc(n.Interfaces, func(i *networkInterface) bool { return i.Owner == e.ID })
			remove(&n.Endpoints, e.ID)
			changed = true
		}
	}
	return changed
}

func describeEndpoints(c *call) ([]node, error) {
	return c.describe(listing{"vpcEndpointSet", "VpcEndpointId", endpointKind.missing,
		"tag vpc-endpoint-id vpc-id service-name vpc-endpoint-state vpc-endpoint-type"}, rowsOf(c.network.Endpoints, (*endpoint).row))
}

// deleteEndpoints reports failures in the body of a 200 reply, as EC2 does.
func deleteEndpoints(c *call) ([]node, error) {
	failures := element("unsuccessful")
	for _, id := range c.list("VpcEndpointId") {
		switch e, err := find(endpointKind, c.network.Endpoints, id); {
		case err != nil:
			failures.children = append(failures.children, element("item", text("resourceId", id),
				element("error", text("code", "InvalidVpcEndpoint.NotFound"),
					text("message", "The Vpc Endpoint Id '"+id+"' does not exist"))))
		case e.PrefixList != "":
			remove(&c.network.Endpoints, id)
		case e.Deleted.IsZero():
			e.Deleted = c.Now
		}
	}
	return []node{failures}, nil
}
