package aws

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/shiftwiz/shiftwiz/provision"
)

// Address is an Elastic IP address, looked up by its tags.
type Address struct{ *Client }

func (Address) Name() string { return "aws.address" }

func (Address) Traits() provision.Traits {
	return provision.Traits{NonIdempotent: true, UniqueID: true, Rewrites: []string{tagsKey}}
}

func listAddresses(ctx context.Context, api *ec2.Client, ids []string, filters []types.Filter) ([]types.Address, error) {
	out, err := api.DescribeAddresses(ctx, &ec2.DescribeAddressesInput{AllocationIds: ids, Filters: filters})
	if err != nil {
		return nil, err
	}
	return out.Addresses, nil
}

func describeAddress(a types.Address) ec2Resource {
	return ec2Resource{id: a.AllocationId, tags: a.Tags}
}

var addressType = ec2Type[types.Address]{listAddresses, describeAddress}

func (k Address) Observe(ctx context.Context, op ec2Op, in Label) (ec2Seen, error) {
	return addressType.find(ctx, k.ec2, op, in)
}

func (k Address) Update(ctx context.Context, op ec2Op, in Label) error {
	return retagEC2(ctx, k.ec2, op, in)
}

func (k Address) Unmanaged(ctx context.Context, op ec2Op, in Label) ([]provision.Unmanaged, error) {
	return addressType.unmanagedTags(ctx, k.ec2, op, in)
}

func (k Address) Probe(ctx context.Context, op ec2Op, _ Label) (provision.Evidence, error) {
	return probeEC2(ctx, k.ec2, op)
}

func (k Address) Duplicates(ctx context.Context, op ec2Op, in Label) ([]ID, bool, error) {
	return addressType.duplicates(ctx, k.ec2, op, in)
}

func (k Address) Create(ctx context.Context, op ec2Op, in Label) (ec2Seen, error) {
	out, err := k.ec2.AllocateAddress(ctx, &ec2.AllocateAddressInput{Domain: types.DomainTypeVpc,
		TagSpecifications: in.specification(op, types.ResourceTypeElasticIp)})
	if err != nil {
		return ec2Seen{}, err
	}
	return ec2Resource{id: out.AllocationId}.seen(), nil
}

func (k Address) Delete(ctx context.Context, op ec2Op, _ Label) (bool, error) {
	_, err := k.ec2.ReleaseAddress(ctx, &ec2.ReleaseAddressInput{AllocationId: &op.Known.ID})
	return true, err
}
