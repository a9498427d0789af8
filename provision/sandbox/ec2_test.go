package sandbox_test

import (
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
)

func filter(name string, values ...string) []types.Filter {
	return []types.Filter{{Name: &name, Values: values}}
}

func tagged(kind types.ResourceType) []types.TagSpecification {
	return []types.TagSpecification{{ResourceType: kind, Tags: []types.Tag{{Key: new("owner"), Value: new("us")}}}}
}

func TestANetworkIsBuiltAndTornDownInOrder(t *testing.T) {
	c, ctx := start(t, frozen), t.Context()
	before, ours := must(c.Inventory()), filter("tag:owner", "us")

	vpc := must(c.ec2.CreateVpc(ctx, &ec2.CreateVpcInput{CidrBlock: new("10.0.0.0/16"), TagSpecifications: tagged("vpc")})).Vpc.VpcId
	must(c.ec2.ModifyVpcAttribute(ctx,
		&ec2.ModifyVpcAttributeInput{VpcId: vpc, EnableDnsHostnames: &types.AttributeBooleanValue{Value: new(true)}}))
	c.want(must(c.ec2.DescribeVpcAttribute(ctx,
		&ec2.DescribeVpcAttributeInput{VpcId: vpc, Attribute: "enableDnsHostnames"})).EnableDnsHostnames.Value, true)
	subnetIn := &ec2.CreateSubnetInput{VpcId: vpc, CidrBlock: new("10.0.1.0/24"), AvailabilityZone: new("us-east-2b")}
	subnet := must(c.ec2.CreateSubnet(ctx, subnetIn)).Subnet.SubnetId
	c.wantCode(errOf(c.ec2.CreateSubnet(ctx, subnetIn)), "InvalidSubnet.Conflict")
	gateway := must(c.ec2.CreateInternetGateway(ctx, nil)).InternetGateway.InternetGatewayId
	must(c.ec2.AttachInternetGateway(ctx, &ec2.AttachInternetGatewayInput{InternetGatewayId: gateway, VpcId: vpc}))
	c.want(must(c.ec2.DescribeInternetGateways(ctx,
		&ec2.DescribeInternetGatewaysInput{Filters: filter("attachment.vpc-id", *vpc)})).InternetGateways[0].InternetGatewayId, gateway)
	address := must(c.ec2.AllocateAddress(ctx, &ec2.AllocateAddressInput{TagSpecifications: tagged("elastic-ip")})).AllocationId
	c.want(must(c.ec2.DescribeAddresses(ctx, &ec2.DescribeAddressesInput{Filters: ours})).Addresses[0].AllocationId, address)

	natIn := &ec2.CreateNatGatewayInput{SubnetId: subnet, AllocationId: address, ClientToken: new("once"),
		TagSpecifications: tagged("natgateway")}
	nat := must(c.ec2.CreateNatGateway(ctx, natIn)).NatGateway.NatGatewayId
	c.want(must(c.ec2.CreateNatGateway(ctx, natIn)).NatGateway.NatGatewayId, nat)
	natIn.SubnetId = new(public1)
	c.wantCode(errOf(c.ec2.CreateNatGateway(ctx, natIn)), "IdempotentParameterMismatch")
	natState := func(c *client) types.NatGatewayState {
		return must(c.ec2.DescribeNatGateways(ctx, &ec2.DescribeNatGatewaysInput{Filter: ours})).NatGateways[0].State
	}
	c.want([]types.NatGatewayState{natState(c), natState(c.at(instant)), natState(c)}, []string{"pending", "available", "available"})

	table := must(c.ec2.CreateRouteTable(ctx, &ec2.CreateRouteTableInput{VpcId: vpc})).RouteTable.RouteTableId
	must(c.ec2.CreateRoute(ctx, &ec2.CreateRouteInput{RouteTableId: table, DestinationCidrBlock: new("0.0.0.0/0"), NatGatewayId: nat}))
	c.wantCode(errOf(c.ec2.CreateRoute(ctx,
		&ec2.CreateRouteInput{RouteTableId: table, DestinationCidrBlock: new("0.0.0.0/0"), GatewayId: gateway})), "RouteAlreadyExists")
	association := must(c.ec2.AssociateRouteTable(ctx, &ec2.AssociateRouteTableInput{RouteTableId: table, SubnetId: subnet})).AssociationId
	endpoint := must(c.ec2.CreateVpcEndpoint(ctx, &ec2.CreateVpcEndpointInput{
		VpcId: vpc, ServiceName: new("com.amazonaws.us-east-2.s3"), RouteTableIds: []string{*table},
	})).VpcEndpoint.VpcEndpointId
	group := must(c.ec2.CreateSecurityGroup(ctx,
		&ec2.CreateSecurityGroupInput{VpcId: vpc, GroupName: new("g"), Description: new("g")})).GroupId
	c.want(len(must(c.ec2.DescribeSecurityGroups(ctx, &ec2.DescribeSecurityGroupsInput{Filters: filter("vpc-id", *vpc)})).SecurityGroups),
		2)
	routes := func() []types.Route {
		return must(c.ec2.DescribeRouteTables(ctx,
			&ec2.DescribeRouteTablesInput{Filters: filter("association.subnet-id", *subnet)})).RouteTables[0].Routes
	}
	c.want([]*string{routes()[0].GatewayId, routes()[1].NatGatewayId, routes()[2].GatewayId}, []*string{new("local"), nat, endpoint})

	release := func() error { return errOf(c.ec2.ReleaseAddress(ctx, &ec2.ReleaseAddressInput{AllocationId: address})) }
	teardown := []func() error{
		func() error {
			return errOf(c.ec2.DetachInternetGateway(ctx, &ec2.DetachInternetGatewayInput{InternetGatewayId: gateway, VpcId: vpc}))
		},
		func() error {
			return errOf(c.ec2.DeleteInternetGateway(ctx, &ec2.DeleteInternetGatewayInput{InternetGatewayId: gateway}))
		},
		func() error {
			return errOf(c.ec2.DeleteRouteTable(ctx, &ec2.DeleteRouteTableInput{RouteTableId: table}))
		},
		func() error { return errOf(c.ec2.DeleteSubnet(ctx, &ec2.DeleteSubnetInput{SubnetId: subnet})) },
		func() error { return errOf(c.ec2.DeleteVpc(ctx, &ec2.DeleteVpcInput{VpcId: vpc})) },
	}
	must(c.ec2.DeleteNatGateway(ctx, &ec2.DeleteNatGatewayInput{NatGatewayId: nat}))
	c.wantCode(release(), "InvalidIPAddress.InUse")
	for _, step := range teardown {
		c.wantCode(step(), "DependencyViolation")
	}
	c.want([]types.NatGatewayState{natState(c), natState(c.at(instant))}, []string{"deleting", "deleted"})
	c.want(routes()[1].State, "blackhole")
	check(release())
	must(c.ec2.DisassociateRouteTable(ctx, &ec2.DisassociateRouteTableInput{AssociationId: association}))
	must(c.ec2.DeleteSecurityGroup(ctx, &ec2.DeleteSecurityGroupInput{GroupId: group}))
	for failures := range 2 {
		c.want(len(must(c.ec2.DeleteVpcEndpoints(ctx, &ec2.DeleteVpcEndpointsInput{VpcEndpointIds: []string{*endpoint}})).Unsuccessful),
			failures)
	}
	for _, step := range teardown {
		check(step())
	}
	c.wantCode(errOf(c.ec2.DescribeVpcs(ctx, &ec2.DescribeVpcsInput{VpcIds: []string{*vpc}})), "InvalidVpcID.NotFound")
	c.want(must(c.Inventory()), before)
}

