package aws

import (
	"time"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/clock"
)

const (
	natCreation = 100 * time.Second
	natDeletion = 60 * time.Second
)

type natState string

const (
	natPending   natState = "pending"
	natAvailable natState = "available"
	natFailed    natState = "failed"
	natDeleting  natState = "deleting"
	natDeleted   natState = "deleted"
)

// natGateway stays listed after it is deleted, as it does in EC2.
type natGateway struct {
	entity
	VPC, Subnet                  string
	Address, PublicIP, Interface string
	State                        natState
	Created, Deleted             time.Time
	// A failure is decided at creation, but is reported only when the pending state ends.
	FailureCode, FailureMessage string
}

// holdsResources reports whether the gateway still uses an address and an interface.
func (g *natGateway) holdsResources() bool { return g.FailureCode == "" && g.State != natDeleted }

func (g *natGateway) row() row {
	r := g.newRow(field{"nat-gateway-id", "natGatewayId", g.ID}, field{"vpc-id", "vpcId", g.VPC},
		field{"subnet-id", "subnetId", g.Subnet}, field{"state", "state", string(g.State)}, field{"", "connectivityType", "public"})
	r.nested = []node{timestamp("createTime", g.Created), element("natGatewayAddressSet", element("item",
		text("allocationId", g.Address), text("publicIp", g.PublicIP),
		text("networkInterfaceId", g.Interface), boolean("isPrimary", true)))}
	if g.State == natFailed {
		r.nested = append(r.nested, text("failureCode", g.FailureCode), text("failureMessage", g.FailureMessage))
	}
	if !g.Deleted.IsZero() {
		r.nested = append(r.nested, timestamp("deleteTime", g.Deleted))
	}
	return r
}

func (n *network) settleNATGateways(now clock.Clock) bool {
	changed := false
	for _, g := range n.NATGateways {
		switch {
		case g.State == natPending && now.Passed(g.Created, natCreation):
			g.State, changed = natAvailable, true
			if g.FailureCode != "" {
				g.State = natFailed
			}
		case g.State == natDeleting && now.Passed(g.Deleted, natDeletion):
			g.State, changed = natDeleted, true
			remove(&n.Interfaces, g.Interface)
		}
	}
	return changed
}

func (n *network) addNATGateway(g *natGateway) {
	n.NATGateways = append(n.NATGateways, g)
	if g.holdsResources() {
		n.Interfaces = append(n.Interfaces, &networkInterface{
			entity: entity{ID: g.Interface}, Subnet: g.Subnet, Owner: g.ID, Type: "nat_gateway",
			Description: "Interface for NAT Gateway " + g.ID,
		})
	}
}

func createNATGateway(c *call) ([]node, error) {
	g, err := createOnce(c, natKind, c.network.NATGateways, newNATGateway)
	if err != nil {
		return nil, err
	}
	return []node{g.row().xml("natGateway"), optional("clientToken", c.get("ClientToken"))}, nil
}

func newNATGateway(c *call) (*natGateway, error) {
	n := c.network
	s, err := c.subnet()
	if err != nil {
		return nil, err
	}
	a, err := find(addressKind, n.Addresses, c.get("AllocationId"))
	if err != nil {
		return nil, err
	}
	e, err := c.newEntity(natKind)
	if err != nil {
		return nil, err
	}
	g := &natGateway{
		entity: e, VPC: s.VPC, Subnet: s.ID, Address: a.ID, PublicIP: a.PublicIP.String(),
		Interface: interfaceKind.newID(), State: natPending, Created: c.Now,
	}
	switch {
	case n.gatewayOf(s.VPC) == nil:
		g.FailureCode, g.FailureMessage = "Gateway.NotAttached", "Network "+s.VPC+" has no Internet gateway attached"
	case n.userOf(a) != nil:
		g.FailureCode, g.FailureMessage = "Resource.AlreadyAssociated", "Elastic IP address ["+a.ID+"] is already associated"
	}
	n.addNATGateway(g)
	return g, nil
}

func describeNATGateways(c *call) ([]node, error) {
	return c.describe(listing{"natGatewaySet", "NatGatewayId", natKind.missing, "tag nat-gateway-id vpc-id subnet-id state"},
		rowsOf(c.network.NATGateways, (*natGateway).row))
}

func deleteNATGateway(c *call) ([]node, error) {
	g, err := find(natKind, c.network.NATGateways, c.get("NatGatewayId"))
	if err != nil {
		return nil, err
	}
	if g.Deleted.IsZero() {
		g.State, g.Deleted = natDeleting, c.Now
	}
	return []node{text("natGatewayId", g.ID)}, nil
}
