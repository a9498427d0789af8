package aws

import (
	"context"
	"path"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/iam/types"

	"github.com/shiftwiz/shiftwiz/provision"
)

// Attachment is a managed policy on a role.
type Attachment struct{ *Client }

// AttachmentIn names both by ARN.
type AttachmentIn struct {
	Role   string `json:"role"`
	Policy string `json:"policy"`
}

// Name implements provision.Kind.
func (Attachment) Name() string { return "aws.attachment" }

// Traits describes its API to the engine. An attachment is nothing but its two names.
func (Attachment) Traits() provision.Traits { return provision.Traits{UniqueID: true} }

// Observe goes by the role's ARN, so that whatever uses the role keeps its policy too.
func (k Attachment) Observe(ctx context.Context, _ bareOp, in AttachmentIn) (bareSeen, error) {
	attached, err := k.attachedPolicies(ctx, path.Base(in.Role))
	seen, err := there(slices.ContainsFunc(attached, func(p types.AttachedPolicy) bool { return aws.ToString(p.PolicyArn) == in.Policy }), err)
	seen.CloudID = in.Role
	return seen, err
}

// Create implements provision.Creator.
func (k Attachment) Create(ctx context.Context, _ bareOp, in AttachmentIn) (bareSeen, error) {
	_, err := k.iam.AttachRolePolicy(ctx, &iam.AttachRolePolicyInput{RoleName: new(path.Base(in.Role)), PolicyArn: &in.Policy})
	return bareSeen{Status: provision.Ready, CloudID: in.Role}, err
}

// Delete implements provision.Deleter.
func (k Attachment) Delete(ctx context.Context, _ bareOp, in AttachmentIn) (bool, error) {
	return true, k.detach(ctx, path.Base(in.Role), in.Policy)
}

func (c *Client) attachedPolicies(ctx context.Context, role string) ([]types.AttachedPolicy, error) {
	return collect(ctx, iam.NewListAttachedRolePoliciesPaginator(c.iam, &iam.ListAttachedRolePoliciesInput{RoleName: &role}),
		func(page *iam.ListAttachedRolePoliciesOutput) []types.AttachedPolicy { return page.AttachedPolicies })
}

func (c *Client) detach(ctx context.Context, role, policy string) error {
	_, err := c.iam.DetachRolePolicy(ctx, &iam.DetachRolePolicyInput{RoleName: &role, PolicyArn: &policy})
	return err
}
