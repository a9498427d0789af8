package aws

import (
	"context"
	"path"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/iam"
)

// Permissions checks that someone else's role has a policy. Which one is its owner's concern.
type Permissions struct{ *Client }

// Name implements provision.Kind.
func (Permissions) Name() string { return "aws.permissions" }

// Observe implements provision.Kind.
func (k Permissions) Observe(ctx context.Context, _ bareOp, role ARN) (bareSeen, error) {
	policies, err := k.RolePolicies(ctx, path.Base(role.ARN))
	return there(len(policies) > 0, err)
}

// RolePolicies lists the ARNs of a role's managed policies or, if it has none, the names of its inline ones.
func (c *Client) RolePolicies(ctx context.Context, role string) ([]string, error) {
	attached, err := c.attachedPolicies(ctx, role)
	if err == nil && len(attached) == 0 {
		return c.inlinePolicies(ctx, role)
	}
	var arns []string
	for _, policy := range attached {
		arns = append(arns, aws.ToString(policy.PolicyArn))
	}
	return arns, err
}

func (c *Client) inlinePolicies(ctx context.Context, role string) ([]string, error) {
	return collect(ctx, iam.NewListRolePoliciesPaginator(c.iam, &iam.ListRolePoliciesInput{RoleName: &role}),
		func(page *iam.ListRolePoliciesOutput) []string { return page.PolicyNames })
}
