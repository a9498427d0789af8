package aws

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/iam"

	"github.com/shiftwiz/shiftwiz/provision"
)

// User is an IAM user, found again by name. It serves the whole account, so there is no Delete.
type User struct{ *Client }

// UserIn names one.
type UserIn struct {
	Name string `json:"name"`
}

// Name implements provision.Kind.
func (User) Name() string { return "aws.user" }

// Observe implements provision.Kind.
func (k User) Observe(ctx context.Context, op provision.Op[ARN], in UserIn) (provision.Observation[ARN], error) {
	out, err := k.iam.GetUser(ctx, &iam.GetUserInput{UserName: &in.Name})
	if err != nil {
		return provision.Observation[ARN]{}, err
	}
	return seenARN(aws.ToString(out.User.Arn), op.Whose(iamTagMap(out.User.Tags))), nil
}

// Create implements provision.Creator.
func (k User) Create(ctx context.Context, op provision.Op[ARN], in UserIn) (provision.Observation[ARN], error) {
	out, err := k.iam.CreateUser(ctx, &iam.CreateUserInput{UserName: &in.Name, Tags: iamTags(op.Tags())})
	if err != nil {
		return provision.Observation[ARN]{}, err
	}
	return seenARN(aws.ToString(out.User.Arn), provision.Us), nil
}
