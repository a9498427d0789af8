package aws

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
)

const (
	// stateBucketTag marks a bucket that Init may configure. It is part of the create request, so no kill leaves the bucket unmarked.
	stateBucketTag = "shiftwiz-state"
	// keepVersionsDays is how long an old version of a journal can be restored.
	keepVersionsDays = 30
)

// bucketSetup is one call of Init.
type bucketSetup struct {
	*StateStore
	report func(string)
	// own is set if shiftwiz created the bucket. Any other bucket is only read.
	own bool
}

func (s *StateStore) Init(ctx context.Context, report func(string)) error {
	setup := bucketSetup{StateStore: s, report: func(sentence string) { report(provision.Printable(sentence)) }}
	err := setup.findOrCreate(ctx)
	if err == nil {
		err = setup.configure(ctx)
	}
	if errors.Is(err, state.ErrNoStorage) {
		return &provision.Fault{Class: provision.Transient, Message: "S3 does not show the bucket " + s.at.Bucket + " everywhere yet"}
	}
	return err
}

func (s *bucketSetup) findOrCreate(ctx context.Context) error {
	// Unlike HeadBucket, a listing says why it fails.
	_, err := call(ctx, s.StateStore, "ListObjectsV2", "s3:ListBucket, or another name if the bucket is not your team's",
		s.s3.ListObjectsV2, &s3.ListObjectsV2Input{Bucket: &s.at.Bucket, Prefix: &s.at.Prefix, MaxKeys: new(int32(1))})
	if errors.Is(err, state.ErrNoStorage) {
		return s.create(ctx)
	} else if err != nil {
		return err
	}
	found := fmt.Sprintf("Found the bucket %s in %s", s.at.Bucket, *s.region.Load())
	tags, err := call(ctx, s.StateStore, "GetBucketTagging", "s3:GetBucketTagging", s.s3.GetBucketTagging,
		&s3.GetBucketTaggingInput{Bucket: &s.at.Bucket})
	s.own = err == nil && slices.ContainsFunc(tags.TagSet, func(t types.Tag) bool { return aws.ToString(t.Key) == stateBucketTag })
	switch {
	case s.own:
		s.report(found + ", which shiftwiz created.")
	case isDenial(err):
		s.report(found + ". Without s3:GetBucketTagging, shiftwiz cannot tell who created it, and leaves its settings unchanged.")
	case unlessCode(err, "NoSuchTagSet") != nil:
		return err
	default:
		s.report(found + ". shiftwiz did not create it, and leaves its settings unchanged.")
	}
	return nil
}

func (s *bucketSetup) create(ctx context.Context) error {
	settings := &types.CreateBucketConfiguration{Tags: []types.Tag{{Key: new(stateBucketTag), Value: new("true")}}}
	// S3 rejects its default region as a location constraint.
	if s.configured != "us-east-1" {
		settings.LocationConstraint = types.BucketLocationConstraint(s.configured)
	}
	_, err := call(ctx, s.StateStore, "CreateBucket", "s3:CreateBucket and s3:TagResource", s.s3.CreateBucket,
		&s3.CreateBucketInput{Bucket: &s.at.Bucket, CreateBucketConfiguration: settings})
	if provision.HasCode(err, "BucketAlreadyOwnedByYou") {
		return &provision.Fault{Class: provision.Transient, Message: "the bucket " + s.at.Bucket + " has only just been created"}
	}
	if s.own = err == nil; s.own {
		s.report(fmt.Sprintf("Created the bucket %s in %s.", s.at.Bucket, s.configured))
	}
	return err
}

