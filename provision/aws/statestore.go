package aws

import (
	"bytes"
	"context"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awsmiddleware "github.com/aws/aws-sdk-go-v2/aws/middleware"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/aws/smithy-go/middleware"

	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
)

// describe measures an object's age on S3's clock, because a lease must not depend on the clocks of those who share it.
func (s *StateStore) describe(key string, etag *string, modified *time.Time, reply middleware.Metadata) (state.ObjectInfo, error) {
	now, dated := awsmiddleware.GetServerTime(reply)
	if !dated || etag == nil || modified == nil {
		return state.ObjectInfo{}, incompleteReply()
	}
	age := max(now.Sub(modified.Truncate(time.Second)), 0)
	return state.ObjectInfo{Key: strings.TrimPrefix(key, s.at.Prefix), ETag: *etag, Age: age}, nil
}

func (s *StateStore) Get(ctx context.Context, key string) (info state.ObjectInfo, body []byte, err error) {
	key = s.at.Prefix + key
	// Without s3:ListBucket, S3 answers 403 for a key that does not exist.
	err = s.send(ctx, s.others, "GetObject", "s3:GetObject and s3:ListBucket", func(ctx context.Context, in s3Option) error {
		out, err := s.s3.GetObject(ctx, &s3.GetObjectInput{Bucket: &s.at.Bucket, Key: &key}, in)
		if err != nil {
			return err
		}
		defer out.Body.Close() //nolint:errcheck // Nothing was written.
		if info, err = s.describe(key, out.ETag, out.LastModified, out.ResultMetadata); err != nil {
			return err
		}
		body, err = io.ReadAll(io.LimitReader(out.Body, state.MaxObjectSize+1))
		return err
	})
	if provision.HasCode(err, "NoSuchKey") {
		err = &storageError{state.ErrNoObject, "s3://" + s.at.Bucket + "/" + key + " does not exist", err}
	}
	if err != nil {
		return state.ObjectInfo{}, nil, err
	}
	return info, body, nil
}

func (s *StateStore) Put(ctx context.Context, key string, body []byte, etag string) (newETag string, err error) {
	key = s.at.Prefix + key
	err = s.send(ctx, s.uploads, putObject, "s3:PutObject and s3:GetObject", func(ctx context.Context, in s3Option) error {
		request := &s3.PutObjectInput{Bucket: &s.at.Bucket, Key: &key, Body: bytes.NewReader(body), IfMatch: &etag}
		if etag == "" {
			request.IfMatch, request.IfNoneMatch = nil, new("*")
		}
		// S3 encrypts every object, and this header would replace a default KMS key. Without such a key, the header satisfies
		// the bucket policies that demand it, and the other implementations of S3 that encrypt only on request.
		if s.lacksKMSKey.Load() {
			request.ServerSideEncryption = types.ServerSideEncryptionAes256
		}
		out, err := s.s3.PutObject(ctx, request, in)
		if err != nil {
			return err
		}
		if newETag = aws.ToString(out.ETag); newETag == "" {
			return incompleteReply()
		}
		return nil
	})
	// If-Match gets NoSuchKey if the object has been deleted.
	if provision.HasCode(err, "PreconditionFailed") || provision.HasCode(err, "NoSuchKey") {
		err = &storageError{state.ErrObjectChanged, "s3://" + s.at.Bucket + "/" + key + " was changed by someone else", err}
	}
	return newETag, err
}

func (s *StateStore) List(ctx context.Context, prefix string) (all []state.ObjectInfo, err error) {
	request := &s3.ListObjectsV2Input{Bucket: &s.at.Bucket, Prefix: new(s.at.Prefix + prefix)}
	for more := true; more; {
		page, err := call(ctx, s, "ListObjectsV2", "s3:ListBucket", s.s3.ListObjectsV2, request)
		if err != nil {
			return nil, err
		}
		if more = aws.ToBool(page.IsTruncated); page.IsTruncated == nil || more && page.NextContinuationToken == nil {
			return nil, incompleteReply()
		}
		for _, object := range page.Contents {
			info, err := s.describe(aws.ToString(object.Key), object.ETag, object.LastModified, page.ResultMetadata)
			if err != nil {
				return nil, err
			}
			// The console creates an empty object for each folder.
			if !strings.HasSuffix(aws.ToString(object.Key), "/") {
				all = append(all, info)
			}
		}
		request.ContinuationToken = page.NextContinuationToken
	}
	return all, nil
}

// Purge deletes the current versions last, because an interrupted purge would otherwise make an old version current.
func (s *StateStore) Purge(ctx context.Context, key string) error {
	const perRequest = 1000
	old, current, err := s.versions(ctx, key)
	for _, versions := range [][]types.ObjectIdentifier{old, current} {
		for batch := range slices.Chunk(versions, perRequest) {
			if err == nil {
				err = s.deleteVersions(ctx, batch)
			}
		}
	}
	return err
}

// versions lists the versions and delete markers of an object, or of a folder's objects.
func (s *StateStore) versions(ctx context.Context, key string) (old, current []types.ObjectIdentifier, err error) {
	request := &s3.ListObjectVersionsInput{Bucket: &s.at.Bucket, Prefix: new(s.at.Prefix + key)}
	add := func(found, id *string, latest *bool) {
		switch version := (types.ObjectIdentifier{Key: found, VersionId: id}); {
		case aws.ToString(found) != *request.Prefix && !strings.HasSuffix(key, "/"):
		case aws.ToBool(latest):
			current = append(current, version)
		default:
			old = append(old, version)
		}
	}
	for more := true; more; {
		page, err := call(ctx, s, "ListObjectVersions", "s3:ListBucketVersions", s.s3.ListObjectVersions, request)
		if err != nil {
			return nil, nil, err
		}
		if more = aws.ToBool(page.IsTruncated); page.IsTruncated == nil || more && page.NextKeyMarker == nil {
			return nil, nil, incompleteReply()
		}
		for _, version := range page.Versions {
			add(version.Key, version.VersionId, version.IsLatest)
		}
		for _, marker := range page.DeleteMarkers {
			add(marker.Key, marker.VersionId, marker.IsLatest)
		}
		request.KeyMarker, request.VersionIdMarker = page.NextKeyMarker, page.NextVersionIdMarker
	}
	return old, current, nil
}

func (s *StateStore) deleteVersions(ctx context.Context, versions []types.ObjectIdentifier) error {
	const permissions = "s3:DeleteObjectVersion and s3:DeleteObject"
	return s.send(ctx, s.others, "DeleteObjects", permissions, func(ctx context.Context, in s3Option) error {
		out, err := s.s3.DeleteObjects(ctx, &s3.DeleteObjectsInput{Bucket: &s.at.Bucket, Delete: &types.Delete{Objects: versions}}, in)
		switch {
		case err != nil:
			return err
		// The reply's status is 200 even if nothing was deleted.
		case len(out.Errors) > 0:
			first := out.Errors[0]
			fault := &provision.Fault{Class: provision.Permanent, Code: aws.ToString(first.Code)}
			fault.Message = fault.Code + ": cannot delete a version of " + aws.ToString(first.Key) + ": " + aws.ToString(first.Message)
			if slices.Contains([]string{"InternalError", "ServiceUnavailable", "SlowDown", "OperationAborted"}, fault.Code) {
				fault.Class = provision.Transient
			}
			return fault
		case len(out.Deleted) < len(versions):
			return incompleteReply()
		}
		return nil
	})
}