func TestDescribeFiltersAndPagesWithinARegion(t *testing.T) {
	c, ctx := start(t, instant), t.Context()
	tokyo := func(o *ec2.Options) { o.Region = "ap-northeast-1" }
	var sizes []int
	for pages := ec2.NewDescribeSubnetsPaginator(c.ec2, &ec2.DescribeSubnetsInput{MaxResults: new(int32(5))}); pages.HasMorePages(); {
		sizes = append(sizes, len(must(pages.NextPage(ctx)).Subnets))
	}
	c.want(sizes, []int{5, 1})
	c.want(len(must(c.ec2.DescribeSubnets(ctx, &ec2.DescribeSubnetsInput{Filters: filter("tag:Name", "*-private-*")})).Subnets), 3)
	c.want(len(must(c.ec2.DescribeSubnets(ctx, nil, tokyo)).Subnets), 0)
	c.wantCode(errOf(c.ec2.DescribeSubnets(ctx, &ec2.DescribeSubnetsInput{Filters: filter("vpcid", "x")}, tokyo)), "InvalidParameterValue")
	c.wantCode(errOf(c.ec2.CreateInternetGateway(ctx, &ec2.CreateInternetGatewayInput{TagSpecifications: tagged("vpc")})),
		"InvalidParameterValue")

	must(c.ec2.CreateTags(ctx, &ec2.CreateTagsInput{Resources: []string{private2}, Tags: tagged("")[0].Tags}))
	c.want(must(c.ec2.DescribeSubnets(ctx, &ec2.DescribeSubnetsInput{Filters: filter("tag-key", "owner")})).Subnets[0].AvailabilityZone,
		"us-east-2b")

	var zones, offered []string
	for _, zone := range must(c.ec2.DescribeAvailabilityZones(ctx,
		&ec2.DescribeAvailabilityZonesInput{Filters: filter("state", "available")}, tokyo)).AvailabilityZones {
		zones = append(zones, *zone.ZoneName)
	}
	for _, offering := range must(c.ec2.DescribeInstanceTypeOfferings(ctx, &ec2.DescribeInstanceTypeOfferingsInput{
		LocationType: "availability-zone", Filters: filter("instance-type", "m5.xlarge"),
	}, tokyo)).InstanceTypeOfferings {
		offered = append(offered, *offering.Location)
	}
	c.want(zones, []string{"ap-northeast-1a", "ap-northeast-1c", "ap-northeast-1d"})
	c.want(offered, zones)
}

func TestANATGatewayFailsLateWithoutAnInternetGateway(t *testing.T) {
	c, ctx := start(t, instant), t.Context()
	vpc := must(c.ec2.CreateVpc(ctx, &ec2.CreateVpcInput{CidrBlock: new("10.0.0.0/16")})).Vpc.VpcId
	nat := must(c.ec2.CreateNatGateway(ctx, &ec2.CreateNatGatewayInput{
		SubnetId:     must(c.ec2.CreateSubnet(ctx, &ec2.CreateSubnetInput{VpcId: vpc, CidrBlock: new("10.0.0.0/24")})).Subnet.SubnetId,
		AllocationId: must(c.ec2.AllocateAddress(ctx, nil)).AllocationId,
	})).NatGateway
	later := must(c.ec2.DescribeNatGateways(ctx, &ec2.DescribeNatGatewaysInput{NatGatewayIds: []string{*nat.NatGatewayId}})).NatGateways[0]
	c.want([]string{string(nat.State), string(later.State), *later.FailureCode}, []string{"pending", "failed", "Gateway.NotAttached"})
}