// configure changes nothing in a public bucket, even its own, because someone may depend on that access.
func (s *bucketSetup) configure(ctx context.Context) error {
	e := s.readExposure(ctx)
	if err := s.checkExposure(e); err != nil {
		return err
	}
	for _, setting := range []bucketSetting{s.publicAccess(e), s.encryption(e), s.versioning(ctx), s.lifecycle(ctx)} {
		switch {
		case setting.err != nil && (s.own || !isDenial(setting.err)):
			return setting.err
		case setting.err != nil:
			s.report(fmt.Sprintf("Warning: could not check %s without the permission %s.", setting.name, setting.permission))
		case setting.found != "":
			s.report(setting.found)
		case !s.own:
			s.report("Warning: " + setting.lacking)
		default:
			if err := setting.apply(ctx); err != nil {
				return err
			}
			s.report(setting.applied)
		}
	}
	return nil
}

// bucketSetting is the result of reading one setting that a state bucket should have.
type bucketSetting struct {
	name, permission string
	err              error
	// found describes the setting if the bucket has it. Otherwise lacking is reported, or applied after apply.
	found, lacking, applied string
	apply                   func(context.Context) error
}

func (s *bucketSetup) publicAccess(e exposure) bucketSetting {
	setting := bucketSetting{name: "Block Public Access", permission: "s3:GetBucketPublicAccessBlock", err: e.blockErr,
		lacking: "the bucket is private, but Block Public Access is not fully on, so a policy or ACL could make it public.",
		applied: "Blocked all public access."}
	if b := e.block; aws.ToBool(b.BlockPublicAcls) && aws.ToBool(b.IgnorePublicAcls) && aws.ToBool(b.BlockPublicPolicy) &&
		aws.ToBool(b.RestrictPublicBuckets) {
		setting.found = "All public access is blocked."
	}
	setting.apply = func(ctx context.Context) error {
		_, err := call(ctx, s.StateStore, "PutPublicAccessBlock", "s3:PutBucketPublicAccessBlock", s.s3.PutPublicAccessBlock,
			&s3.PutPublicAccessBlockInput{Bucket: &s.at.Bucket, PublicAccessBlockConfiguration: &types.PublicAccessBlockConfiguration{
				BlockPublicAcls: new(true), IgnorePublicAcls: new(true), BlockPublicPolicy: new(true), RestrictPublicBuckets: new(true)}})
		return err
	}
	return setting
}

func (s *bucketSetup) encryption(e exposure) bucketSetting {
	setting := bucketSetting{name: "the default encryption", permission: "s3:GetEncryptionConfiguration", err: e.encryptionErr,
		lacking: "the bucket has no default encryption, so shiftwiz asks for encryption in each write.",
		applied: "Turned on default encryption."}
	if key := aws.ToString(e.encryption.KMSMasterKeyID); key != "" {
		setting.found = "Objects are encrypted with the KMS key " + key + "."
	} else if e.encryption.SSEAlgorithm != "" {
		setting.found = "Objects are encrypted by default (" + string(e.encryption.SSEAlgorithm) + ")."
	}
	setting.apply = func(ctx context.Context) error {
		rules := []types.ServerSideEncryptionRule{{
			ApplyServerSideEncryptionByDefault: &types.ServerSideEncryptionByDefault{SSEAlgorithm: types.ServerSideEncryptionAes256}}}
		_, err := call(ctx, s.StateStore, "PutBucketEncryption", "s3:PutEncryptionConfiguration", s.s3.PutBucketEncryption,
			&s3.PutBucketEncryptionInput{Bucket: &s.at.Bucket,
				ServerSideEncryptionConfiguration: &types.ServerSideEncryptionConfiguration{Rules: rules}})
		return err
	}
	return setting
}

func (s *bucketSetup) versioning(ctx context.Context) bucketSetting {
	setting := bucketSetting{name: "versioning", permission: "s3:GetBucketVersioning", applied: "Turned on versioning.",
		lacking: "versioning is off, so a deleted or damaged journal cannot be restored. To turn it on, run: " +
			"aws s3api put-bucket-versioning --bucket " + s.at.Bucket + " --versioning-configuration Status=Enabled"}
	out, err := call(ctx, s.StateStore, "GetBucketVersioning", setting.permission, s.s3.GetBucketVersioning,
		&s3.GetBucketVersioningInput{Bucket: &s.at.Bucket})
	if setting.err = err; err == nil && out.Status == types.BucketVersioningStatusEnabled {
		setting.found = "Versioning is on."
	}
	setting.apply = func(ctx context.Context) error {
		_, err := call(ctx, s.StateStore, "PutBucketVersioning", "s3:PutBucketVersioning", s.s3.PutBucketVersioning,
			&s3.PutBucketVersioningInput{Bucket: &s.at.Bucket,
				VersioningConfiguration: &types.VersioningConfiguration{Status: types.BucketVersioningStatusEnabled}})
		return err
	}
	return setting
}

