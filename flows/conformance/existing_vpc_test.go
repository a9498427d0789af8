//go:build conformance

package conformance

import (
	"fmt"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
)

const privateClusterIn = `
apiVersion: shiftwiz/v1
kind: Cluster
name: demo
product: rosa-classic
region: us-east-2
api: {visibility: Private}
network: {subnets: [%s]}
`

func TestPreflightReadsThePrerequisitesOfAnExistingVPC(t *testing.T) {
	t.Parallel()
	ctx, ocm, aws := t.Context(), newFakeOCM(t), startMoto(t, "us-east-2")
	aws.addAccountWideRoles()
	vpc, err := aws.ec2.CreateVpc(ctx, &ec2.CreateVpcInput{CidrBlock: new("10.0.0.0/16")})
	must(t, err)
	id := vpc.Vpc.VpcId
	subnet := func(cidr string) string {
		out, err := aws.ec2.CreateSubnet(ctx, &ec2.CreateSubnetInput{VpcId: id, CidrBlock: &cidr, AvailabilityZone: new("us-east-2a")})
		must(t, err)
		return *out.Subnet.SubnetId
	}
	setDomain := func(name string) {
		out, err := aws.ec2.CreateDhcpOptions(ctx, &ec2.CreateDhcpOptionsInput{
			DhcpConfigurations: []types.NewDhcpConfiguration{{Key: new("domain-name"), Values: []string{name}}}})
		must(t, err)
		_, err = aws.ec2.AssociateDhcpOptions(ctx, &ec2.AssociateDhcpOptionsInput{VpcId: id, DhcpOptionsId: out.DhcpOptions.DhcpOptionsId})
		must(t, err)
	}
	acls, err := aws.ec2.DescribeNetworkAcls(ctx,
		&ec2.DescribeNetworkAclsInput{Filters: []types.Filter{{Name: new("vpc-id"), Values: []string{*id}}}})
	must(t, err)
	addRule := func(number int32, action types.RuleAction) {
		_, err := aws.ec2.CreateNetworkAclEntry(ctx, &ec2.CreateNetworkAclEntryInput{NetworkAclId: acls.NetworkAcls[0].NetworkAclId,
			Egress: new(true), RuleNumber: &number, RuleAction: action, Protocol: new("6"), CidrBlock: new("0.0.0.0/0"),
			PortRange: &types.PortRange{From: new(int32(443)), To: new(int32(443))}})
		must(t, err)
	}
	shiftwiz, cluster, other := newROSA(t, aws.proxied(), serve(t, ocm)),
		fmt.Sprintf(privateClusterIn, subnet("10.0.0.0/24")), subnet("10.0.1.0/24")
	setDomain("Example.org")
	addRule(50, types.RuleActionDeny)
	for _, fix := range []string{"--enable-dns-hostnames", "Values=example.org", "--egress --rule-number 49", "--resources " + other} {
		shiftwiz.rejects(cluster, fix)
	}

	_, err = aws.ec2.ModifyVpcAttribute(ctx,
		&ec2.ModifyVpcAttributeInput{VpcId: id, EnableDnsHostnames: &types.AttributeBooleanValue{Value: new(true)}})
	must(t, err)
	_, err = aws.ec2.CreateTags(ctx, &ec2.CreateTagsInput{Resources: []string{other},
		Tags: []types.Tag{{Key: new("kubernetes.io/cluster/unmanaged"), Value: new("true")}}})
	must(t, err)
	setDomain("example.org")
	addRule(49, types.RuleActionAllow)
	shiftwiz.plan(cluster)
}

func TestGuardDutyResourcesAreDeletedWithTheVPC(t *testing.T) {
	t.Parallel()
	ctx, ocm, aws := t.Context(), newFakeOCM(t), startMoto(t, "us-east-2")
	aws.addAccountWideRoles()
	before, shiftwiz := aws.network(), newROSA(t, aws.proxied(), serve(t, ocm))
	shiftwiz.applyFailing(fmt.Sprintf(clusterOnMoto, false), clusterRefusal)
	nodes := shiftwiz.journal("demo").Nodes
	vpc := nodes["vpc/demo"].CloudID
	tags := func(resource types.ResourceType) []types.TagSpecification {
		return []types.TagSpecification{{ResourceType: resource, Tags: []types.Tag{{Key: new("GuardDutyManaged"), Value: new("true")}}}}
	}
	group, err := aws.ec2.CreateSecurityGroup(ctx, &ec2.CreateSecurityGroupInput{VpcId: &vpc, Description: new("GuardDuty"),
		GroupName: new("GuardDutyManagedSecurityGroup-" + vpc), TagSpecifications: tags(types.ResourceTypeSecurityGroup)})
	must(t, err)
	_, err = aws.ec2.CreateVpcEndpoint(ctx, &ec2.CreateVpcEndpointInput{VpcId: &vpc, VpcEndpointType: types.VpcEndpointTypeInterface,
		ServiceName: new("com.amazonaws.us-east-2.guardduty-data"), SubnetIds: []string{nodes["subnet/demo-private-us-east-2a"].CloudID},
		SecurityGroupIds: []string{*group.GroupId}, TagSpecifications: tags(types.ResourceTypeVpcEndpoint)})
	must(t, err)
	shiftwiz.destroy("demo")
	same(t, "the network after the destroy", aws.network(), before)
}
