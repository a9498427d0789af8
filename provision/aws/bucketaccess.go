package aws

import (
	"context"
	"errors"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"github.com/shiftwiz/shiftwiz/provision"
)

// BucketAccess allows a bucket to have a public policy, while public ACLs stay blocked.
type BucketAccess struct{ *Client }

func (BucketAccess) Name() string { return "aws.bucket-access" }

func (k BucketAccess) Observe(ctx context.Context, _ bareOp, in BucketIn) (bareSeen, error) {
	out, err := k.s3.GetPublicAccessBlock(ctx, &s3.GetPublicAccessBlockInput{Bucket: &in.Bucket, ExpectedBucketOwner: &in.Account})
	if err != nil {
		return bareSeen{}, err
	}
	block := out.PublicAccessBlockConfiguration
	return readyIf(block != nil && !aws.ToBool(block.BlockPublicPolicy) && !aws.ToBool(block.RestrictPublicBuckets), nil)
}

func (BucketAccess) Requires(_ provision.Write, _ bareOp, in BucketIn) []provision.Permission {
	return on(in.Bucket).needs("s3:PutBucketPublicAccessBlock")
}

func (k BucketAccess) Create(ctx context.Context, _ bareOp, in BucketIn) (bareSeen, error) {
	_, err := k.s3.PutPublicAccessBlock(ctx, &s3.PutPublicAccessBlockInput{Bucket: &in.Bucket, ExpectedBucketOwner: &in.Account,
		PublicAccessBlockConfiguration: &types.PublicAccessBlockConfiguration{
			BlockPublicAcls: new(true), IgnorePublicAcls: new(true), BlockPublicPolicy: new(false), RestrictPublicBuckets: new(false)}})
	return readyIf(true, err)
}

// BucketPolicy makes an issuer's documents publicly readable, which STS requires.
type BucketPolicy struct{ *Client }

// BucketPolicyIn adds the partition, which is part of the bucket's ARN.
type BucketPolicyIn struct {
	BucketIn
	Partition string `json:"partition"`
}

func (BucketPolicy) Name() string { return "aws.bucket-policy" }

// Observe accepts any policy, because the user may have changed it on purpose.
func (k BucketPolicy) Observe(ctx context.Context, _ bareOp, in BucketPolicyIn) (bareSeen, error) {
	_, err := k.s3.GetBucketPolicy(ctx, &s3.GetBucketPolicyInput{Bucket: &in.Bucket, ExpectedBucketOwner: &in.Account})
	return readyIf(true, err)
}

func (BucketPolicy) Requires(_ provision.Write, _ bareOp, in BucketPolicyIn) []provision.Permission {
	return on(in.Bucket).needs("s3:PutBucketPolicy")
}

func (k BucketPolicy) Create(ctx context.Context, _ bareOp, in BucketPolicyIn) (bareSeen, error) {
	policy := fmt.Sprintf(`{"Version":"2012-10-17","Statement":[{"Sid":"AllowReadPublicAccess","Effect":"Allow",`+
		`"Principal":"*","Action":["s3:GetObject"],"Resource":["arn:%s:s3:::%s/*"]}]}`, in.Partition, in.Bucket)
	_, err := k.s3.PutBucketPolicy(ctx, &s3.PutBucketPolicyInput{Bucket: &in.Bucket, ExpectedBucketOwner: &in.Account, Policy: &policy})
	if fault, ok := errors.AsType[*provision.Fault](err); ok && provision.Mentions(err, "BlockPublicPolicy") {
		// The bucket's own block was only just removed. If the error persists, the account blocks public policies.
		fault.Class = provision.Lagging
		fault.Message += "; an account that blocks public buckets needs Managed OIDC"
	}
	return readyIf(true, err)
}
