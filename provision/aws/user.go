package aws

import (
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/iam/types"

	"github.com/shiftwiz/shiftwiz/provision"
)

// User is an IAM user, found again by name. It serves the whole account, so there is no Delete.
type User struct{ *Client }

// UserIn names one.
type UserIn struct {
	Name string `json:"name"`
}

func (User) Name() string { return "aws.user" }

func (k User) Observe(ctx context.Context, op arnOp, in UserIn) (arnSeen, error) {
	out, err := k.iam.GetUser(ctx, &iam.GetUserInput{UserName: &in.Name})
	if err != nil {
		return arnSeen{}, err
	}
	return seenARN(aws.ToString(out.User.Arn), op.Whose(iamTagMap(out.User.Tags))), nil
}

func (k User) Create(ctx context.Context, op arnOp, in UserIn) (arnSeen, error) {
	out, err := k.iam.CreateUser(ctx, &iam.CreateUserInput{UserName: &in.Name, Tags: iamTags(op.Tags())})
	if err != nil {
		return arnSeen{}, err
	}
	return seenARN(aws.ToString(out.User.Arn), provision.Us), nil
}

// UserPolicy is a managed policy on a user. It stays with the user, so there is no Delete.
type UserPolicy struct{ *Client }

// UserPolicyIn names the user, and the policy by ARN.
type UserPolicyIn struct {
	User   string `json:"user"`
	Policy string `json:"policy"`
}

func (UserPolicy) Name() string { return "aws.user-policy" }

// Observe leaves alone a user whose rights come from groups. The service judges those.
func (k UserPolicy) Observe(ctx context.Context, _ bareOp, in UserPolicyIn) (bareSeen, error) {
	attached, err := collect(ctx, iam.NewListAttachedUserPoliciesPaginator(k.iam, &iam.ListAttachedUserPoliciesInput{UserName: &in.User}),
		func(page *iam.ListAttachedUserPoliciesOutput) []string {
			return mapSlice(page.AttachedPolicies, policyARN)
		})
	if err != nil || slices.Contains(attached, in.Policy) {
		return there(true, err)
	}
	groups, err := collect(ctx, iam.NewListGroupsForUserPaginator(k.iam, &iam.ListGroupsForUserInput{UserName: &in.User}),
		func(page *iam.ListGroupsForUserOutput) []types.Group { return page.Groups })
	return there(len(groups) > 0, err)
}

func (k UserPolicy) Create(ctx context.Context, _ bareOp, in UserPolicyIn) (bareSeen, error) {
	_, err := k.iam.AttachUserPolicy(ctx, &iam.AttachUserPolicyInput{UserName: &in.User, PolicyArn: &in.Policy})
	return there(true, err)
}
