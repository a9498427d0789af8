package aws

import (
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/shiftwiz/shiftwiz/provision"
)

// Gateway is an internet gateway, looked up by its tags.
type Gateway struct{ standaloneKind[Label] }

// NewGateway returns the kind for a client.
func NewGateway(c *Client) Gateway {
	return Gateway{standaloneKind[Label]{newEC2Kind[Label](c, c.listGateways, describeGateway)}}
}

func (Gateway) Name() string { return "aws.internet-gateway" }

func describeGateway(g types.InternetGateway) ec2Resource {
	return ec2Resource{id: g.InternetGatewayId, tags: g.Tags}
}

func (c *Client) listGateways(ctx context.Context, ids []string, filters []types.Filter) ([]types.InternetGateway, error) {
	request := &ec2.DescribeInternetGatewaysInput{InternetGatewayIds: ids, Filters: filters}
	return collect(ctx, ec2.NewDescribeInternetGatewaysPaginator(c.ec2, request),
		func(page *ec2.DescribeInternetGatewaysOutput) []types.InternetGateway { return page.InternetGateways })
}

func (Gateway) Requires(w provision.Write, op ec2Op, in Label) []provision.Permission {
	return in.requires(w, op, types.ResourceTypeInternetGateway, "ec2:CreateInternetGateway", "ec2:DeleteInternetGateway")
}

func (k Gateway) Create(ctx context.Context, op ec2Op, in Label) (ec2Seen, error) {
	tags := in.specification(op, types.ResourceTypeInternetGateway)
	out, err := k.ec2.CreateInternetGateway(ctx, &ec2.CreateInternetGatewayInput{TagSpecifications: tags})
	if err != nil {
		return ec2Seen{}, err
	}
	return describeGateway(*out.InternetGateway).seen(), nil
}

func (k Gateway) Delete(ctx context.Context, op ec2Op, _ Label) (bool, error) {
	_, err := k.ec2.DeleteInternetGateway(ctx, &ec2.DeleteInternetGatewayInput{InternetGatewayId: &op.Known.ID})
	return true, err
}

// GatewayAttachment attaches an internet gateway to a VPC.
type GatewayAttachment struct{ *Client }

// GatewayAttachmentIn contains the ids of the gateway and the VPC.
type GatewayAttachmentIn struct {
	Gateway string `json:"gateway"`
	VPC     string `json:"vpc"`
}

func (GatewayAttachment) Name() string { return "aws.gateway-attachment" }

func (GatewayAttachment) Traits() provision.Traits {
	return provision.Traits{Area: provision.Network, UniqueID: true, Enclosed: true}
}

func (k GatewayAttachment) Observe(ctx context.Context, _ bareOp, in GatewayAttachmentIn) (bareSeen, error) {
	found, err := k.listGateways(ctx, []string{in.Gateway}, nil)
	return readyIf(len(found) == 1 && slices.ContainsFunc(found[0].Attachments, func(a types.InternetGatewayAttachment) bool {
		return aws.ToString(a.VpcId) == in.VPC
	}), err)
}

func (GatewayAttachment) Requires(w provision.Write, _ bareOp, in GatewayAttachmentIn) []provision.Permission {
	const attach, detach = "ec2:AttachInternetGateway", "ec2:DetachInternetGateway"
	return append(onEC2(types.ResourceTypeInternetGateway, in.Gateway).either(w, attach, detach),
		onEC2(types.ResourceTypeVpc, in.VPC).either(w, attach, detach)...)
}

func (k GatewayAttachment) Create(ctx context.Context, _ bareOp, in GatewayAttachmentIn) (bareSeen, error) {
	_, err := k.ec2.AttachInternetGateway(ctx, &ec2.AttachInternetGatewayInput{InternetGatewayId: &in.Gateway, VpcId: &in.VPC})
	return readyIf(true, err)
}

func (k GatewayAttachment) Delete(ctx context.Context, _ bareOp, in GatewayAttachmentIn) (bool, error) {
	_, err := k.ec2.DetachInternetGateway(ctx, &ec2.DetachInternetGatewayInput{InternetGatewayId: &in.Gateway, VpcId: &in.VPC})
	return true, err
}
