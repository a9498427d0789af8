package aws

import "slices"

type internetGateway struct {
	entity
	// VPC is empty while the gateway is detached.
	VPC string
}

func (g *internetGateway) row() row {
	r := g.newRow(field{"internet-gateway-id", "internetGatewayId", g.ID}, field{"owner-id", "ownerId", AccountID})
	attachments := element("attachmentSet")
	if g.VPC != "" {
		r.fields = append(r.fields, field{"attachment.vpc-id", "", g.VPC}, field{"attachment.state", "", "available"})
		attachments.children = []node{element("item", text("vpcId", g.VPC), text("state", "available"))}
	}
	r.nested = []node{attachments}
	return r
}

func (n *network) gatewayOf(vpcID string) *internetGateway {
	return first(n.Gateways, func(g *internetGateway) bool { return g.VPC == vpcID })
}

func (c *call) gateway() (*internetGateway, error) {
	return find(gatewayKind, c.network.Gateways, c.get("InternetGatewayId"))
}

func createInternetGateway(c *call) ([]node, error) {
	e, err := c.newEntity(gatewayKind)
	if err != nil {
		return nil, err
	}
	if !c.account.hasRoom(gatewayQuota, len(c.network.Gateways)) {
		return nil, invalid("InternetGatewayLimitExceeded", "The maximum number of internet gateways has been reached.")
	}
	g := &internetGateway{entity: e}
	c.network.Gateways = append(c.network.Gateways, g)
	return []node{g.row().xml("internetGateway")}, nil
}

func describeInternetGateways(c *call) ([]node, error) {
	return c.describe(listing{"internetGatewaySet", "InternetGatewayId", gatewayKind.missing,
		"tag internet-gateway-id owner-id attachment.vpc-id attachment.state"}, rowsOf(c.network.Gateways, (*internetGateway).row))
}

func attachInternetGateway(c *call) error {
	g, err := c.gateway()
	if err != nil {
		return err
	}
	v, err := c.vpc()
	switch {
	case err != nil:
		return err
	case g.VPC != "":
		return invalid("Resource.AlreadyAssociated", "resource %s is already attached to network %s", g.ID, g.VPC)
	case c.network.gatewayOf(v.ID) != nil:
		return invalid("InvalidParameterValue", "Network %s already has an internet gateway attached", v.ID)
	}
	g.VPC = v.ID
	return nil
}

func detachInternetGateway(c *call) error {
	g, err := c.gateway()
	switch {
	case err != nil:
		return err
	case g.VPC == "" || g.VPC != c.get("VpcId"):
		return invalid("Gateway.NotAttached", "resource %s is not attached to network %s", g.ID, c.get("VpcId"))
	case slices.ContainsFunc(c.network.NATGateways, func(nat *natGateway) bool { return nat.VPC == g.VPC && nat.holdsResources() }):
		return invalid("DependencyViolation",
			"Network %s has some mapped public address(es). Please unmap those public address(es) before detaching the gateway.", g.VPC)
	}
	g.VPC = ""
	return nil
}

func deleteInternetGateway(c *call) error {
	g, err := c.gateway()
	if err != nil {
		return err
	}
	if g.VPC != "" {
		return dependencyViolation(gatewayKind, g.ID)
	}
	remove(&c.network.Gateways, g.ID)
	return nil
}
