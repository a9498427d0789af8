package aws

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"github.com/shiftwiz/shiftwiz/provision"
)

// BucketTags are a bucket's tags.
type BucketTags struct{ *Client }

// BucketTagsIn holds the user's tags.
type BucketTagsIn struct {
	BucketIn
	Tags map[string]string `json:"tags,omitempty"`
	// Untag are the keys of tags that have left the spec.
	Untag []string `json:"untag,omitempty"`
}

// Fixed leaves out the tags, which change in place.
func (in BucketTagsIn) Fixed() BucketTagsIn { return BucketTagsIn{BucketIn: in.BucketIn} }

func (BucketTags) Name() string { return "aws.bucket-tags" }

func (BucketTags) Traits() provision.Traits { return provision.Traits{Rewrites: []string{tagsKey}} }

func (k BucketTags) Observe(ctx context.Context, op bareOp, in BucketTagsIn) (bareSeen, error) {
	tags, err := k.read(ctx, in.BucketIn)
	seen, err := there(op.Whose(tags) == provision.Us, err)
	return retagged(seen, retag(op, tags, in.Tags, in.Untag, exactly)), err
}

func (k BucketTags) read(ctx context.Context, in BucketIn) (map[string]string, error) {
	tags, err := bucketTags(ctx, k.s3, in.Bucket, &in.Account)
	return tags, unlessMissing(err)
}

func bucketTags(ctx context.Context, api *s3.Client, bucket string, owner *string) (map[string]string, error) {
	out, err := api.GetBucketTagging(ctx, &s3.GetBucketTaggingInput{Bucket: &bucket, ExpectedBucketOwner: owner})
	if err != nil {
		return nil, err
	}
	return tagMap(out.TagSet, func(t types.Tag) (*string, *string) { return t.Key, t.Value }), nil
}

func (k BucketTags) Unmanaged(ctx context.Context, op bareOp, in BucketTagsIn) ([]provision.Unmanaged, error) {
	if !op.Undecided {
		return nil, nil
	}
	live, err := k.read(ctx, in.BucketIn)
	return unmanagedTags(op, live, in.Tags, func(ctx context.Context, key string) error {
		in := in
		in.Untag = []string{key}
		return k.Update(ctx, op, in)
	}), err
}

// Create keeps the tags that are there, since S3 only replaces the whole set.
func (k BucketTags) Create(ctx context.Context, op bareOp, in BucketTagsIn) (bareSeen, error) {
	others, err := k.read(ctx, in.BucketIn)
	if err != nil {
		return bareSeen{}, err
	}
	for _, key := range in.Untag {
		delete(others, key)
	}
	tags := tagList(op.Tags(others, in.Tags, redHatManaged()), func(k, v *string) types.Tag { return types.Tag{Key: k, Value: v} })
	_, err = k.s3.PutBucketTagging(ctx, &s3.PutBucketTaggingInput{Bucket: &in.Bucket, ExpectedBucketOwner: &in.Account,
		Tagging: &types.Tagging{TagSet: tags}})
	return there(true, err)
}

func (k BucketTags) Update(ctx context.Context, op bareOp, in BucketTagsIn) error {
	_, err := k.Create(ctx, op, in)
	return err
}
