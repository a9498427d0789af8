package aws

import (
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/shiftwiz/shiftwiz/provision"
)

// GatewayAttachment joins an internet gateway to a VPC.
type GatewayAttachment struct{ *Client }

// GatewayAttachmentIn names both.
type GatewayAttachmentIn struct {
	Gateway string `json:"gateway"`
	VPC     string `json:"vpc"`
}

// Name implements provision.Kind.
func (GatewayAttachment) Name() string { return "aws.gateway-attachment" }

// Traits describes its API to the engine.
func (GatewayAttachment) Traits() provision.Traits {
	return provision.Traits{UniqueID: true, Enclosed: true}
}

// Observe implements provision.Kind.
func (k GatewayAttachment) Observe(ctx context.Context, _ bareOp, in GatewayAttachmentIn) (bareSeen, error) {
	found, err := k.gateways(ctx, []string{in.Gateway}, nil)
	return there(len(found) == 1 && slices.ContainsFunc(found[0].Attachments, func(a types.InternetGatewayAttachment) bool {
		return aws.ToString(a.VpcId) == in.VPC
	}), err)
}

// Create implements provision.Creator.
func (k GatewayAttachment) Create(ctx context.Context, _ bareOp, in GatewayAttachmentIn) (bareSeen, error) {
	_, err := k.ec2.AttachInternetGateway(ctx, &ec2.AttachInternetGatewayInput{InternetGatewayId: &in.Gateway, VpcId: &in.VPC})
	return there(true, err)
}

// Delete implements provision.Deleter.
func (k GatewayAttachment) Delete(ctx context.Context, _ bareOp, in GatewayAttachmentIn) (bool, error) {
	_, err := k.ec2.DetachInternetGateway(ctx, &ec2.DetachInternetGatewayInput{InternetGatewayId: &in.Gateway, VpcId: &in.VPC})
	return true, err
}
