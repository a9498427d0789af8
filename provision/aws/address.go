package aws

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/shiftwiz/shiftwiz/provision"
)

// Address is an Elastic IP address, looked up by its tags.
type Address struct{ standaloneKind[Label] }

// NewAddress returns the kind for a client.
func NewAddress(c *Client) Address {
	return Address{standaloneKind[Label]{newEC2Kind[Label](c, c.listAddresses, describeAddress)}}
}

func (Address) Name() string { return "aws.address" }

func (c *Client) listAddresses(ctx context.Context, ids []string, filters []types.Filter) ([]types.Address, error) {
	out, err := c.ec2.DescribeAddresses(ctx, &ec2.DescribeAddressesInput{AllocationIds: ids, Filters: filters})
	if err != nil {
		return nil, err
	}
	return out.Addresses, nil
}

func describeAddress(a types.Address) ec2Resource {
	return ec2Resource{id: a.AllocationId, tags: a.Tags}
}

func (Address) Requires(w provision.Write, op ec2Op, in Label) []provision.Permission {
	return in.requires(w, op, types.ResourceTypeElasticIp, "ec2:AllocateAddress", "ec2:ReleaseAddress")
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
