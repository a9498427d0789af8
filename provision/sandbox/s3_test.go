package sandbox_test

import (
	"io"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
)

func (c *client) createBucket(name string, tags ...types.Tag) error {
	return errOf(c.s3.CreateBucket(c.Context(), &s3.CreateBucketInput{
		Bucket: &name, CreateBucketConfiguration: &types.CreateBucketConfiguration{LocationConstraint: "us-east-2", Tags: tags},
	}))
}

func (c *client) putPublicPolicy(bucket string) error {
	policy := `{"Statement": [{"Effect": "Allow", "Principal": "*", "Action": "s3:GetObject", "Resource": "arn:aws:s3:::` +
		bucket + `/*"}]}`
	return errOf(c.s3.PutBucketPolicy(c.Context(), &s3.PutBucketPolicyInput{Bucket: &bucket, Policy: &policy}))
}

func (c *client) allowPublicPolicy(bucket string) {
	must(c.s3.PutPublicAccessBlock(c.Context(), &s3.PutPublicAccessBlockInput{
		Bucket: &bucket, PublicAccessBlockConfiguration: &types.PublicAccessBlockConfiguration{BlockPublicAcls: new(true),
			IgnorePublicAcls: new(true)},
	}))
}

func TestBucketRules(t *testing.T) {
	// The name is also the start of OCM's paths.
	c, ctx, name := start(t, instant), t.Context(), new("api")
	virginia := func(o *s3.Options) { o.Region = "us-east-1" }
	tags := []types.Tag{{Key: new("owner"), Value: new("us")}}
	c.wantCode(errOf(c.s3.HeadBucket(ctx, &s3.HeadBucketInput{Bucket: name})), "NotFound")
	c.wantCode(errOf(c.s3.CreateBucket(ctx, &s3.CreateBucketInput{Bucket: name})), "IllegalLocationConstraintException")
	c.wantCode(c.createBucket("Upper"), "InvalidBucketName")
	check(c.createBucket(*name, tags...))
	c.wantCode(c.createBucket(*name), "BucketAlreadyOwnedByYou")
	c.want(must(c.s3.GetBucketTagging(ctx, &s3.GetBucketTaggingInput{Bucket: name})).TagSet, tags)
	c.wantCode(errOf(c.s3.HeadBucket(ctx, &s3.HeadBucketInput{Bucket: name, ExpectedBucketOwner: new("999999999999")})), "Forbidden")
	c.wantCode(errOf(c.s3.GetBucketTagging(ctx, &s3.GetBucketTaggingInput{Bucket: name}, virginia)), "PermanentRedirect")

	c.wantCode(c.putPublicPolicy(*name), "AccessDenied")
	c.wantCode(errOf(c.s3.GetBucketPolicy(ctx, &s3.GetBucketPolicyInput{Bucket: name})), "NoSuchBucketPolicy")
	c.allowPublicPolicy(*name)
	c.want(must(c.s3.GetPublicAccessBlock(ctx,
		&s3.GetPublicAccessBlockInput{Bucket: name})).PublicAccessBlockConfiguration.BlockPublicPolicy, false)
	check(c.putPublicPolicy(*name))

	for range 2 {
		must(c.s3.CreateBucket(ctx, &s3.CreateBucketInput{Bucket: new("old")}, virginia))
	}
	must(c.s3.PutBucketTagging(ctx, &s3.PutBucketTaggingInput{Bucket: new("old"), Tagging: &types.Tagging{TagSet: tags}}, virginia))
	c.want(must(c.s3.GetBucketTagging(ctx, &s3.GetBucketTaggingInput{Bucket: new("old")}, virginia)).TagSet, tags)
}

func TestObjectsReadBackAndPreventBucketDeletion(t *testing.T) {
	c, ctx, name := start(t, instant), t.Context(), new("bucket")
	check(c.createBucket(*name))
	// Only over TLS does the SDK frame a body in chunks, with a trailing checksum.
	secure := httptest.NewTLSServer(c.Sandbox)
	defer secure.Close()
	for key, option := range map[string]func(*s3.Options){
		".well-known/a b": func(*s3.Options) {},
		"chunked":         func(o *s3.Options) { o.BaseEndpoint, o.HTTPClient = &secure.URL, secure.Client() },
	} {
		must(c.s3.PutObject(ctx, &s3.PutObjectInput{
			Bucket: name, Key: &key, Body: strings.NewReader("{}\r\n"), ContentType: new("application/json"), Tagging: new("a=b+c"),
			ChecksumAlgorithm: types.ChecksumAlgorithmCrc64nvme,
		}, option))
		got := must(c.s3.GetObject(ctx, &s3.GetObjectInput{Bucket: name, Key: &key}))
		c.want([]string{string(must(io.ReadAll(got.Body))), *got.ContentType}, []string{"{}\r\n", "application/json"})
		c.want(must(c.s3.HeadObject(ctx, &s3.HeadObjectInput{Bucket: name, Key: &key})).ContentLength, 4)
		c.want(must(c.s3.GetObjectTagging(ctx, &s3.GetObjectTaggingInput{Bucket: name, Key: &key})).TagSet[0].Value, "b c")
	}
	c.wantCode(errOf(c.s3.PutObject(ctx,
		&s3.PutObjectInput{Bucket: name, Key: new("k"), Body: strings.NewReader("x"), ChecksumCRC32: new("AAAAAA==")})), "BadDigest")

	c.wantCode(errOf(c.s3.DeleteBucket(ctx, &s3.DeleteBucketInput{Bucket: name})), "BucketNotEmpty")
	for pages := s3.NewListObjectsV2Paginator(c.s3, &s3.ListObjectsV2Input{Bucket: name, MaxKeys: new(int32(1))}); pages.HasMorePages(); {
		must(c.s3.DeleteObject(ctx, &s3.DeleteObjectInput{Bucket: name, Key: must(pages.NextPage(ctx)).Contents[0].Key}))
	}
	must(c.s3.DeleteBucket(ctx, &s3.DeleteBucketInput{Bucket: name}))
}

func TestASecretKeepsItsNameUntilItIsForceDeleted(t *testing.T) {
	c, ctx, name := start(t, frozen), t.Context(), new("key")
	in := &secretsmanager.CreateSecretInput{Name: name, SecretString: new("value"), ClientRequestToken: new(strings.Repeat("a", 32))}
	arn := must(c.secrets.CreateSecret(ctx, in)).ARN
	c.want(must(c.secrets.CreateSecret(ctx, in)).ARN, arn)
	in.ClientRequestToken = nil
	c.wantCode(errOf(c.secrets.CreateSecret(ctx, in)), "ResourceExistsException")
	c.want(must(c.secrets.GetSecretValue(ctx, &secretsmanager.GetSecretValueInput{SecretId: arn})).SecretString, "value")

	must(c.secrets.DeleteSecret(ctx, &secretsmanager.DeleteSecretInput{SecretId: name}))
	c.want(must(c.secrets.DescribeSecret(ctx, &secretsmanager.DescribeSecretInput{SecretId: name})).DeletedDate != nil, true)
	c.wantCode(errOf(c.secrets.CreateSecret(ctx, in)), "InvalidRequestException")
	must(c.secrets.DeleteSecret(ctx, &secretsmanager.DeleteSecretInput{SecretId: name, ForceDeleteWithoutRecovery: new(true)}))
	c.wantCode(errOf(c.secrets.DescribeSecret(ctx, &secretsmanager.DescribeSecretInput{SecretId: name})), "ResourceNotFoundException")
}
