package aws

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/shiftwiz/shiftwiz/provision"
)

// Subnet is a subnet, found again by its tags.
type Subnet struct{ *Client }

// SubnetIn describes a subnet.
type SubnetIn struct {
	Label
	VPC  string `json:"vpc"`
	Zone string `json:"zone"`
	CIDR string `json:"cidr"`
}

// Name implements provision.Kind.
func (Subnet) Name() string { return "aws.subnet" }

// Traits describes its API to the engine.
func (Subnet) Traits() provision.Traits {
	return provision.Traits{NonIdempotent: true, UniqueID: true, Enclosed: true}
}

func describeSubnet(s types.Subnet) described {
	return described{id: s.SubnetId, tags: s.Tags, state: string(s.State)}
}

func (c *Client) subnets(ctx context.Context, ids []string, filters []types.Filter) ([]types.Subnet, error) {
	return collect(ctx, ec2.NewDescribeSubnetsPaginator(c.ec2, &ec2.DescribeSubnetsInput{SubnetIds: ids, Filters: filters}),
		func(page *ec2.DescribeSubnetsOutput) []types.Subnet { return page.Subnets })
}

func (k Subnet) resources() ec2Type[types.Subnet] {
	return ec2Type[types.Subnet]{k.subnets, describeSubnet}
}

// Observe implements provision.Kind.
func (k Subnet) Observe(ctx context.Context, op ec2Op, in SubnetIn) (ec2Seen, error) {
	return k.resources().find(ctx, op, in.Label)
}

// Probe implements provision.Prober.
func (k Subnet) Probe(ctx context.Context, op ec2Op, _ SubnetIn) (provision.Evidence, error) {
	return k.probe(ctx, op)
}

// Create implements provision.Creator.
func (k Subnet) Create(ctx context.Context, op ec2Op, in SubnetIn) (ec2Seen, error) {
	out, err := k.ec2.CreateSubnet(ctx, &ec2.CreateSubnetInput{VpcId: &in.VPC, AvailabilityZone: &in.Zone, CidrBlock: &in.CIDR,
		TagSpecifications: in.specification(op, types.ResourceTypeSubnet)})
	if err != nil {
		return ec2Seen{}, err
	}
	return describeSubnet(*out.Subnet).seen(), nil
}

// Delete implements provision.Deleter.
func (k Subnet) Delete(ctx context.Context, op ec2Op, _ SubnetIn) (bool, error) {
	_, err := k.ec2.DeleteSubnet(ctx, &ec2.DeleteSubnetInput{SubnetId: &op.Known.ID})
	return true, err
}
