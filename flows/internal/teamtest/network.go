package teamtest

import (
	"bytes"
	"context"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/shiftwiz/shiftwiz/internal/slice"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/aws"
	"github.com/shiftwiz/shiftwiz/state"
)

// actOnEC2 makes the network changes. It does not look resources up, so shiftwiz must resume before the team acts again.
func (t Team) actOnEC2(ctx context.Context, run *state.Run) {
	t.EC2 = ec2.New(t.EC2.Options(), func(o *ec2.Options) { o.Region = run.Target.Region })
	created := map[string]string{}
	for _, n := range provision.Wanted(run) {
		for _, p := range provision.Placeholders(string(n.Inputs)) {
			n.Inputs = bytes.ReplaceAll(n.Inputs, []byte(p.String()), []byte(created[p.Node]))
		}
		if n.Awaited() == "" || n.Manual.Area != string(provision.Network) || !strings.HasPrefix(n.Kind, "aws.") {
			continue
		}
		if id := t.applyEC2(ctx, run, n); id != nil {
			created[n.ID] = *id
		}
	}
	for _, kind := range []string{"aws.s3-endpoint", "aws.route-association", "aws.route-table", "aws.nat-gateway", "aws.address",
		"aws.subnet", "aws.gateway-attachment", "aws.internet-gateway", "aws.vpc"} {
		for _, n := range run.LiveNodes() {
			if n.Kind == kind && n.Awaited() == string(provision.Delete) {
				t.removeEC2(ctx, n)
			}
		}
	}
}

// applyEC2 returns the id of a resource that it has created.
func (t Team) applyEC2(ctx context.Context, run *state.Run, n state.Node) (id *string) {
	// A subnet's inputs have the keys that all tagged kinds share.
	in := inputs[aws.SubnetIn](n)
	var tags []types.Tag
	for _, set := range []map[string]string{in.ManualTags(), provision.OwnerTags(n.Owner, run.Name)} {
		for key, value := range set {
			tags = append(tags, types.Tag{Key: &key, Value: &value})
		}
	}
	if n.CloudID != "" {
		if keys := in.ManualUntag(); len(keys) > 0 {
			_, _ = t.EC2.DeleteTags(ctx, &ec2.DeleteTagsInput{Resources: []string{n.CloudID},
				Tags: slice.Map(keys, func(key string) types.Tag { return types.Tag{Key: &key} })})
		}
		_, _ = t.EC2.CreateTags(ctx, &ec2.CreateTagsInput{Resources: []string{n.CloudID}, Tags: tags})
		return nil
	}
	as := func(resource types.ResourceType) []types.TagSpecification {
		return []types.TagSpecification{{ResourceType: resource, Tags: tags}}
	}
	switch n.Kind {
	case "aws.vpc":
		create := &ec2.CreateVpcInput{CidrBlock: new(inputs[aws.VPCIn](n).CIDR), TagSpecifications: as(types.ResourceTypeVpc)}
		if out, err := t.EC2.CreateVpc(ctx, create); err == nil {
			return out.Vpc.VpcId
		}
	case "aws.subnet":
		if out, err := t.EC2.CreateSubnet(ctx, &ec2.CreateSubnetInput{VpcId: &in.VPC, AvailabilityZone: &in.Zone, CidrBlock: &in.CIDR,
			TagSpecifications: as(types.ResourceTypeSubnet)}); err == nil {
			return out.Subnet.SubnetId
		}
	case "aws.internet-gateway":
		create := &ec2.CreateInternetGatewayInput{TagSpecifications: as(types.ResourceTypeInternetGateway)}
		if out, err := t.EC2.CreateInternetGateway(ctx, create); err == nil {
			return out.InternetGateway.InternetGatewayId
		}
	case "aws.address":
		create := &ec2.AllocateAddressInput{TagSpecifications: as(types.ResourceTypeElasticIp)}
		if out, err := t.EC2.AllocateAddress(ctx, create); err == nil {
			return out.AllocationId
		}
	case "aws.nat-gateway":
		nat := inputs[aws.NATIn](n)
		if out, err := t.EC2.CreateNatGateway(ctx, &ec2.CreateNatGatewayInput{SubnetId: &nat.Subnet, AllocationId: &nat.Address,
			TagSpecifications: as(types.ResourceTypeNatgateway)}); err == nil {
			return out.NatGateway.NatGatewayId
		}
	case "aws.route-table":
		create := &ec2.CreateRouteTableInput{VpcId: &in.VPC, TagSpecifications: as(types.ResourceTypeRouteTable)}
		if out, err := t.EC2.CreateRouteTable(ctx, create); err == nil {
			return out.RouteTable.RouteTableId
		}
	case "aws.s3-endpoint":
		_, _ = t.EC2.CreateVpcEndpoint(ctx, &ec2.CreateVpcEndpointInput{VpcId: &in.VPC, RouteTableIds: inputs[aws.S3EndpointIn](n).Tables,
			ServiceName: new("com.amazonaws." + run.Target.Region + ".s3"), TagSpecifications: as(types.ResourceTypeVpcEndpoint)})
	default:
		t.connect(ctx, n)
	}
	return nil
}

