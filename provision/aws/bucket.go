package aws

import (
	"context"
	"fmt"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"github.com/shiftwiz/shiftwiz/provision"
)

// Bucket is an S3 bucket, looked up by its random name.
type Bucket struct{ *Client }

// BucketIn names a bucket. Bucket names are global, so every request also names the account that must own it.
type BucketIn struct {
	Bucket  string `json:"bucket"`
	Account string `json:"account"`
}

func (Bucket) Name() string { return "aws.bucket" }

// Traits has UniqueID because the bucket's name contains the run's id.
func (Bucket) Traits() provision.Traits { return provision.Traits{UniqueID: true} }

func (k Bucket) Observe(ctx context.Context, _ bareOp, in BucketIn) (bareSeen, error) {
	_, err := k.s3.HeadBucket(ctx, &s3.HeadBucketInput{Bucket: &in.Bucket, ExpectedBucketOwner: &in.Account})
	return in.seen(err)
}

func (Bucket) Requires(w provision.Write, _ bareOp, in BucketIn) []provision.Permission {
	return on(in.Bucket).either(w, "s3:CreateBucket", "s3:DeleteBucket")
}

func (k Bucket) Create(ctx context.Context, _ bareOp, in BucketIn) (bareSeen, error) {
	request := &s3.CreateBucketInput{Bucket: &in.Bucket}
	// S3 rejects its default region as a location constraint.
	if k.region != "us-east-1" {
		request.CreateBucketConfiguration = &types.CreateBucketConfiguration{LocationConstraint: types.BucketLocationConstraint(k.region)}
	}
	_, err := k.s3.CreateBucket(ctx, request)
	return in.seen(err)
}

func (in BucketIn) seen(err error) (bareSeen, error) {
	seen, err := readyIf(true, err)
	seen.CloudID = in.Bucket
	return seen, err
}

// Delete never empties a bucket. The run's objects have already been deleted, so any other object belongs to someone else.
func (k Bucket) Delete(ctx context.Context, _ bareOp, in BucketIn) (bool, error) {
	listing, err := k.s3.ListObjectsV2(ctx,
		&s3.ListObjectsV2Input{Bucket: &in.Bucket, ExpectedBucketOwner: &in.Account, MaxKeys: new(int32(10))})
	if provision.Is(err, provision.Missing) {
		// The read may be stale, so send the delete and rely on its reply. S3 only deletes empty buckets.
		listing = &s3.ListObjectsV2Output{}
	} else if err != nil {
		return false, err
	}
	var keys []string
	for _, object := range listing.Contents {
		if key := aws.ToString(object.Key); key != DiscoveryKey && key != KeySetKey {
			keys = append(keys, fmt.Sprintf("%q", key))
		}
	}
	if len(keys) > 0 {
		return false, &provision.Refusal{Reason: containsForeign + strings.Join(keys, ", "), Fix: "move or delete those objects first"}
	}
	if len(listing.Contents) > 0 {
		return false, &provision.Fault{Class: provision.Lagging, Message: "S3 still lists the issuer's files in the bucket"}
	}
	_, err = k.s3.DeleteBucket(ctx, &s3.DeleteBucketInput{Bucket: &in.Bucket, ExpectedBucketOwner: &in.Account})
	return true, err
}
