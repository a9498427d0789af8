package aws

import (
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/iam/types"
)

// UserPolicy is a managed policy on a user. It stays with the user, so there is no Delete.
type UserPolicy struct{ *Client }

// UserPolicyIn names the user, and the policy by ARN.
type UserPolicyIn struct {
	User   string `json:"user"`
	Policy string `json:"policy"`
}

// Name implements provision.Kind.
func (UserPolicy) Name() string { return "aws.user-policy" }

// Observe leaves alone a user whose rights come from groups. The service judges those.
func (k UserPolicy) Observe(ctx context.Context, _ bareOp, in UserPolicyIn) (bareSeen, error) {
	attached, err := collect(ctx, iam.NewListAttachedUserPoliciesPaginator(k.iam, &iam.ListAttachedUserPoliciesInput{UserName: &in.User}),
		func(page *iam.ListAttachedUserPoliciesOutput) []types.AttachedPolicy { return page.AttachedPolicies })
	if err != nil || slices.ContainsFunc(attached, func(p types.AttachedPolicy) bool { return aws.ToString(p.PolicyArn) == in.Policy }) {
		return there(true, err)
	}
	groups, err := collect(ctx, iam.NewListGroupsForUserPaginator(k.iam, &iam.ListGroupsForUserInput{UserName: &in.User}),
		func(page *iam.ListGroupsForUserOutput) []types.Group { return page.Groups })
	return there(len(groups) > 0, err)
}

// Create implements provision.Creator.
func (k UserPolicy) Create(ctx context.Context, _ bareOp, in UserPolicyIn) (bareSeen, error) {
	_, err := k.iam.AttachUserPolicy(ctx, &iam.AttachUserPolicyInput{UserName: &in.User, PolicyArn: &in.Policy})
	return there(true, err)
}
