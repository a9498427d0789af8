package aws

import (
	"slices"
	"strings"
	"time"
)

// gatewayServices maps each service that has a gateway endpoint to its prefix list.
var gatewayServices = map[string]string{"s3": "pl-7ba54012", "dynamodb": "pl-4ca54025"}

type endpoint struct {
	entity
	VPC, Service, PrefixList string
	RouteTables              []string
	Created                  time.Time
}

func (e *endpoint) row() row {
	// The state is in lower case on the wire, though the SDK's constants are not.
	r := e.newRow(field{"vpc-endpoint-id", "vpcEndpointId", e.ID}, field{"vpc-id", "vpcId", e.VPC},
		field{"service-name", "serviceName", e.Service}, field{"vpc-endpoint-state", "state", "available"},
		field{"vpc-endpoint-type", "vpcEndpointType", "Gateway"}, field{"", "ownerId", AccountID})
	r.nested = []node{texts("routeTableIdSet", "item", e.RouteTables), timestamp("creationTimestamp", e.Created)}
	return r
}

func createEndpoint(c *call) ([]node, error) {
	e, err := once(c, endpointKind, c.network.Endpoints, newEndpoint)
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
	case c.getOr("VpcEndpointType", "Gateway") != "Gateway":
		return nil, invalid("InvalidParameter", "The sandbox has only endpoints of type Gateway.")
	case !local || e.PrefixList == "":
		return nil, invalid("InvalidServiceName", "The Vpc Endpoint Service '%s' does not exist", e.Service)
	}
	for _, id := range e.RouteTables {
		if t, err := find(routeTableKind, c.network.RouteTables, id); err != nil || t.VPC != v.ID {
			return nil, invalid("InvalidRouteTableId.NotFound", "The Route Table Id '%s' does not exist in %s", id, v.ID)
		}
		if slices.ContainsFunc(c.network.Endpoints, func(o *endpoint) bool { return o.Service == e.Service && slices.Contains(o.RouteTables, id) }) {
			return nil, invalid("RouteAlreadyExists", "route table %s already has a route with destination-prefix-list-id %s", id, e.PrefixList)
		}
	}
	c.network.Endpoints = append(c.network.Endpoints, e)
	return e, nil
}

func describeEndpoints(c *call) ([]node, error) {
	return c.describe(listing{"vpcEndpointSet", "VpcEndpointId", endpointKind.missing,
		"tag vpc-endpoint-id vpc-id service-name vpc-endpoint-state vpc-endpoint-type"}, rowsOf(c.network.Endpoints, (*endpoint).row))
}

// deleteEndpoints reports what it could not delete inside a 200, as EC2 does.
func deleteEndpoints(c *call) ([]node, error) {
	failures := element("unsuccessful")
	for _, id := range c.list("VpcEndpointId") {
		if _, err := find(endpointKind, c.network.Endpoints, id); err != nil {
			failures.children = append(failures.children, element("item", text("resourceId", id),
				element("error", text("code", "InvalidVpcEndpoint.NotFound"), text("message", "The Vpc Endpoint Id '"+id+"' does not exist"))))
		}
		remove(&c.network.Endpoints, id)
	}
	return []node{failures}, nil
}
