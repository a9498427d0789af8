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

// Bucket is an S3 bucket, found again by its random name.
type Bucket struct{ *Client }

// BucketIn names a bucket. Bucket names are global, so every request also names the account that must own it.
type BucketIn struct {
	Bucket  string `json:"bucket"`
	Account string `json:"account"`
}

func (Bucket) Name() string { return "aws.bucket" }

// Its name has the run's id.
func (Bucket) Traits() provision.Traits { return provision.Traits{UniqueID: true} }

func (k Bucket) Observe(ctx context.Context, _ bareOp, in BucketIn) (bareSeen, error) {
	_, err := k.s3.HeadBucket(ctx, &s3.HeadBucketInput{Bucket: &in.Bucket, ExpectedBucketOwner: &in.Account})
	return in.seen(err)
}

func (k Bucket) Create(ctx context.Context, _ bareOp, in BucketIn) (bareSeen, error) {
	request := &s3.CreateBucketInput{Bucket: &in.Bucket}
	// S3 refuses its own default region as a constraint.
	if k.region != "us-east-1" {
		request.CreateBucketConfiguration = &types.CreateBucketConfiguration{LocationConstraint: types.BucketLocationConstraint(k.region)}
	}
	_, err := k.s3.CreateBucket(ctx, request)
	return in.seen(err)
}

func (in BucketIn) seen(err error) (bareSeen, error) {
	seen, err := there(true, err)
	seen.CloudID = in.Bucket
	return seen, err
}

// Delete never empties a bucket: the run's own objects are gone by now, so any other is someone else's.
func (k Bucket) Delete(ctx context.Context, _ bareOp, in BucketIn) (bool, error) {
	listing, err := k.s3.ListObjectsV2(ctx,
		&s3.ListObjectsV2Input{Bucket: &in.Bucket, ExpectedBucketOwner: &in.Account, MaxKeys: new(int32(10))})
	if provision.Is(err, provision.Missing) {
		// The delete's own reply is to tell. S3 refuses it unless the bucket is empty.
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
		return false, &provision.Refusal{Reason: containsForeign + strings.Join(keys, ", "), Fix: "move or delete that first"}
	}
	if len(listing.Contents) > 0 {
		return false, &provision.Fault{Class: provision.Lagging, Message: "S3 still lists the issuer's files in it"}
	}
	_, err = k.s3.DeleteBucket(ctx, &s3.DeleteBucketInput{Bucket: &in.Bucket, ExpectedBucketOwner: &in.Account})
	return true, err
}
