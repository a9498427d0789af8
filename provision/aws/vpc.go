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
	*Client
	// ClusterID returns the id of the run's cluster, which may leave a security group behind.
	ClusterID func() string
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

func (VPC) Traits() provision.Traits {
	return provision.Traits{NonIdempotent: true, UniqueID: true, Rewrites: []string{tagsKey}}
}

func describeVPC(v types.Vpc) ec2Resource {
	return ec2Resource{id: v.VpcId, tags: v.Tags, state: string(v.State)}
}

func listVPCs(ctx context.Context, api *ec2.Client, ids []string, filters []types.Filter) ([]types.Vpc, error) {
	return collect(ctx, ec2.NewDescribeVpcsPaginator(api, &ec2.DescribeVpcsInput{VpcIds: ids, Filters: filters}),
		func(page *ec2.DescribeVpcsOutput) []types.Vpc { return page.Vpcs })
}

var vpcType = ec2Type[types.Vpc]{listVPCs, describeVPC}

func (k VPC) Observe(ctx context.Context, op ec2Op, in VPCIn) (ec2Seen, error) {
	return vpcType.find(ctx, k.ec2, op, in.Label)
}

func (k VPC) Update(ctx context.Context, op ec2Op, in VPCIn) error {
	return retagEC2(ctx, k.ec2, op, in.Label)
}

func (k VPC) Unmanaged(ctx context.Context, op ec2Op, in VPCIn) ([]provision.Unmanaged, error) {
	return vpcType.unmanagedTags(ctx, k.ec2, op, in.Label)
}

func (k VPC) Probe(ctx context.Context, op ec2Op, _ VPCIn) (provision.Evidence, error) {
	return probeEC2(ctx, k.ec2, op)
}

func (k VPC) Duplicates(ctx context.Context, op ec2Op, in VPCIn) ([]ID, bool, error) {
	return vpcType.duplicates(ctx, k.ec2, op, in.Label)
}

func (k VPC) Create(ctx context.Context, op ec2Op, in VPCIn) (ec2Seen, error) {
	tags := in.specification(op, types.ResourceTypeVpc)
	out, err := k.ec2.CreateVpc(ctx, &ec2.CreateVpcInput{CidrBlock: &in.CIDR, TagSpecifications: tags})
	if err != nil {
		return ec2Seen{}, err
	}
	return describeVPC(*out.Vpc).seen(), nil
}

// Delete first removes what the run's cluster and GuardDuty left in the VPC. It deletes nothing else in the VPC.
func (k VPC) Delete(ctx context.Context, op ec2Op, _ VPCIn) (bool, error) {
	contents, err := k.contents(ctx, op.Known.ID)
	if err != nil {
		return false, err
	}
	notGuardDuty := func(e types.VpcEndpoint) bool { return !isGuardDutyEndpoint(e, k.region) }
	if err := deleteEndpoints(ctx, k.Client, slices.DeleteFunc(slices.Clone(contents.endpoints), notGuardDuty)); err != nil {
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
		return false, blockedBy(foreign)
	}
	_, err = k.ec2.DeleteVpc(ctx, &ec2.DeleteVpcInput{VpcId: &op.Known.ID})
	return true, err
}
