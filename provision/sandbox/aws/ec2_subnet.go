package aws

import (
	"net/netip"
	"slices"
	"strconv"
	"strings"
)

type subnet struct {
	entity
	VPC, Zone   string
	CIDR        netip.Prefix
	MapPublicIP bool
}

func (n *network) freeAddresses(s *subnet) int {
	// AWS reserves five addresses in every subnet.
	free := 1<<(32-s.CIDR.Bits()) - 5
	for _, i := range n.Interfaces {
		if i.Subnet == s.ID {
			free--
		}
	}
	return max(free, 0)
}

func (c *call) subnetRow(s *subnet) row {
	return s.newRow(field{"subnet-id", "subnetId", s.ID}, field{"vpc-id", "vpcId", s.VPC},
		field{"cidr-block", "cidrBlock", s.CIDR.String()}, field{"cidr", "", s.CIDR.String()},
		field{"availability-zone", "availabilityZone", s.Zone},
		field{"availability-zone-id", "availabilityZoneId", c.region.zoneID(s.Zone)},
		field{"state", "state", "available"}, field{"owner-id", "ownerId", AccountID}, field{"default-for-az", "defaultForAz", "false"},
		field{"map-public-ip-on-launch", "mapPublicIpOnLaunch", strconv.FormatBool(s.MapPublicIP)},
		field{"", "availableIpAddressCount", strconv.Itoa(c.network.freeAddresses(s))},
		field{"", "subnetArn", c.account.Localize("arn:aws:ec2:") + c.region.Name + ":" + AccountID + ":subnet/" + s.ID})
}

func (c *call) subnet() (*subnet, error) {
	return find(subnetKind, c.network.Subnets, c.get("SubnetId"))
}

func createSubnet(c *call) ([]node, error) {
	v, err := c.vpc()
	if err != nil {
		return nil, err
	}
	block, err := c.cidr("CidrBlock")
	if err != nil {
		return nil, err
	}
	zones := append(c.region.Zones(), c.region.localZones()...)
	zone := c.getOr("AvailabilityZone", zones[0])
	if id := c.get("AvailabilityZoneId"); id != "" {
		i := slices.IndexFunc(zones, func(z string) bool { return c.region.zoneID(z) == id })
		if i < 0 {
			return nil, invalidValue("availability zone ID")(id)
		}
		zone = zones[i]
	}
	e, err := c.newEntity(subnetKind)
	switch {
	case err != nil:
		return nil, err
	case !slices.Contains(zones, zone):
		return nil, invalid("InvalidParameterValue",
			"Value (%s) for parameter availabilityZone is invalid. "+
				"Subnets can currently only be created in the following availability zones: %v.", zone, zones)
	case block.Bits() > 28 || !Within(block, v.CIDR):
		return nil, invalid("InvalidSubnet.Range", "The CIDR '%s' is invalid.", block)
	case slices.ContainsFunc(c.network.Subnets, func(s *subnet) bool { return s.VPC == v.ID && s.CIDR.Overlaps(block) }):
		return nil, invalid("InvalidSubnet.Conflict", "The CIDR '%s' conflicts with another subnet", block)
	}
	s := &subnet{entity: e, VPC: v.ID, Zone: zone, CIDR: block}
	c.network.Subnets = append(c.network.Subnets, s)
	return []node{c.subnetRow(s).xml("subnet")}, nil
}

func describeSubnets(c *call) ([]node, error) {
	return c.describe(listing{"subnetSet", "SubnetId", subnetKind.missing,
		"tag subnet-id vpc-id cidr cidr-block availability-zone availability-zone-id state owner-id default-for-az map-public-ip-on-launch",
	}, rowsOf(c.network.Subnets, c.subnetRow))
}

func modifySubnetAttribute(c *call) error {
	s, err := c.subnet()
	if err != nil {
		return err
	}
	value := c.get("MapPublicIpOnLaunch.Value")
	if value == "" {
		return missingParameter("MapPublicIpOnLaunch")
	}
	s.MapPublicIP = value == "true"
	return nil
}

func deleteSubnet(c *call) error {
	s, err := c.subnet()
	if err != nil {
		return err
	}
	if slices.ContainsFunc(c.network.Interfaces, func(i *networkInterface) bool { return i.Subnet == s.ID }) {
		return dependencyViolation(subnetKind, s.ID)
	}
	for _, t := range c.network.RouteTables {
		t.Associations = slices.DeleteFunc(t.Associations, func(a association) bool { return a.Subnet == s.ID })
	}
	remove(&c.network.Subnets, s.ID)
	return nil
}

// Subnet describes a subnet to a service that places machines in it.
type Subnet struct {
	ID, VPC, Zone string
	CIDR          netip.Prefix
	// Public means that the subnet has a route to an internet gateway.
	Public bool
	// Egress means that a machine without a public address can reach the internet.
	Egress bool
	// DNS means that the VPC has both DNS attributes enabled.
	DNS bool
	// Local means that the subnet is in a Local Zone.
	Local bool
	// Free is the number of unused addresses.
	Free int
	// DomainName is the domain that the VPC's DHCP options assign to a machine.
	DomainName    string
	Tags, VPCTags map[string]string
}

// Subnet looks up a subnet in one of the account's regions.
func (a *Account) Subnet(region, id string) (Subnet, bool) {
	n := a.Networks[region]
	s, err := find(subnetKind, n.Subnets, id)
	if err != nil {
		return Subnet{}, false
	}
	v := first(n.VPCs, func(v *vpc) bool { return v.ID == s.VPC })
	place, _ := a.Region(region)
	found := Subnet{
		ID: s.ID, VPC: s.VPC, Zone: s.Zone, CIDR: s.CIDR, Tags: s.Tags, VPCTags: v.Tags,
		Public: n.isPublic(s.VPC, s.ID), Egress: n.hasEgress(s) && v.passesHTTPS(), DNS: v.DNSSupport && v.DNSHostnames,
		Local: slices.Contains(place.localZones(), s.Zone), Free: n.freeAddresses(s),
	}
	if options, err := find(dhcpKind, n.allDHCPOptions(region), v.dhcpOptionsID()); err == nil {
		found.DomainName = strings.Join(options.Values["domain-name"], " ")
	}
	return found, true
}

// SubnetsOf lists the subnets of a VPC in one of the account's regions.
func (a *Account) SubnetsOf(region, vpcID string) (all []Subnet) {
	for _, s := range a.Networks[region].Subnets {
		if s.VPC == vpcID {
			found, _ := a.Subnet(region, s.ID)
			all = append(all, found)
		}
	}
	return all
}
