package aws

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
)

// BucketAccess lets a bucket have a public policy, while public ACLs stay blocked.
type BucketAccess struct{ *Client }

// Name implements provision.Kind.
func (BucketAccess) Name() string { return "aws.bucket-access" }

// Observe implements provision.Kind.
func (k BucketAccess) Observe(ctx context.Context, _ bareOp, in BucketIn) (bareSeen, error) {
	out, err := k.s3.GetPublicAccessBlock(ctx, &s3.GetPublicAccessBlockInput{Bucket: &in.Bucket, ExpectedBucketOwner: &in.Account})
	if err != nil {
		return bareSeen{}, err
	}
	block := out.PublicAccessBlockConfiguration
	return there(block != nil && !aws.ToBool(block.BlockPublicPolicy) && !aws.ToBool(block.RestrictPublicBuckets), nil)
}

// Create implements provision.Creator.
func (k BucketAccess) Create(ctx context.Context, _ bareOp, in BucketIn) (bareSeen, error) {
	_, err := k.s3.PutPublicAccessBlock(ctx, &s3.PutPublicAccessBlockInput{Bucket: &in.Bucket, ExpectedBucketOwner: &in.Account,
		PublicAccessBlockConfiguration: &types.PublicAccessBlockConfiguration{
			BlockPublicAcls: new(true), IgnorePublicAcls: new(true), BlockPublicPolicy: new(false), RestrictPublicBuckets: new(false)}})
	return there(true, err)
}
