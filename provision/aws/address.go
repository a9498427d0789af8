package aws

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/shiftwiz/shiftwiz/provision"
)

// Address is an Elastic IP address, found again by its tags.
type Address struct{ *Client }

// Name implements provision.Kind.
func (Address) Name() string { return "aws.address" }

// Traits describes its API to the engine.
func (Address) Traits() provision.Traits {
	return provision.Traits{NonIdempotent: true, UniqueID: true, Rewrites: []string{tagsKey}}
}

func (c *Client) addresses(ctx context.Context, ids []string, filters []types.Filter) ([]types.Address, error) {
	out, err := c.ec2.DescribeAddresses(ctx, &ec2.DescribeAddressesInput{AllocationIds: ids, Filters: filters})
	if err != nil {
		return nil, err
	}
	return out.Addresses, nil
}

func describeAddress(a types.Address) described { return described{id: a.AllocationId, tags: a.Tags} }

func (k Address) resources() ec2Type[types.Address] {
	return ec2Type[types.Address]{k.addresses, describeAddress}
}

// Observe implements provision.Kind.
func (k Address) Observe(ctx context.Context, op ec2Op, in Label) (ec2Seen, error) {
	return k.resources().find(ctx, op, in)
}

// Update sets the user's tags.
func (k Address) Update(ctx context.Context, op ec2Op, in Label) error {
	return k.retagEC2(ctx, op, in)
}

// Unmanaged implements provision.Container.
func (k Address) Unmanaged(ctx context.Context, op ec2Op, in Label) ([]provision.Unmanaged, error) {
	return k.resources().unmanagedTags(ctx, k.Client, op, in)
}

// Probe implements provision.Prober.
func (k Address) Probe(ctx context.Context, op ec2Op, _ Label) (provision.Evidence, error) {
	return k.probe(ctx, op)
}

// Duplicates implements provision.Deduplicator.
func (k Address) Duplicates(ctx context.Context, op ec2Op, in Label) ([]ID, bool, error) {
	return k.resources().duplicates(ctx, op, in)
}

// Create implements provision.Creator.
func (k Address) Create(ctx context.Context, op ec2Op, in Label) (ec2Seen, error) {
	out, err := k.ec2.AllocateAddress(ctx, &ec2.AllocateAddressInput{Domain: types.DomainTypeVpc,
		TagSpecifications: in.specification(op, types.ResourceTypeElasticIp)})
	if err != nil {
		return ec2Seen{}, err
	}
	return described{id: out.AllocationId}.seen(), nil
}

// Delete implements provision.Deleter.
func (k Address) Delete(ctx context.Context, op ec2Op, _ Label) (bool, error) {
	_, err := k.ec2.ReleaseAddress(ctx, &ec2.ReleaseAddressInput{AllocationId: &op.Known.ID})
	return true, err
}
