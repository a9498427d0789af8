package aws

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/shiftwiz/shiftwiz/provision"
)

// Gateway is an internet gateway, found again by its tags.
type Gateway struct{ *Client }

// Name implements provision.Kind.
func (Gateway) Name() string { return "aws.internet-gateway" }

// Traits describes its API to the engine.
func (Gateway) Traits() provision.Traits {
	return provision.Traits{NonIdempotent: true, UniqueID: true, Rewrites: []string{tagsKey}}
}

func describeGateway(g types.InternetGateway) described {
	return described{id: g.InternetGatewayId, tags: g.Tags}
}

func (c *Client) gateways(ctx context.Context, ids []string, filters []types.Filter) ([]types.InternetGateway, error) {
	return collect(ctx, ec2.NewDescribeInternetGatewaysPaginator(c.ec2, &ec2.DescribeInternetGatewaysInput{InternetGatewayIds: ids, Filters: filters}),
		func(page *ec2.DescribeInternetGatewaysOutput) []types.InternetGateway { return page.InternetGateways })
}

func (k Gateway) resources() ec2Type[types.InternetGateway] {
	return ec2Type[types.InternetGateway]{k.gateways, describeGateway}
}

// Observe implements provision.Kind.
func (k Gateway) Observe(ctx context.Context, op ec2Op, in Label) (ec2Seen, error) {
	return k.resources().find(ctx, op, in)
}

// Update sets the user's tags.
func (k Gateway) Update(ctx context.Context, op ec2Op, in Label) error {
	return k.retagEC2(ctx, op, in)
}

// Unmanaged implements provision.Container.
func (k Gateway) Unmanaged(ctx context.Context, op ec2Op, in Label) ([]provision.Unmanaged, error) {
	return k.resources().unmanagedTags(ctx, k.Client, op, in)
}

// Probe implements provision.Prober.
func (k Gateway) Probe(ctx context.Context, op ec2Op, _ Label) (provision.Evidence, error) {
	return k.probe(ctx, op)
}

// Duplicates implements provision.Deduplicator.
func (k Gateway) Duplicates(ctx context.Context, op ec2Op, in Label) ([]ID, bool, error) {
	return k.resources().duplicates(ctx, op, in)
}

// Create implements provision.Creator.
func (k Gateway) Create(ctx context.Context, op ec2Op, in Label) (ec2Seen, error) {
	out, err := k.ec2.CreateInternetGateway(ctx, &ec2.CreateInternetGatewayInput{TagSpecifications: in.specification(op, types.ResourceTypeInternetGateway)})
	if err != nil {
		return ec2Seen{}, err
	}
	return describeGateway(*out.InternetGateway).seen(), nil
}

// Delete implements provision.Deleter.
func (k Gateway) Delete(ctx context.Context, op ec2Op, _ Label) (bool, error) {
	_, err := k.ec2.DeleteInternetGateway(ctx, &ec2.DeleteInternetGatewayInput{InternetGatewayId: &op.Known.ID})
	return true, err
}
