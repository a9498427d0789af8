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
type Subnet struct{ *Client }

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
	return provision.Traits{NonIdempotent: true, UniqueID: true, Enclosed: true, Rewrites: []string{tagsKey}}
}

func describeSubnet(s types.Subnet) ec2Resource {
	return ec2Resource{id: s.SubnetId, tags: s.Tags, state: string(s.State)}
}

func listSubnets(ctx context.Context, api *ec2.Client, ids []string, filters []types.Filter) ([]types.Subnet, error) {
	return collect(ctx, ec2.NewDescribeSubnetsPaginator(api, &ec2.DescribeSubnetsInput{SubnetIds: ids, Filters: filters}),
		func(page *ec2.DescribeSubnetsOutput) []types.Subnet { return page.Subnets })
}

var subnetType = ec2Type[types.Subnet]{listSubnets, describeSubnet}

func (k Subnet) Observe(ctx context.Context, op ec2Op, in SubnetIn) (ec2Seen, error) {
	resources, untagged := subnetType, map[string]bool{}
	resources.describe = func(s types.Subnet) ec2Resource {
		_, tagged := ec2TagMap(s.Tags)[UnmanagedSubnetTag]
		untagged[aws.ToString(s.SubnetId)] = !tagged
		return describeSubnet(s)
	}
	seen, err := resources.find(ctx, k.ec2, op, in.Label)
	switch {
	case err != nil || seen.Status != provision.Ready && seen.Status != provision.Drifted:
	case op.Removing:
		endpoints, err := guardDutyEndpoints(ctx, k.Client, in.VPC)
		if at := slices.IndexFunc(endpoints, isDeleting); at >= 0 {
			id := aws.ToString(endpoints[at].VpcEndpointId)
			seen.Status, seen.Detail = provision.Busy, "waiting until GuardDuty's endpoint "+id+" is deleted"
		}
		return seen, err
	case in.Unmanaged && untagged[seen.CloudID]:
		seen.Status, seen.Detail = provision.Drifted, "lacks the tag "+UnmanagedSubnetTag
		seen.Fields = append(seen.Fields, tagField(UnmanagedSubnetTag, "", "true"))
	}
	return seen, err
}

func (k Subnet) Unmanaged(ctx context.Context, op ec2Op, in SubnetIn) ([]provision.Unmanaged, error) {
	return subnetType.unmanagedTags(ctx, k.ec2, op, in.Label)
}

func (k Subnet) Probe(ctx context.Context, op ec2Op, _ SubnetIn) (provision.Evidence, error) {
	return probeEC2(ctx, k.ec2, op)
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
	if err := retagEC2(ctx, k.ec2, op, in.Label); err != nil || !in.Unmanaged {
		return err
	}
	return tagEC2(ctx, k.ec2, op, map[string]string{UnmanagedSubnetTag: "true"})
}

// Delete also deletes GuardDuty's endpoint if that blocks the deletion. This is safe because a run only creates subnets in its own VPC.
func (k Subnet) Delete(ctx context.Context, op ec2Op, in SubnetIn) (bool, error) {
	_, err := k.ec2.DeleteSubnet(ctx, &ec2.DeleteSubnetInput{SubnetId: &op.Known.ID})
	if !provision.HasCode(err, "DependencyViolation") {
		return true, err
	}
	endpoints, readErr := guardDutyEndpoints(ctx, k.Client, in.VPC)
	blocking := slices.DeleteFunc(endpoints, func(e types.VpcEndpoint) bool { return !slices.Contains(e.SubnetIds, op.Known.ID) })
	return false, cmp.Or(readErr, deleteEndpoints(ctx, k.Client, blocking), err)
}

// ExistingSubnet records in the journal that the run uses a subnet, so that the run that created the subnet does not
// delete it. Preflight has already read the subnet.
type ExistingSubnet struct{}

func (ExistingSubnet) Name() string { return "aws.existing-subnet" }

func (ExistingSubnet) Observe(_ context.Context, _ ec2Op, subnet ID) (ec2Seen, error) {
	return ec2Seen{Status: provision.Ready, Owner: provision.Other, Out: subnet, CloudID: subnet.ID}, nil
}
