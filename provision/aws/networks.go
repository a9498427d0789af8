package aws

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"golang.org/x/sync/errgroup"
)

// Network is an existing VPC, with its subnets and security groups.
type Network struct {
	ID, Name, CIDR string
	Subnets        []NetworkSubnet
	SecurityGroups []SecurityGroup
	Tags           map[string]string
	// Owner is an account id.
	Owner, DHCPOptions string
	// Dedicated means that all instances in the VPC run on single-tenant hardware.
	Dedicated bool
}

// NetworkSubnet is an existing subnet. It is public if it has a route to an internet gateway.
type NetworkSubnet struct {
	ID, Name, Zone, CIDR string
	Public               bool
	// HasDefaultRoute means that the subnet has a working default route, with any target.
	HasDefaultRoute bool
	RouteTable      string
	FreeAddresses   int
	OnOutpost       bool
	Tags            map[string]string
}

// SecurityGroup is an existing security group.
type SecurityGroup struct {
	ID, Name string
	Tags     map[string]string
}

func (c *Client) Networks(ctx context.Context) ([]Network, error) {
	var (
		vpcs    []types.Vpc
		subnets []types.Subnet
		tables  []types.RouteTable
		groups  []types.SecurityGroup
	)
	reads, ctx := errgroup.WithContext(ctx)
	reads.Go(func() (err error) { vpcs, err = c.listVPCs(ctx, nil, nil); return })
	reads.Go(func() (err error) { subnets, err = c.listSubnets(ctx, nil, nil); return })
	reads.Go(func() (err error) { tables, err = c.listRouteTables(ctx, nil, nil); return })
	reads.Go(func() (err error) { groups, err = c.listSecurityGroups(ctx, nil); return })
	if err := reads.Wait(); err != nil {
		return nil, err
	}
	// A subnet without its own route table uses the VPC's main route table.
	tableOf := map[string]types.RouteTable{}
	for _, table := range tables {
		for _, association := range table.Associations {
			tableOf[aws.ToString(cmp.Or(association.SubnetId, table.VpcId))] = table
		}
	}
	subnetsOf, groupsOf := map[string][]NetworkSubnet{}, map[string][]SecurityGroup{}
	for _, s := range subnets {
		own, ok := tableOf[aws.ToString(s.SubnetId)]
		if !ok {
			own = tableOf[aws.ToString(s.VpcId)]
		}
		subnetsOf[aws.ToString(s.VpcId)] = append(subnetsOf[aws.ToString(s.VpcId)], networkSubnet(s, own))
	}
	for _, g := range groups {
		vpc := aws.ToString(g.VpcId)
		groupsOf[vpc] = append(groupsOf[vpc], SecurityGroup{aws.ToString(g.GroupId), aws.ToString(g.GroupName), ec2TagMap(g.Tags)})
	}
	networks := make([]Network, len(vpcs))
	for i, vpc := range vpcs {
		id := aws.ToString(vpc.VpcId)
		slices.SortFunc(subnetsOf[id], func(a, b NetworkSubnet) int { return cmp.Or(cmp.Compare(a.Zone, b.Zone), cmp.Compare(a.ID, b.ID)) })
		tags := ec2TagMap(vpc.Tags)
		networks[i] = Network{ID: id, Name: tags["Name"], CIDR: aws.ToString(vpc.CidrBlock),
			Subnets: subnetsOf[id], SecurityGroups: groupsOf[id],
			Tags: tags, Owner: aws.ToString(vpc.OwnerId), DHCPOptions: aws.ToString(vpc.DhcpOptionsId),
			Dedicated: vpc.InstanceTenancy == types.TenancyDedicated}
	}
	return networks, nil
}

func networkSubnet(s types.Subnet, table types.RouteTable) NetworkSubnet {
	tags := ec2TagMap(s.Tags)
	subnet := NetworkSubnet{ID: aws.ToString(s.SubnetId), Name: tags["Name"], Tags: tags, RouteTable: aws.ToString(table.RouteTableId),
		Zone: aws.ToString(s.AvailabilityZone), CIDR: aws.ToString(s.CidrBlock),
		FreeAddresses: int(aws.ToInt32(s.AvailableIpAddressCount)), OnOutpost: aws.ToString(s.OutpostArn) != ""}
	for _, route := range table.Routes {
		subnet.Public = subnet.Public || strings.HasPrefix(aws.ToString(route.GatewayId), "igw-")
		subnet.HasDefaultRoute = subnet.HasDefaultRoute ||
			aws.ToString(route.DestinationCidrBlock) == anyIPv4 && route.State != types.RouteStateBlackhole
	}
	return subnet
}

func (c *Client) listSecurityGroups(ctx context.Context, filters []types.Filter) ([]types.SecurityGroup, error) {
	return collect(ctx, ec2.NewDescribeSecurityGroupsPaginator(c.ec2, &ec2.DescribeSecurityGroupsInput{Filters: filters}),
		func(page *ec2.DescribeSecurityGroupsOutput) []types.SecurityGroup { return page.SecurityGroups })
}
