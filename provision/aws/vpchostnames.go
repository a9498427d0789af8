package aws

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
)

// VPCHostnames turns on a VPC's DNS host names. DNS resolution is on from the start.
type VPCHostnames struct{ *Client }

// Name implements provision.Kind.
func (VPCHostnames) Name() string { return "aws.vpc-hostnames" }

// Observe implements provision.Kind.
func (k VPCHostnames) Observe(ctx context.Context, _ bareOp, vpc ID) (bareSeen, error) {
	return there(k.HasDNSHostnames(ctx, vpc.ID))
}

// Create implements provision.Creator.
func (k VPCHostnames) Create(ctx context.Context, _ bareOp, vpc ID) (bareSeen, error) {
	_, err := k.ec2.ModifyVpcAttribute(ctx, &ec2.ModifyVpcAttributeInput{VpcId: &vpc.ID, EnableDnsHostnames: &types.AttributeBooleanValue{Value: new(true)}})
	return there(true, err)
}

// HasDNSHostnames reports whether a VPC has that setting on, as a cluster needs.
func (c *Client) HasDNSHostnames(ctx context.Context, vpc string) (bool, error) {
	out, err := c.ec2.DescribeVpcAttribute(ctx, &ec2.DescribeVpcAttributeInput{VpcId: &vpc, Attribute: types.VpcAttributeNameEnableDnsHostnames})
	return err == nil && out.EnableDnsHostnames != nil && aws.ToBool(out.EnableDnsHostnames.Value), err
}
