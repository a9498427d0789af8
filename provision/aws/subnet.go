package aws

import (
	"cmp"
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/shiftwiz/shiftwiz/provision"
)

// Subnet is a subnet, looked up by its tags.
type Subnet struct{ ec2Kind[SubnetIn] }

// NewSubnet returns the kind for a client.
func NewSubnet(c *Client) Subnet {
	return Subnet{newEC2Kind[SubnetIn](c, c.listSubnets, describeSubnet)}
}

// SubnetIn describes a subnet.
type SubnetIn struct {
	Label
	VPC  string `json:"vpc"`
	Zone string `json:"zone"`
	CIDR string `json:"cidr"`
	// Unmanaged adds UnmanagedSubnetTag, for a subnet that the cluster does not use.
	Unmanaged bool `json:"unmanaged,omitzero" format:"2"`
}

// UnmanagedSubnetTag tells the OpenShift installer and the cluster's load balancers to ignore a subnet.
const UnmanagedSubnetTag = "kubernetes.io/cluster/unmanaged"

func (in SubnetIn) Fixed() SubnetIn {
	in.Label, in.Unmanaged = in.Label.Fixed(), false
	return in
}

func (Subnet) Name() string { return "aws.subnet" }

func (Subnet) Traits() provision.Traits {
	return provision.Traits{Area: provision.Network, NonIdempotent: true, UniqueID: true, Enclosed: true, Rewrites: []string{tagsKey}}
}

func describeSubnet(s types.Subnet) ec2Resource {
	return ec2Resource{id: s.SubnetId, tags: s.Tags, state: string(s.State),
		placement: placement{VPC: aws.ToString(s.VpcId), Zone: aws.ToString(s.AvailabilityZone), CIDR: aws.ToString(s.CidrBlock)}}
}

func (c *Client) listSubnets(ctx context.Context, ids []string, filters []types.Filter) ([]types.Subnet, error) {
	return collect(ctx, ec2.NewDescribeSubnetsPaginator(c.ec2, &ec2.DescribeSubnetsInput{SubnetIds: ids, Filters: filters}),
		func(page *ec2.DescribeSubnetsOutput) []types.Subnet { return page.Subnets })
}

func (k Subnet) Observe(ctx context.Context, op ec2Op, in SubnetIn) (ec2Seen, error) {
	found, seen, err := k.inspect(ctx, op, in)
	if found == nil {
		return seen, err
	}
	switch _, tagged := ec2TagMap(found.tags)[UnmanagedSubnetTag]; {
	case seen.Status != provision.Ready && seen.Status != provision.Drifted:
	case op.Removing:
		endpoints, err := k.guardDutyEndpoints(ctx, in.VPC)
		if at := slices.IndexFunc(endpoints, isDeleting); at >= 0 {
			id := aws.ToString(endpoints[at].VpcEndpointId)
			seen.Status, seen.Detail = provision.Busy, "waiting until GuardDuty's endpoint "+id+" is deleted"
		}
		return seen, err
	case in.Unmanaged && !tagged:
		if seen.Status == provision.Ready {
			// Detail contains the subnet's state.
			seen.Detail = ""
		}
		addDrift(&seen, "lacks the tag "+UnmanagedSubnetTag, tagField(UnmanagedSubnetTag, "", "true"))
	}
	return seen, nil
}

func (Subnet) Requires(w provision.Write, op ec2Op, in SubnetIn) []provision.Permission {
	return in.requires(w, op, types.ResourceTypeSubnet, "ec2:CreateSubnet", "ec2:DeleteSubnet")
}

func (k Subnet) Create(ctx context.Context, op ec2Op, in SubnetIn) (ec2Seen, error) {
	tags := in.specification(op, types.ResourceTypeSubnet)
	if in.Unmanaged {
		tags[0].Tags = append(tags[0].Tags, types.Tag{Key: new(UnmanagedSubnetTag), Value: new("true")})
	}
	out, err := k.ec2.CreateSubnet(ctx, &ec2.CreateSubnetInput{VpcId: &in.VPC, AvailabilityZone: &in.Zone, CidrBlock: &in.CIDR,
		TagSpecifications: tags})
	if err != nil {
		return ec2Seen{}, err
	}
	return describeSubnet(*out.Subnet).seen(), nil
}

func (k Subnet) Update(ctx context.Context, op ec2Op, in SubnetIn) error {
	if err := k.ec2Kind.Update(ctx, op, in); err != nil || !in.Unmanaged {
		return err
	}
	return k.tag(ctx, op.Known.ID, map[string]string{UnmanagedSubnetTag: "true"})
}

// Delete also deletes GuardDuty's endpoint if that blocks the deletion. This is safe because a run only creates subnets in its own VPC.
func (k Subnet) Delete(ctx context.Context, op ec2Op, in SubnetIn) (bool, error) {
	_, err := k.ec2.DeleteSubnet(ctx, &ec2.DeleteSubnetInput{SubnetId: &op.Known.ID})
	if !provision.HasCode(err, "DependencyViolation") {
		return true, err
	}
	endpoints, readErr := k.guardDutyEndpoints(ctx, in.VPC)
	blocking := slices.DeleteFunc(endpoints, func(e types.VpcEndpoint) bool { return !slices.Contains(e.SubnetIds, op.Known.ID) })
	return false, cmp.Or(readErr, k.deleteEndpoints(ctx, blocking), err)
}

// ExistingSubnet records in the journal that the run uses a subnet, so that the run that created the subnet does not
// delete it. Preflight has already read the subnet.
type ExistingSubnet struct{}

func (ExistingSubnet) Name() string { return "aws.existing-subnet" }

func (ExistingSubnet) Observe(_ context.Context, _ ec2Op, subnet ID) (ec2Seen, error) {
	return ec2Seen{Status: provision.Ready, Owner: provision.Other, Out: subnet, CloudID: subnet.ID}, nil
}