// connect makes the changes that have no tags.
func (t Team) connect(ctx context.Context, n state.Node) {
	switch n.Kind {
	case "aws.vpc-hostnames":
		vpc, enabled := inputs[aws.ID](n).ID, &types.AttributeBooleanValue{Value: new(true)}
		_, _ = t.EC2.ModifyVpcAttribute(ctx, &ec2.ModifyVpcAttributeInput{VpcId: &vpc, EnableDnsSupport: enabled})
		_, _ = t.EC2.ModifyVpcAttribute(ctx, &ec2.ModifyVpcAttributeInput{VpcId: &vpc, EnableDnsHostnames: enabled})
	case "aws.gateway-attachment":
		in := inputs[aws.GatewayAttachmentIn](n)
		_, _ = t.EC2.AttachInternetGateway(ctx, &ec2.AttachInternetGatewayInput{InternetGatewayId: &in.Gateway, VpcId: &in.VPC})
	case "aws.route":
		in := inputs[aws.RouteIn](n)
		create := &ec2.CreateRouteInput{RouteTableId: &in.Table, DestinationCidrBlock: new("0.0.0.0/0"), GatewayId: &in.Gateway}
		if in.NAT != "" {
			create.GatewayId, create.NatGatewayId = nil, &in.NAT
		}
		if _, err := t.EC2.CreateRoute(ctx, create); err != nil {
			_, _ = t.EC2.ReplaceRoute(ctx, &ec2.ReplaceRouteInput{RouteTableId: &in.Table,
				DestinationCidrBlock: create.DestinationCidrBlock, GatewayId: create.GatewayId, NatGatewayId: create.NatGatewayId})
		}
	case "aws.route-association":
		in := inputs[aws.AssociationIn](n)
		_, _ = t.EC2.AssociateRouteTable(ctx, &ec2.AssociateRouteTableInput{RouteTableId: &in.Table, SubnetId: &in.Subnet})
	}
}

func (t Team) removeEC2(ctx context.Context, n state.Node) {
	id := &n.CloudID
	switch n.Kind {
	case "aws.s3-endpoint":
		_, _ = t.EC2.DeleteVpcEndpoints(ctx, &ec2.DeleteVpcEndpointsInput{VpcEndpointIds: []string{*id}})
	case "aws.route-association":
		_, out, _ := provision.Stored(n, aws.Association{})
		_, _ = t.EC2.DisassociateRouteTable(ctx, &ec2.DisassociateRouteTableInput{AssociationId: &out.ID})
	case "aws.route-table":
		_, _ = t.EC2.DeleteRouteTable(ctx, &ec2.DeleteRouteTableInput{RouteTableId: id})
	case "aws.nat-gateway":
		if _, err := t.EC2.DeleteNatGateway(ctx, &ec2.DeleteNatGatewayInput{NatGatewayId: id}); err == nil {
			_ = ec2.NewNatGatewayDeletedWaiter(t.EC2).Wait(ctx, &ec2.DescribeNatGatewaysInput{NatGatewayIds: []string{*id}}, 10*time.Minute)
		}
	case "aws.address":
		_, _ = t.EC2.ReleaseAddress(ctx, &ec2.ReleaseAddressInput{AllocationId: id})
	case "aws.subnet":
		_, _ = t.EC2.DeleteSubnet(ctx, &ec2.DeleteSubnetInput{SubnetId: id})
	case "aws.gateway-attachment":
		in := inputs[aws.GatewayAttachmentIn](n)
		_, _ = t.EC2.DetachInternetGateway(ctx, &ec2.DetachInternetGatewayInput{InternetGatewayId: &in.Gateway, VpcId: &in.VPC})
	case "aws.internet-gateway":
		_, _ = t.EC2.DeleteInternetGateway(ctx, &ec2.DeleteInternetGatewayInput{InternetGatewayId: id})
	case "aws.vpc":
		inside := []types.Filter{{Name: new("vpc-id"), Values: []string{*id}}}
		if out, err := t.EC2.DescribeSecurityGroups(ctx, &ec2.DescribeSecurityGroupsInput{Filters: inside}); err == nil {
			for _, group := range out.SecurityGroups {
				_, _ = t.EC2.DeleteSecurityGroup(ctx, &ec2.DeleteSecurityGroupInput{GroupId: group.GroupId})
			}
		}
		_, _ = t.EC2.DeleteVpc(ctx, &ec2.DeleteVpcInput{VpcId: id})
	}
}
