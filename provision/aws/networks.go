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

// Network is an existing VPC, with what a cluster can use of it.
type Network struct {
	ID, Name, CIDR string
	Subnets        []NetworkSubnet
	SecurityGroups []SecurityGroup
}

// NetworkSubnet is public if it has a route to an internet gateway.
type NetworkSubnet struct {
	ID, Name, Zone, CIDR string
	Public               bool
	// WayOut says that it has a working default route of any sort.
	WayOut bool
}

// SecurityGroup is an existing security group.
type SecurityGroup struct{ ID, Name string }

// Networks lists the region's VPCs.
func (c *Client) Networks(ctx context.Context) ([]Network, error) {
	var (
		vpcs    []types.Vpc
		subnets []types.Subnet
		tables  []types.RouteTable
		groups  []types.SecurityGroup
	)
	reads, ctx := errgroup.WithContext(ctx)
	reads.Go(func() (err error) { vpcs, err = c.vpcs(ctx, nil, nil); return })
	reads.Go(func() (err error) { subnets, err = c.subnets(ctx, nil, nil); return })
	reads.Go(func() (err error) { tables, err = c.routeTables(ctx, nil, nil); return })
	reads.Go(func() (err error) { groups, err = c.securityGroups(ctx, nil); return })
	if err := reads.Wait(); err != nil {
		return nil, err
	}
	// A subnet without a table of its own uses its VPC's main one.
	routes := map[string][]types.Route{}
	for _, table := range tables {
		for _, association := range table.Associations {
			routes[aws.ToString(cmp.Or(association.SubnetId, table.VpcId))] = table.Routes
		}
	}
	subnetsOf, groupsOf := map[string][]NetworkSubnet{}, map[string][]SecurityGroup{}
	for _, s := range subnets {
		own, ok := routes[aws.ToString(s.SubnetId)]
		if !ok {
			own = routes[aws.ToString(s.VpcId)]
		}
		subnetsOf[aws.ToString(s.VpcId)] = append(subnetsOf[aws.ToString(s.VpcId)], networkSubnet(s, own))
	}
	for _, g := range groups {
		groupsOf[aws.ToString(g.VpcId)] = append(groupsOf[aws.ToString(g.VpcId)], SecurityGroup{aws.ToString(g.GroupId), aws.ToString(g.GroupName)})
	}
	networks := make([]Network, len(vpcs))
	for i, vpc := range vpcs {
		id := aws.ToString(vpc.VpcId)
		slices.SortFunc(subnetsOf[id], func(a, b NetworkSubnet) int { return cmp.Or(cmp.Compare(a.Zone, b.Zone), cmp.Compare(a.ID, b.ID)) })
		networks[i] = Network{id, ec2TagMap(vpc.Tags)["Name"], aws.ToString(vpc.CidrBlock), subnetsOf[id], groupsOf[id]}
	}
	return networks, nil
}

func networkSubnet(s types.Subnet, routes []types.Route) NetworkSubnet {
	subnet := NetworkSubnet{ID: aws.ToString(s.SubnetId), Name: ec2TagMap(s.Tags)["Name"],
		Zone: aws.ToString(s.AvailabilityZone), CIDR: aws.ToString(s.CidrBlock)}
	for _, route := range routes {
		subnet.Public = subnet.Public || strings.HasPrefix(aws.ToString(route.GatewayId), "igw-")
		subnet.WayOut = subnet.WayOut || aws.ToString(route.DestinationCidrBlock) == everywhere && route.State != types.RouteStateBlackhole
	}
	return subnet
}

func (c *Client) securityGroups(ctx context.Context, filters []types.Filter) ([]types.SecurityGroup, error) {
	return collect(ctx, ec2.NewDescribeSecurityGroupsPaginator(c.ec2, &ec2.DescribeSecurityGroupsInput{Filters: filters}),
		func(page *ec2.DescribeSecurityGroupsOutput) []types.SecurityGroup { return page.SecurityGroups })
}
