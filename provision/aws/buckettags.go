package aws

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"github.com/shiftwiz/shiftwiz/provision"
)

// BucketTags is the tag set of a bucket.
type BucketTags struct{ *Client }

// BucketTagsIn contains the user's tags.
type BucketTagsIn struct {
	BucketIn
	Tags map[string]string `json:"tags,omitempty"`
	// Untag lists the keys of tags that were removed from the spec.
	Untag []string `json:"untag,omitempty"`
}

func (in BucketTagsIn) Fixed() BucketTagsIn { return BucketTagsIn{BucketIn: in.BucketIn} }

func (BucketTags) Name() string { return "aws.bucket-tags" }

func (BucketTags) Traits() provision.Traits { return provision.Traits{Rewrites: []string{tagsKey}} }

func (k BucketTags) Observe(ctx context.Context, op bareOp, in BucketTagsIn) (bareSeen, error) {
	tags, err := k.read(ctx, in.BucketIn)
	seen, err := readyIf(op.OwnerOf(tags) == provision.Us, err)
	return withTagDrift(seen, retag(op, tags, in.Tags, in.Untag, caseSensitive)), err
}

func (k BucketTags) read(ctx context.Context, in BucketIn) (map[string]string, error) {
	tags, err := k.bucketTags(ctx, in.Bucket, &in.Account)
	return tags, unlessMissing(err)
}

func (c *Client) bucketTags(ctx context.Context, bucket string, owner *string) (map[string]string, error) {
	out, err := c.s3.GetBucketTagging(ctx, &s3.GetBucketTaggingInput{Bucket: &bucket, ExpectedBucketOwner: owner})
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

func (BucketTags) Requires(_ provision.Write, _ bareOp, in BucketTagsIn) []provision.Permission {
	return on(in.Bucket).needs("s3:PutBucketTagging")
}

// Create preserves existing tags, because S3 can only replace the whole set.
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
	return readyIf(true, err)
}

func (k BucketTags) Update(ctx context.Context, op bareOp, in BucketTagsIn) error {
	_, err := k.Create(ctx, op, in)
	return err
}
