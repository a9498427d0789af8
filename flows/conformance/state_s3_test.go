//go:build conformance

package conformance

import (
	"errors"
	"fmt"
	"log/slog"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/shiftwiz/shiftwiz/provision/aws"
	"github.com/shiftwiz/shiftwiz/state"
	"github.com/shiftwiz/shiftwiz/state/storetest"
)

func TestSharedStateOnMoto(t *testing.T) {
	t.Parallel()
	m, ctx := startMoto(t, "us-east-2"), t.Context()
	open := func(bucket, prefix string) state.ObjectStore {
		at := state.Location{Service: state.S3, Bucket: bucket, Prefix: prefix}
		return aws.Static(m.url, "moto", "moto", loopback(t)).StateStore(at, "us-east-2", slog.New(slog.DiscardHandler))
	}
	if _, _, err := open("team", "").Get(ctx, "key"); !errors.Is(err, state.ErrNoStorage) {
		t.Errorf("a missing bucket gave %v", err)
	}
	for range 2 {
		must(t, open("team", "").Init(ctx, func(sentence string) { t.Log(sentence) }))
	}
	versioning, err := m.s3.GetBucketVersioning(ctx, &s3.GetBucketVersioningInput{Bucket: new("team")})
	if must(t, err); versioning.Status != "Enabled" {
		t.Errorf("versioning is %q", versioning.Status)
	}

	folders := 0
	storetest.OnStore(t, func(*testing.T) state.ObjectStore {
		folders++
		return open("team", fmt.Sprintf("%d/", folders))
	})

	store := open("team", "purged/")
	etag, err := store.Put(ctx, "secret", []byte("first"), "")
	must(t, err)
	_, err = store.Put(ctx, "secret", []byte("second"), etag)
	must(t, errors.Join(err, store.Purge(ctx, "secret")))
	left, err := m.s3.ListObjectVersions(ctx, &s3.ListObjectVersionsInput{Bucket: new("team"), Prefix: new("purged/")})
	if must(t, err); len(left.Versions)+len(left.DeleteMarkers) > 0 {
		t.Errorf("a purge left %v and %v", left.Versions, left.DeleteMarkers)
	}

	_, err = m.s3.PutBucketPolicy(ctx, &s3.PutBucketPolicyInput{Bucket: new("team"), Policy: new(
		`{"Statement": [{"Effect": "Allow", "Principal": "*", "Action": "s3:*", "Resource": "arn:aws:s3:::team/*"}]}`)})
	must(t, err)
	if err := store.CheckPrivate(ctx); !errors.Is(err, state.ErrPublicStorage) {
		t.Errorf("a public policy gave %v", err)
	}
}
