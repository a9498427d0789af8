package aws

import (
	"context"
	"path"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/iam"

	"github.com/shiftwiz/shiftwiz/provision"
)

// Policy is a customer managed policy, found again by its ARN. Only the OCM role has
// one, which serves the whole account, so there is no Delete.
type Policy struct{ *Client }

// PolicyIn describes a policy.
type PolicyIn struct {
	ARN         string            `json:"arn"`
	Document    string            `json:"document"`
	ServiceTags map[string]string `json:"serviceTags,omitempty"`
}

// Fixed leaves out what follows the service's templates.
func (in PolicyIn) Fixed() PolicyIn { return PolicyIn{ARN: in.ARN} }

// Name implements provision.Kind.
func (Policy) Name() string { return "aws.policy" }

// Observe implements provision.Kind.
func (k Policy) Observe(ctx context.Context, op provision.Op[ARN], in PolicyIn) (provision.Observation[ARN], error) {
	out, err := k.iam.GetPolicy(ctx, &iam.GetPolicyInput{PolicyArn: &in.ARN})
	if err != nil {
		return provision.Observation[ARN]{}, err
	}
	return seenARN(in.ARN, op.Whose(iamTagMap(out.Policy.Tags))), nil
}

// Create implements provision.Creator.
func (k Policy) Create(ctx context.Context, op provision.Op[ARN], in PolicyIn) (provision.Observation[ARN], error) {
	folder, name := SplitARN(in.ARN)
	out, err := k.iam.CreatePolicy(ctx, &iam.CreatePolicyInput{PolicyName: &name, Path: &folder,
		PolicyDocument: &in.Document, Tags: iamTags(op.Tags(in.ServiceTags, redHatManaged()))})
	if err != nil {
		return provision.Observation[ARN]{}, err
	}
	return seenARN(aws.ToString(out.Policy.Arn), provision.Us), nil
}

// HasPolicy reports whether a managed policy exists.
func (c *Client) HasPolicy(ctx context.Context, arn string) (bool, error) {
	_, err := c.iam.GetPolicy(ctx, &iam.GetPolicyInput{PolicyArn: &arn})
	return err == nil, unlessMissing(err)
}

// SplitARN gives the IAM path and the name of a role or policy.
func SplitARN(arn string) (folder, name string) {
	_, rest, _ := strings.Cut(arn, "/")
	return path.Split("/" + rest)
}
