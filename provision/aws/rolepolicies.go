package aws

import (
	"context"
	"path"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/iam/types"

	"github.com/shiftwiz/shiftwiz/internal/slice"
	"github.com/shiftwiz/shiftwiz/provision"
)

// Attachment attaches a managed policy to a role.
type Attachment struct {
	*Client
	// Boundary is the permissions boundary that the spec gives the role. A policy that allows the attachment may require it.
	Boundary string
}

// AttachmentIn contains the ARNs of the role and the policy.
type AttachmentIn struct {
	Role   string `json:"role"`
	Policy string `json:"policy"`
}

func (Attachment) Name() string { return "aws.attachment" }

// Traits has UniqueID because the role and the policy fully identify an attachment.
func (Attachment) Traits() provision.Traits {
	return provision.Traits{Area: provision.IAM, UniqueID: true}
}

// Observe uses the role's ARN as the CloudID, so that the policy stays attached for as long as anything uses the role.
func (k Attachment) Observe(ctx context.Context, _ bareOp, in AttachmentIn) (bareSeen, error) {
	attached, err := k.attachedPolicies(ctx, path.Base(in.Role))
	seen, err := readyIf(slices.Contains(attached, in.Policy), err)
	seen.CloudID = in.Role
	return seen, err
}

func (k Attachment) Requires(w provision.Write, _ bareOp, in AttachmentIn) []provision.Permission {
	role := on(in.Role).with(policyARNKey, in.Policy)
	if w.Action == provision.Delete {
		return role.needs("iam:DetachRolePolicy")
	}
	return role.with(boundaryARNKey, k.Boundary).needs("iam:AttachRolePolicy")
}

func (k Attachment) Create(ctx context.Context, _ bareOp, in AttachmentIn) (bareSeen, error) {
	_, err := k.iam.AttachRolePolicy(ctx, &iam.AttachRolePolicyInput{RoleName: new(path.Base(in.Role)), PolicyArn: &in.Policy})
	return bareSeen{Status: provision.Ready, CloudID: in.Role}, err
}

func (k Attachment) Delete(ctx context.Context, _ bareOp, in AttachmentIn) (bool, error) {
	return true, k.detachPolicy(ctx, path.Base(in.Role), in.Policy)
}

// attachedPolicies returns the ARNs of a role's managed policies.
func (c *Client) attachedPolicies(ctx context.Context, role string) ([]string, error) {
	return collect(ctx, iam.NewListAttachedRolePoliciesPaginator(c.iam, &iam.ListAttachedRolePoliciesInput{RoleName: &role}),
		func(page *iam.ListAttachedRolePoliciesOutput) []string {
			return slice.Map(page.AttachedPolicies, policyARN)
		})
}

func policyARN(policy types.AttachedPolicy) string { return aws.ToString(policy.PolicyArn) }

func (c *Client) detachPolicy(ctx context.Context, role, policy string) error {
	_, err := c.iam.DetachRolePolicy(ctx, &iam.DetachRolePolicyInput{RoleName: &role, PolicyArn: &policy})
	return err
}

// Permissions checks that someone else's role has at least one policy. The choice of policy is left to the role's owner.
type Permissions struct{ *Client }

func (Permissions) Name() string { return "aws.permissions" }

func (k Permissions) Observe(ctx context.Context, _ bareOp, role ARN) (bareSeen, error) {
	policies, err := k.RolePolicies(ctx, path.Base(role.ARN))
	return readyIf(len(policies) > 0, err)
}

// RolePolicies lists the ARNs of a role's managed policies or, if it has none, the names of its inline policies.
func (c *Client) RolePolicies(ctx context.Context, role string) ([]string, error) {
	attached, err := c.attachedPolicies(ctx, role)
	if err == nil && len(attached) == 0 {
		return c.inlinePolicies(ctx, role)
	}
	return attached, err
}

func (c *Client) inlinePolicies(ctx context.Context, role string) ([]string, error) {
	return collect(ctx, iam.NewListRolePoliciesPaginator(c.iam, &iam.ListRolePoliciesInput{RoleName: &role}),
		func(page *iam.ListRolePoliciesOutput) []string { return page.PolicyNames })
}

func (c *Client) deleteInlinePolicy(ctx context.Context, role, policy string) error {
	_, err := c.iam.DeleteRolePolicy(ctx, &iam.DeleteRolePolicyInput{RoleName: &role, PolicyName: &policy})
	return err
}
