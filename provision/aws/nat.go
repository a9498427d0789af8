package aws

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/shiftwiz/shiftwiz/provision"
)

// NAT is a NAT gateway, looked up by its tags or client token.
type NAT struct{ *Client }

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

func (NAT) Traits() provision.Traits {
	return provision.Traits{UniqueID: true, Enclosed: true, Rewrites: []string{tagsKey}}
}

func listNATGateways(ctx context.Context, api *ec2.Client, ids []string, filters []types.Filter) ([]types.NatGateway, error) {
	return collect(ctx, ec2.NewDescribeNatGatewaysPaginator(api, &ec2.DescribeNatGatewaysInput{NatGatewayIds: ids, Filter: filters}),
		func(page *ec2.DescribeNatGatewaysOutput) []types.NatGateway { return page.NatGateways })
}

// natType needs the redactor because EC2 explains a failed NAT gateway in free text.
func natType(secrets *provision.Redactor) ec2Type[types.NatGateway] {
	return ec2Type[types.NatGateway]{listNATGateways, func(n types.NatGateway) ec2Resource {
		return ec2Resource{id: n.NatGatewayId, tags: n.Tags, state: string(n.State), failure: secrets.Quote(aws.ToString(n.FailureMessage))}
	}}
}

func (k NAT) Observe(ctx context.Context, op ec2Op, in NATIn) (ec2Seen, error) {
	seen, err := natType(k.redactor).find(ctx, k.ec2, op, in.Label)
	if op.Removing && seen.Status == provision.Failed {
		// A failed gateway uses no other resources, and EC2 removes it automatically.
		return ec2Seen{Certain: true}, err
	}
	return seen, err
}

func (k NAT) Update(ctx context.Context, op ec2Op, in NATIn) error {
	return retagEC2(ctx, k.ec2, op, in.Label)
}

func (k NAT) Unmanaged(ctx context.Context, op ec2Op, in NATIn) ([]provision.Unmanaged, error) {
	return natType(k.redactor).unmanagedTags(ctx, k.ec2, op, in.Label)
}

func (k NAT) Probe(ctx context.Context, op ec2Op, _ NATIn) (provision.Evidence, error) {
	return probeEC2(ctx, k.ec2, op)
}

func (k NAT) Create(ctx context.Context, op ec2Op, in NATIn) (ec2Seen, error) {
	out, err := k.ec2.CreateNatGateway(ctx, &ec2.CreateNatGatewayInput{SubnetId: &in.Subnet, AllocationId: &in.Address,
		ClientToken: &op.Token, TagSpecifications: in.specification(op, types.ResourceTypeNatgateway)})
	if err != nil {
		return ec2Seen{}, err
	}
	return natType(k.redactor).describe(*out.NatGateway).seen(), nil
}

func (k NAT) Delete(ctx context.Context, op ec2Op, _ NATIn) (bool, error) {
	_, err := k.ec2.DeleteNatGateway(ctx, &ec2.DeleteNatGatewayInput{NatGatewayId: &op.Known.ID})
	return false, err
}
