package aws

import (
	"context"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/shiftwiz/shiftwiz/provision"
)

// VPC is a VPC, found again by its tags.
type VPC struct {
	*Client
	// ClusterID gives that of the run's cluster, which may leave a security group behind.
	ClusterID func() string
}

// VPCIn describes a VPC.
type VPCIn struct {
	Label
	CIDR string `json:"network.cidr"`
}

// Name implements provision.Kind.
func (VPC) Name() string { return "aws.vpc" }

// Traits describes its API to the engine.
func (VPC) Traits() provision.Traits { return provision.Traits{NonIdempotent: true, UniqueID: true} }

func describeVPC(v types.Vpc) described {
	return described{id: v.VpcId, tags: v.Tags, state: string(v.State)}
}

func (c *Client) vpcs(ctx context.Context, ids []string, filters []types.Filter) ([]types.Vpc, error) {
	return collect(ctx, ec2.NewDescribeVpcsPaginator(c.ec2, &ec2.DescribeVpcsInput{VpcIds: ids, Filters: filters}),
		func(page *ec2.DescribeVpcsOutput) []types.Vpc { return page.Vpcs })
}

func (k VPC) resources() ec2Type[types.Vpc] {
	return ec2Type[types.Vpc]{k.vpcs, describeVPC}
}

// Observe implements provision.Kind.
func (k VPC) Observe(ctx context.Context, op ec2Op, in VPCIn) (ec2Seen, error) {
	return k.resources().find(ctx, op, in.Label)
}

// Probe implements provision.Prober.
func (k VPC) Probe(ctx context.Context, op ec2Op, _ VPCIn) (provision.Evidence, error) {
	return k.probe(ctx, op)
}

// Duplicates implements provision.Deduplicator.
func (k VPC) Duplicates(ctx context.Context, op ec2Op, in VPCIn) ([]ID, bool, error) {
	return k.resources().duplicates(ctx, op, in.Label)
}

// Create implements provision.Creator.
func (k VPC) Create(ctx context.Context, op ec2Op, in VPCIn) (ec2Seen, error) {
	out, err := k.ec2.CreateVpc(ctx, &ec2.CreateVpcInput{CidrBlock: &in.CIDR, TagSpecifications: in.specification(op, types.ResourceTypeVpc)})
	if err != nil {
		return ec2Seen{}, err
	}
	return describeVPC(*out.Vpc).seen(), nil
}

// Delete removes the groups that the run's cluster left, and nothing else that is in the VPC.
func (k VPC) Delete(ctx context.Context, op ec2Op, _ VPCIn) (bool, error) {
	inside := filter("vpc-id", op.Known.ID)
	groups, err := k.securityGroups(ctx, inside)
	if err != nil {
		return false, err
	}
	var contents []described
	cluster := k.ClusterID()
	for _, group := range groups {
		switch name := aws.ToString(group.GroupName); {
		case name == "default":
		case cluster != "" && (strings.HasPrefix(name, cluster+"-") || ec2TagMap(group.Tags)["api.openshift.com/id"] == cluster):
			_, err := k.ec2.DeleteSecurityGroup(ctx, &ec2.DeleteSecurityGroupInput{GroupId: group.GroupId})
			if err := unlessMissing(err); err != nil {
				return false, err
			}
		default:
			contents = append(contents, described{id: group.GroupId})
		}
	}
	subnets, err := k.subnets(ctx, nil, inside)
	if err != nil {
		return false, err
	}
	for _, subnet := range subnets {
		contents = append(contents, describeSubnet(subnet))
	}
	tables, err := k.routeTables(ctx, nil, inside)
	if err != nil {
		return false, err
	}
	for _, table := range slices.DeleteFunc(tables, isMain) {
		contents = append(contents, describeRouteTable(table))
	}
	var strangers []string
	for _, item := range contents {
		// The run's own may still be listed for a moment after they were deleted.
		if op.Whose(ec2TagMap(item.tags)) != provision.Us {
			strangers = append(strangers, aws.ToString(item.id))
		}
	}
	if len(strangers) > 0 {
		return false, occupied(strangers)
	}
	_, err = k.ec2.DeleteVpc(ctx, &ec2.DeleteVpcInput{VpcId: &op.Known.ID})
	return true, err
}

// Vacant fails while anything but the given NAT gateways has an interface in the VPC.
// Its subnets and routes must not be pulled from under whatever that is.
func (c *Client) Vacant(ctx context.Context, vpc string, own []string) error {
	inside := filter("vpc-id", vpc)
	interfaces, err := collect(ctx, ec2.NewDescribeNetworkInterfacesPaginator(c.ec2, &ec2.DescribeNetworkInterfacesInput{Filters: inside}),
		func(page *ec2.DescribeNetworkInterfacesOutput) []types.NetworkInterface {
			return page.NetworkInterfaces
		})
	if err != nil {
		return err
	}
	gateways, err := c.natGateways(ctx, nil, inside)
	if err != nil {
		return err
	}
	expected := map[string]bool{}
	for _, gateway := range gateways {
		for _, address := range gateway.NatGatewayAddresses {
			expected[aws.ToString(address.NetworkInterfaceId)] = slices.Contains(own, aws.ToString(gateway.NatGatewayId))
		}
	}
	var strangers []string
	for _, found := range interfaces {
		id, description := aws.ToString(found.NetworkInterfaceId), aws.ToString(found.Description)
		// A gateway that is still pending may not list its interface yet, but the interface names it.
		if !expected[id] && !slices.Contains(own, strings.TrimPrefix(description, "Interface for NAT Gateway ")) {
			strangers = append(strangers, id)
		}
	}
	if len(strangers) == 0 {
		return nil
	}
	// A deleted cluster's interfaces linger for a while.
	return &provision.Fault{Class: provision.Lagging, Message: vpc + " " + occupied(strangers).Error()}
}
