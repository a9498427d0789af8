package aws

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"
)

type vpc struct {
	entity
	CIDR                     netip.Prefix
	DNSSupport, DNSHostnames bool
	// Tenancy and DHCPOptions are empty for EC2's defaults.
	Tenancy, DHCPOptions string `json:",omitempty"`
	// ACL contains the rules that were added to the VPC's network ACL.
	ACL []aclEntry `json:",omitempty"`
}

func (v *vpc) row() row {
	r := v.newRow(field{"vpc-id", "vpcId", v.ID}, field{"cidr", "cidrBlock", v.CIDR.String()},
		field{"cidr-block", "", v.CIDR.String()}, field{"cidr-block-association.cidr-block", "", v.CIDR.String()},
		field{"state", "state", "available"}, field{"is-default", "isDefault", "false"},
		field{"owner-id", "ownerId", AccountID}, field{"", "instanceTenancy", cmp.Or(v.Tenancy, "default")},
		field{"", "dhcpOptionsId", v.dhcpOptionsID()})
	r.nested = []node{element("cidrBlockAssociationSet", element("item",
		text("associationId", "vpc-cidr-assoc-"+strings.TrimPrefix(v.ID, vpcKind.prefix)),
		text("cidrBlock", v.CIDR.String()), element("cidrBlockState", text("state", "associated"))))}
	return r
}

func (c *call) vpc() (*vpc, error) { return find(vpcKind, c.network.VPCs, c.get("VpcId")) }

// cidr reads a block as EC2 does, clearing any host bits.
func (c *call) cidr(parameter string) (netip.Prefix, error) {
	value := c.get(parameter)
	if value == "" {
		return netip.Prefix{}, missingParameter(parameter)
	}
	block, err := netip.ParsePrefix(value)
	if err != nil || !block.Addr().Is4() {
		return block, invalid("InvalidParameterValue",
			"Value (%s) for parameter %s is invalid. This is not a valid CIDR block.", value, parameter)
	}
	return block.Masked(), nil
}

// Within reports whether one block lies wholly inside another.
func Within(inner, outer netip.Prefix) bool {
	return inner.Bits() >= outer.Bits() && outer.Contains(inner.Addr())
}

// addVPC stores a VPC, with the main route table and default security group that EC2 creates for it.
func (n *network) addVPC(v *vpc, mainTableID, defaultGroupID string) {
	n.VPCs = append(n.VPCs, v)
	n.RouteTables = append(n.RouteTables, &routeTable{
		entity: entity{ID: mainTableID}, VPC: v.ID, Associations: []association{{ID: ec2ID(associationPrefix)}},
	})
	n.Groups = append(n.Groups, &securityGroup{entity{ID: defaultGroupID}, v.ID, defaultGroupName, "default VPC security group"})
}

func createVPC(c *call) ([]node, error) {
	block, err := c.cidr("CidrBlock")
	if err != nil {
		return nil, err
	}
	e, err := c.newEntity(vpcKind)
	switch {
	case err != nil:
		return nil, err
	case block.Bits() < 16 || block.Bits() > 28:
		return nil, invalid("InvalidVpc.Range", "The CIDR '%s' is invalid.", block)
	case !c.account.hasRoom(vpcQuota, len(c.network.VPCs)):
		return nil, invalid("VpcLimitExceeded", "The maximum number of VPCs has been reached.")
	}
	v := &vpc{entity: e, CIDR: block, DNSSupport: true, Tenancy: c.get("InstanceTenancy")}
	c.network.addVPC(v, routeTableKind.newID(), groupKind.newID())
	return []node{v.row().xml("vpc")}, nil
}

func describeVPCs(c *call) ([]node, error) {
	return c.describe(listing{"vpcSet", "VpcId", vpcKind.missing,
		"tag vpc-id cidr cidr-block cidr-block-association.cidr-block state is-default owner-id"}, rowsOf(c.network.VPCs, (*vpc).row))
}

func deleteVPC(c *call) error {
	v, err := c.vpc()
	if err != nil {
		return err
	}
	n := c.network
	if n.gatewayOf(v.ID) != nil ||
		slices.ContainsFunc(n.Subnets, func(s *subnet) bool { return s.VPC == v.ID }) ||
		slices.ContainsFunc(n.Endpoints, func(e *endpoint) bool { return e.VPC == v.ID }) ||
		slices.ContainsFunc(n.RouteTables, func(t *routeTable) bool { return t.VPC == v.ID && !t.serves("") }) ||
		slices.ContainsFunc(n.Groups, func(g *securityGroup) bool { return g.VPC == v.ID && g.Name != defaultGroupName }) {
		return dependencyViolation(vpcKind, v.ID)
	}
	n.RouteTables = slices.DeleteFunc(n.RouteTables, func(t *routeTable) bool { return t.VPC == v.ID })
	n.Groups = slices.DeleteFunc(n.Groups, func(g *securityGroup) bool { return g.VPC == v.ID })
	remove(&n.VPCs, v.ID)
	return nil
}

func modifyVPCAttribute(c *call) error {
	v, err := c.vpc()
	support, hostnames := c.get("EnableDnsSupport.Value"), c.get("EnableDnsHostnames.Value")
	switch {
	case err != nil:
		return err
	case (support == "") == (hostnames == ""):
		return invalid("InvalidParameterCombination", "Exactly one attribute may be modified in a request.")
	case support != "":
		v.DNSSupport = support == "true"
	default:
		v.DNSHostnames = hostnames == "true"
	}
	return nil
}

func describeVPCAttribute(c *call) ([]node, error) {
	v, err := c.vpc()
	if err != nil {
		return nil, err
	}
	name := c.get("Attribute")
	value, ok := map[string]bool{"enableDnsSupport": v.DNSSupport, "enableDnsHostnames": v.DNSHostnames}[name]
	if !ok {
		return nil, invalidValue("attribute")(name)
	}
	return []node{text("vpcId", v.ID), element(name, boolean("value", value))}, nil
}
