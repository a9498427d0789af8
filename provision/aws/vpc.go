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

// VPC is a VPC, looked up by its tags.
type VPC struct {
	standaloneKind[VPCIn]
	clusterID func() string
}

// NewVPC returns the kind for a client. clusterID returns the id of the run's cluster, which may leave a security group behind.
func NewVPC(c *Client, clusterID func() string) VPC {
	return VPC{standaloneKind[VPCIn]{newEC2Kind[VPCIn](c, c.listVPCs, describeVPC)}, clusterID}
}

// VPCIn describes a VPC.
type VPCIn struct {
	Label
	CIDR string `json:"network.cidr"`
}

func (in VPCIn) Fixed() VPCIn {
	in.Label = in.Label.Fixed()
	return in
}

func (VPC) Name() string { return "aws.vpc" }

func describeVPC(v types.Vpc) ec2Resource {
	return ec2Resource{id: v.VpcId, tags: v.Tags, state: string(v.State), placement: placement{CIDR: aws.ToString(v.CidrBlock)}}
}

func (c *Client) listVPCs(ctx context.Context, ids []string, filters []types.Filter) ([]types.Vpc, error) {
	return collect(ctx, ec2.NewDescribeVpcsPaginator(c.ec2, &ec2.DescribeVpcsInput{VpcIds: ids, Filters: filters}),
		func(page *ec2.DescribeVpcsOutput) []types.Vpc { return page.Vpcs })
}

func (VPC) Requires(w provision.Write, op ec2Op, in VPCIn) []provision.Permission {
	return in.requires(w, op, types.ResourceTypeVpc, "ec2:CreateVpc", "ec2:DeleteVpc")
}

func (k VPC) Create(ctx context.Context, op ec2Op, in VPCIn) (ec2Seen, error) {
	tags := in.specification(op, types.ResourceTypeVpc)
	out, err := k.ec2.CreateVpc(ctx, &ec2.CreateVpcInput{CidrBlock: &in.CIDR, TagSpecifications: tags})
	if err != nil {
		return ec2Seen{}, err
	}
	return describeVPC(*out.Vpc).seen(), nil
}

// leftBehindBy matches the security groups that a cluster and GuardDuty leave in a VPC.
func leftBehindBy(cluster string) func(types.SecurityGroup) bool {
	return func(group types.SecurityGroup) bool {
		named := strings.HasPrefix(aws.ToString(group.GroupName), cluster+"-")
		return cluster != "" && (named || ec2TagMap(group.Tags)["api.openshift.com/id"] == cluster) || isGuardDutyGroup(group)
	}
}

// Delete first removes what the run's cluster and GuardDuty left in the VPC. It deletes nothing else in the VPC.
func (k VPC) Delete(ctx context.Context, op ec2Op, _ VPCIn) (bool, error) {
	contents, err := k.contents(ctx, op.Known.ID)
	if err != nil {
		return false, err
	}
	notGuardDuty := func(e types.VpcEndpoint) bool { return !isGuardDutyEndpoint(e, k.region) }
	if err := k.deleteEndpoints(ctx, slices.DeleteFunc(slices.Clone(contents.endpoints), notGuardDuty)); err != nil {
		return false, err
	}
	leftBehind := leftBehindBy(k.clusterID())
	var others []types.SecurityGroup
	for _, group := range contents.groups {
		if !leftBehind(group) {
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
		return false, blockedBy(foreign)
	}
	_, err = k.ec2.DeleteVpc(ctx, &ec2.DeleteVpcInput{VpcId: &op.Known.ID})
	return true, err
}
