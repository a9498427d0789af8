package aws

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/shiftwiz/shiftwiz/provision"
)

// NAT is a NAT gateway, looked up by its tags or client token.
type NAT struct{ ec2Kind[NATIn] }

// NewNAT returns the kind for a client.
func NewNAT(c *Client) NAT {
	return NAT{newEC2Kind[NATIn](c, c.listNATGateways, c.describeNAT)}
}

// NATIn describes a NAT gateway.
type NATIn struct {
	Label
	Subnet  string `json:"subnet"`
	Address string `json:"address"`
}

func (in NATIn) Fixed() NATIn {
	in.Label = in.Label.Fixed()
	return in
}

func (NAT) Name() string { return "aws.nat-gateway" }

func (c *Client) listNATGateways(ctx context.Context, ids []string, filters []types.Filter) ([]types.NatGateway, error) {
	return collect(ctx, ec2.NewDescribeNatGatewaysPaginator(c.ec2, &ec2.DescribeNatGatewaysInput{NatGatewayIds: ids, Filter: filters}),
		func(page *ec2.DescribeNatGatewaysOutput) []types.NatGateway { return page.NatGateways })
}

// describeNAT uses the redactor because EC2 explains a failed NAT gateway in free text.
func (c *Client) describeNAT(n types.NatGateway) ec2Resource {
	at := placement{Subnet: aws.ToString(n.SubnetId)}
	if len(n.NatGatewayAddresses) > 0 {
		at.Address = aws.ToString(n.NatGatewayAddresses[0].AllocationId)
	}
	return ec2Resource{id: n.NatGatewayId, tags: n.Tags, state: string(n.State), placement: at,
		failure: c.redactor.Quote(aws.ToString(n.FailureMessage))}
}

func (k NAT) Observe(ctx context.Context, op ec2Op, in NATIn) (ec2Seen, error) {
	seen, err := k.ec2Kind.Observe(ctx, op, in)
	if op.Removing && seen.Status == provision.Failed {
		// A failed gateway uses no other resources, and EC2 removes it automatically.
		return ec2Seen{Certain: true}, err
	}
	return seen, err
}

func (NAT) Requires(w provision.Write, op ec2Op, in NATIn) []provision.Permission {
	return in.requires(w, op, types.ResourceTypeNatgateway, "ec2:CreateNatGateway", "ec2:DeleteNatGateway")
}

func (k NAT) Create(ctx context.Context, op ec2Op, in NATIn) (ec2Seen, error) {
	out, err := k.ec2.CreateNatGateway(ctx, &ec2.CreateNatGatewayInput{SubnetId: &in.Subnet, AllocationId: &in.Address,
		ClientToken: &op.Token, TagSpecifications: in.specification(op, types.ResourceTypeNatgateway)})
	if err != nil {
		return ec2Seen{}, err
	}
	return k.describeNAT(*out.NatGateway).seen(), nil
}

func (k NAT) Delete(ctx context.Context, op ec2Op, _ NATIn) (bool, error) {
	_, err := k.ec2.DeleteNatGateway(ctx, &ec2.DeleteNatGatewayInput{NatGatewayId: &op.Known.ID})
	return false, err
}
