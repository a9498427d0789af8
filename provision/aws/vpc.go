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

// Fixed leaves out the user's tags, which change in place.
func (in VPCIn) Fixed() VPCIn {
	in.Label = in.Label.Fixed()
	return in
}

// Name implements provision.Kind.
func (VPC) Name() string { return "aws.vpc" }

// Traits describes its API to the engine.
func (VPC) Traits() provision.Traits {
	return provision.Traits{NonIdempotent: true, UniqueID: true, Rewrites: []string{tagsKey}}
}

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

// Update sets the user's tags.
func (k VPC) Update(ctx context.Context, op ec2Op, in VPCIn) error {
	return k.retagEC2(ctx, op, in.Label)
}

// Unmanaged implements provision.Container.
func (k VPC) Unmanaged(ctx context.Context, op ec2Op, in VPCIn) ([]provision.Unmanaged, error) {
	return k.resources().unmanagedTags(ctx, k.Client, op, in.Label)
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

// Delete removes what the run's cluster and GuardDuty left, and nothing else that is in the VPC.
func (k VPC) Delete(ctx context.Context, op ec2Op, _ VPCIn) (bool, error) {
	contents, err := k.contents(ctx, op.Known.ID)
	if err != nil {
		return false, err
	}
	guardDuty := slices.DeleteFunc(slices.Clone(contents.endpoints), func(e types.VpcEndpoint) bool { return !k.isGuardDutyEndpoint(e) })
	if err := k.deleteEndpoints(ctx, guardDuty); err != nil {
		return false, err
	}
	cluster := k.ClusterID()
	var others []types.SecurityGroup
	for _, group := range contents.groups {
		name := aws.ToString(group.GroupName)
		ofCluster := cluster != "" && (strings.HasPrefix(name, cluster+"-") || ec2TagMap(group.Tags)["api.openshift.com/id"] == cluster)
		if !ofCluster && !isGuardDutyGroup(group) {
			others = append(others, group)
			continue
		}
		_, err := k.ec2.DeleteSecurityGroup(ctx, &ec2.DeleteSecurityGroupInput{GroupId: group.GroupId})
		if err := unlessMissing(err); err != nil {
			return false, err
		}
	}
	contents.groups = others
	if foreign := k.foreign(op, contents); len(foreign) > 0 {
		return false, heldBy(foreign)
	}
	_, err = k.ec2.DeleteVpc(ctx, &ec2.DeleteVpcInput{VpcId: &op.Known.ID})
	return true, err
}