// lifecycle adds its rule to the existing ones, because S3 can only replace them all.
func (s *bucketSetup) lifecycle(ctx context.Context) bucketSetting {
	setting := bucketSetting{name: "the lifecycle rules", permission: "s3:GetLifecycleConfiguration",
		lacking: "no lifecycle rule expires the old versions under " + s.at.String() + ". With versioning, every step of a run adds one.",
		applied: fmt.Sprintf("Added a lifecycle rule that deletes old versions of the state after %d days.", keepVersionsDays)}
	out, err := call(ctx, s.StateStore, "GetBucketLifecycleConfiguration", setting.permission, s.s3.GetBucketLifecycleConfiguration,
		&s3.GetBucketLifecycleConfigurationInput{Bucket: &s.at.Bucket})
	if err != nil {
		out, setting.err = &s3.GetBucketLifecycleConfigurationOutput{}, unlessCode(err, "NoSuchLifecycleConfiguration")
	}
	id := fmt.Sprintf("%s-%.4x", stateBucketTag, sha256.Sum256([]byte(s.at.Prefix)))
	for _, rule := range out.Rules {
		if old := rule.NoncurrentVersionExpiration; old != nil && s.covers(rule) {
			days := aws.ToInt32(old.NoncurrentDays)
			setting.found = fmt.Sprintf("A lifecycle rule deletes old versions of the state after %d days.", days)
		} else if aws.ToString(rule.ID) == id && setting.found == "" {
			setting.found = "Warning: someone has changed the lifecycle rule " + id + ", so it may not delete old versions."
		}
		if current := rule.Expiration; current != nil && (aws.ToInt32(current.Days) > 0 || current.Date != nil) && s.covers(rule) {
			s.report("Warning: the lifecycle rule " + aws.ToString(rule.ID) + " expires current objects, including the state.")
		}
	}
	setting.apply = func(ctx context.Context) error {
		rules := append(slices.Clone(out.Rules), types.LifecycleRule{ID: &id, Status: types.ExpirationStatusEnabled,
			Filter:                      &types.LifecycleRuleFilter{Prefix: &s.at.Prefix},
			NoncurrentVersionExpiration: &types.NoncurrentVersionExpiration{NoncurrentDays: new(int32(keepVersionsDays))}})
		_, err := call(ctx, s.StateStore, "PutBucketLifecycleConfiguration", "s3:PutLifecycleConfiguration",
			s.s3.PutBucketLifecycleConfiguration, &s3.PutBucketLifecycleConfigurationInput{Bucket: &s.at.Bucket,
				LifecycleConfiguration:             &types.BucketLifecycleConfiguration{Rules: rules},
				TransitionDefaultMinimumObjectSize: out.TransitionDefaultMinimumObjectSize})
		return err
	}
	return setting
}

// covers reports whether a rule applies to every object of the state.
func (s *bucketSetup) covers(rule types.LifecycleRule) bool {
	filter := types.LifecycleRuleFilter{Prefix: rule.Prefix} //nolint:staticcheck // Older rules have a prefix in place of a filter.
	if rule.Filter != nil {
		filter = *rule.Filter
	}
	return rule.Status == types.ExpirationStatusEnabled && filter == types.LifecycleRuleFilter{Prefix: filter.Prefix} &&
		strings.HasPrefix(s.at.Prefix, aws.ToString(filter.Prefix))
}
