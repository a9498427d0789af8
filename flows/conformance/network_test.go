//go:build conformance

package conformance

import (
	"cmp"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
)

// network is the EC2 resources of a region, by kind and Name tag, or by kind and id if they have none.
type network map[string]resource

// resource refers to others by their keys in the network.
type resource struct {
	Tags tags
	VPC  string
	// Facts are the properties that are specific to the resource's kind.
	Facts map[string]string
	// Links are the subnets of a route table, or the route tables of an endpoint, sorted.
	Links []string
}

// network omits the deleted resources that EC2 still lists.
func (m moto) network() network {
	s := ec2Reader{moto: m, found: network{}, keys: map[string]string{}}
	// Each kind refers only to kinds that are read earlier.
	s.vpcs()
	s.subnets()
	s.gateways()
	s.natGateways()
	s.routeTables()
	s.endpoints()
	s.securityGroups()
	return s.found
}

type ec2Reader struct {
	moto
	found network
	keys  map[string]string
}

func (s ec2Reader) key(id *string) string { return cmp.Or(s.keys[aws.ToString(id)], aws.ToString(id)) }

func (s ec2Reader) add(kind string, id *string, list []types.Tag, r resource) {
	r.Tags = tagsOf(s.t, list)
	key := kind + " " + cmp.Or(r.Tags["Name"], *id)
	if _, taken := s.found[key]; taken {
		s.t.Errorf("%s has a duplicate", key)
	}
	slices.Sort(r.Links)
	s.keys[*id], s.found[key] = key, r
}

func onOff(value *types.AttributeBooleanValue) string {
	if value != nil && aws.ToBool(value.Value) {
		return "on"
	}
	return "off"
}

func (s ec2Reader) vpcs() {
	out, err := s.ec2.DescribeVpcs(s.t.Context(), &ec2.DescribeVpcsInput{})
	must(s.t, err)
	for _, v := range out.Vpcs {
		attribute := func(name types.VpcAttributeName) *ec2.DescribeVpcAttributeOutput {
			out, err := s.ec2.DescribeVpcAttribute(s.t.Context(), &ec2.DescribeVpcAttributeInput{VpcId: v.VpcId, Attribute: name})
			must(s.t, err)
			return out
		}
		s.add("vpc", v.VpcId, v.Tags, resource{Facts: map[string]string{"cidr": *v.CidrBlock,
			"dns":       onOff(attribute(types.VpcAttributeNameEnableDnsSupport).EnableDnsSupport),
			"hostnames": onOff(attribute(types.VpcAttributeNameEnableDnsHostnames).EnableDnsHostnames)}})
	}
}

func (s ec2Reader) subnets() {
	out, err := s.ec2.DescribeSubnets(s.t.Context(), &ec2.DescribeSubnetsInput{})
	must(s.t, err)
	for _, n := range out.Subnets {
		s.add("subnet", n.SubnetId, n.Tags,
			resource{VPC: s.key(n.VpcId), Facts: map[string]string{"cidr": *n.CidrBlock, "zone": *n.AvailabilityZone}})
	}
}

func (s ec2Reader) gateways() {
	out, err := s.ec2.DescribeInternetGateways(s.t.Context(), &ec2.DescribeInternetGatewaysInput{})
	must(s.t, err)
	for _, g := range out.InternetGateways {
		var r resource
		for _, attachment := range g.Attachments {
			r.VPC = s.key(attachment.VpcId)
		}
		s.add("gateway", g.InternetGatewayId, g.Tags, r)
	}
}

func (s ec2Reader) natGateways() {
	addresses, err := s.ec2.DescribeAddresses(s.t.Context(), &ec2.DescribeAddressesInput{})
	must(s.t, err)
	for _, a := range addresses.Addresses {
		s.add("address", a.AllocationId, a.Tags, resource{})
	}
	out, err := s.ec2.DescribeNatGateways(s.t.Context(), &ec2.DescribeNatGatewaysInput{})
	must(s.t, err)
	for _, n := range out.NatGateways {
		if n.State == types.NatGatewayStateDeleted {
			continue
		}
		facts := map[string]string{"subnet": s.key(n.SubnetId)}
		for _, a := range n.NatGatewayAddresses {
			facts["address"] = s.key(a.AllocationId)
		}
		s.add("nat", n.NatGatewayId, n.Tags, resource{VPC: s.key(n.VpcId), Facts: facts})
	}
}

func (s ec2Reader) routeTables() {
	out, err := s.ec2.DescribeRouteTables(s.t.Context(), &ec2.DescribeRouteTablesInput{})
	must(s.t, err)
	for _, table := range out.RouteTables {
		r, kind := resource{VPC: s.key(table.VpcId), Facts: map[string]string{}}, "table"
		for _, route := range table.Routes {
			// An endpoint's route has a prefix list in place of a range.
			if route.DestinationCidrBlock != nil {
				r.Facts[*route.DestinationCidrBlock] = s.key(cmp.Or(route.NatGatewayId, route.GatewayId))
			}
		}
		id := table.RouteTableId
		for _, association := range table.Associations {
			if aws.ToBool(association.Main) {
				kind, id = "main table of", new(r.VPC)
			} else {
				r.Links = append(r.Links, s.key(association.SubnetId))
			}
		}
		s.add(kind, id, table.Tags, r)
	}
}

func (s ec2Reader) endpoints() {
	out, err := s.ec2.DescribeVpcEndpoints(s.t.Context(), &ec2.DescribeVpcEndpointsInput{})
	must(s.t, err)
	for _, e := range out.VpcEndpoints {
		if e.State == "deleted" {
			continue
		}
		r := resource{VPC: s.key(e.VpcId), Facts: map[string]string{"service": *e.ServiceName, "type": string(e.VpcEndpointType)}}
		for _, table := range e.RouteTableIds {
			r.Links = append(r.Links, s.key(&table))
		}
		s.add("endpoint", e.VpcEndpointId, e.Tags, r)
	}
}

func (s ec2Reader) securityGroups() {
	groups, err := s.ec2.DescribeSecurityGroups(s.t.Context(), &ec2.DescribeSecurityGroupsInput{})
	must(s.t, err)
	for _, g := range groups.SecurityGroups {
		s.add(*g.GroupName+" group of", new(s.key(g.VpcId)), g.Tags, resource{VPC: s.key(g.VpcId)})
	}
}
