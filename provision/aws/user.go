package aws

import (
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/iam/types"

	"github.com/shiftwiz/shiftwiz/internal/slice"
	"github.com/shiftwiz/shiftwiz/provision"
)

// User is an IAM user, looked up by name. The whole account shares it, so there is no Delete.
type User struct{ *Client }

// UserIn names an IAM user.
type UserIn struct {
	Name string `json:"name"`
}

func (User) Name() string { return "aws.user" }

func (User) Traits() provision.Traits { return provision.Traits{Area: provision.IAM} }

func (k User) Observe(ctx context.Context, op arnOp, in UserIn) (arnSeen, error) {
	out, err := k.iam.GetUser(ctx, &iam.GetUserInput{UserName: &in.Name})
	if err != nil {
		return arnSeen{}, err
	}
	return seenARN(aws.ToString(out.User.Arn), op.OwnerOf(iamTagMap(out.User.Tags))), nil
}

func (User) Requires(_ provision.Write, op arnOp, in UserIn) []provision.Permission {
	return on("user/"+in.Name).sending(op.Tags()).with(boundaryARNKey, "").needs("iam:CreateUser", "iam:TagUser")
}

func (k User) Create(ctx context.Context, op arnOp, in UserIn) (arnSeen, error) {
	out, err := k.iam.CreateUser(ctx, &iam.CreateUserInput{UserName: &in.Name, Tags: iamTags(op.Tags())})
	if err != nil {
		return arnSeen{}, err
	}
	return seenARN(aws.ToString(out.User.Arn), provision.Us), nil
}

// UserPolicy attaches a managed policy to a user. The user is never deleted, so there is no Delete.
type UserPolicy struct{ *Client }

// UserPolicyIn contains the user's name and the policy's ARN.
type UserPolicyIn struct {
	User   string `json:"user"`
	Policy string `json:"policy"`
}

func (UserPolicy) Name() string { return "aws.user-policy" }

func (UserPolicy) Traits() provision.Traits { return provision.Traits{Area: provision.IAM} }

// Observe also accepts a user that belongs to a group. OCM checks the permissions that the groups grant.
func (k UserPolicy) Observe(ctx context.Context, _ bareOp, in UserPolicyIn) (bareSeen, error) {
	attached, err := collect(ctx, iam.NewListAttachedUserPoliciesPaginator(k.iam, &iam.ListAttachedUserPoliciesInput{UserName: &in.User}),
		func(page *iam.ListAttachedUserPoliciesOutput) []string {
			return slice.Map(page.AttachedPolicies, policyARN)
		})
	if err != nil || slices.Contains(attached, in.Policy) {
		return readyIf(true, err)
	}
	groups, err := collect(ctx, iam.NewListGroupsForUserPaginator(k.iam, &iam.ListGroupsForUserInput{UserName: &in.User}),
		func(page *iam.ListGroupsForUserOutput) []types.Group { return page.Groups })
	return readyIf(len(groups) > 0, err)
}

func (UserPolicy) Requires(_ provision.Write, _ bareOp, in UserPolicyIn) []provision.Permission {
	return on("user/"+in.User).with(policyARNKey, in.Policy).needs("iam:AttachUserPolicy")
}

func (k UserPolicy) Create(ctx context.Context, _ bareOp, in UserPolicyIn) (bareSeen, error) {
	_, err := k.iam.AttachUserPolicy(ctx, &iam.AttachUserPolicyInput{UserName: &in.User, PolicyArn: &in.Policy})
	return readyIf(true, err)
}
