package aws

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/sandbox"
	"github.com/shiftwiz/shiftwiz/state"
	"github.com/shiftwiz/shiftwiz/state/storetest"
)

func TestTheStorageSuitePassesOnTheSandbox(t *testing.T) {
	storetest.OnStore(t, func(t *testing.T) state.ObjectStore { return newStorageWorld(t, sandbox.Options{}).initialized() })
}

func TestOnlyS3sOwnReplyProvesThatAnObjectIsAbsent(t *testing.T) {
	w := newStorageWorld(t, sandbox.Options{})
	get := func() error {
		_, _, err := w.store().Get(t.Context(), "key")
		return err
	}
	w.expect(get(), state.ErrNoStorage, "the bucket team does not exist")
	w.initialized()
	w.expect(get(), state.ErrNoObject)
	for _, fault := range []sandbox.Fault{{Kinds: []string{"html"}, Status: 404}, {Kinds: []string{"empty"}, Status: 404},
		{Kinds: []string{"html"}, Status: 200}, {Kinds: []string{"error"}}, {Kinds: []string{"throttle"}}} {
		fault.Times = 1
		succeed(0, w.box.AddFault(fault))
		w.expect(get(), nil)
	}
	succeed(0, w.box.AddFault(sandbox.Fault{Kinds: []string{"expired"}, Times: 1}))
	if err := get(); !provision.Is(err, provision.SignIn) {
		t.Errorf("expired credentials gave %v", err)
	}
	w.inject("deny", "GetObject")
	w.expect(get(), state.ErrStorageRefused, "s3:ListBucket")

	w.transport = answering{w.transport, "", http.StatusNotFound, "<p>Not found</p>"}
	w.expect(get(), nil)
	w.transport = answering{w.transport, "", http.StatusOK, "<p>Sign in</p>"}
	w.expect(get(), nil)
	_, err := w.store().List(t.Context(), "")
	w.expect(err, nil)
	w.expect(w.store().Purge(t.Context(), "key"), nil)
	_, err = w.store().Put(t.Context(), "key", nil, "")
	w.expect(err, nil)
}

func TestConditionalWrites(t *testing.T) {
	w, ctx := newStorageWorld(t, sandbox.Options{}), t.Context()
	s := w.initialized()
	put := func(key, etag string) error {
		_, err := s.Put(ctx, key, []byte("a generated password"), etag)
		return err
	}
	first := succeed(s.Put(ctx, "key", []byte("1"), ""))
	w.expect(put("key", ""), state.ErrObjectChanged)
	succeed(0, put("key", first))
	w.expect(put("key", first), state.ErrObjectChanged)
	w.expect(put("missing", first), state.ErrObjectChanged)

	w.inject("echo", "PutObject")
	if err := put("secret", ""); err == nil || strings.Contains(err.Error(), "password") {
		t.Errorf("a refusal that quotes the body gave %v", err)
	}
	w.transport = answering{w.transport, "", http.StatusConflict, "<Error><Code>ConditionalRequestConflict</Code></Error>"}
	s = w.store()
	w.expect(put("key", first), nil, "ConditionalRequestConflict")
}

func TestAWriteKeepsTheBucketsDefaultKMSKey(t *testing.T) {
	w, ctx := newStorageWorld(t, sandbox.Options{}), t.Context()
	w.initialized()
	succeed(w.admin.PutBucketEncryption(ctx, &s3.PutBucketEncryptionInput{Bucket: teamBucket,
		ServerSideEncryptionConfiguration: &types.ServerSideEncryptionConfiguration{Rules: []types.ServerSideEncryptionRule{{
			ApplyServerSideEncryptionByDefault: &types.ServerSideEncryptionByDefault{SSEAlgorithm: "aws:kms",
				KMSMasterKeyID: new("k1")}}}}}))
	for key, s := range map[string]*StateStore{"unchecked": w.store(), "checked": w.initialized()} {
		succeed(s.Put(ctx, key, nil, ""))
		stored := succeed(w.admin.HeadObject(ctx, &s3.HeadObjectInput{Bucket: teamBucket, Key: new("prod/" + key)}))
		if aws.ToString(stored.SSEKMSKeyId) != "k1" {
			t.Errorf("%s is encrypted with %s", key, stored.ServerSideEncryption)
		}
	}
}

func TestTheBucketsRegionIsFoundOnce(t *testing.T) {
	for _, regions := range [][2]string{{"eu-west-1", "us-east-2"}, {"us-gov-east-1", "us-gov-west-1"}} {
		w := newStorageWorld(t, sandbox.Options{})
		w.mentions(succeed(w.init(w.access().StateStore(teamState, regions[0], noLog))), "Created the bucket team in "+regions[0])
		for i, region := range regions {
			s := w.access().StateStore(teamState, region, noLog)
			requests := w.during(func() {
				succeed(s.Put(t.Context(), region, []byte("body"), ""))
				succeed(s.List(t.Context(), ""))
			})
			if len(requests) != 2+i {
				t.Errorf("from %s, the requests were %v", region, requests)
			}
		}
	}
}

func TestPurgeDeletesEveryVersionOfOnlyItsKeys(t *testing.T) {
	w, ctx := newStorageWorld(t, sandbox.Options{}), t.Context()
	s := w.initialized()
	for _, key := range []string{"a", "ab", "dir/1", "dir/2"} {
		succeed(s.Put(ctx, key, []byte("2"), succeed(s.Put(ctx, key, []byte("1"), ""))))
	}
	// Delete markers fill more than one page and one batch.
	markers := slices.Repeat([]types.ObjectIdentifier{{Key: new("prod/dir/1")}, {Key: new("prod/dir/3")}, {Key: new("prod/dir/4")}}, 170)
	for range 2 {
		succeed(w.admin.DeleteObjects(ctx, &s3.DeleteObjectsInput{Bucket: teamBucket, Delete: &types.Delete{Objects: markers}}))
	}
	succeed(0, errors.Join(s.Purge(ctx, "a"), s.Purge(ctx, "dir/"), s.Purge(ctx, "none")))
	left := succeed(w.admin.ListObjectVersions(ctx, &s3.ListObjectVersionsInput{Bucket: teamBucket}))
	if len(left.DeleteMarkers) > 0 || len(left.Versions) != 2 || *left.Versions[0].Key != "prod/ab" {
		t.Errorf("%d markers and %d versions are left", len(left.DeleteMarkers), len(left.Versions))
	}

	w.transport = answering{w.transport, "delete", http.StatusOK,
		"<DeleteResult><Error><Key>prod/ab</Key><Code>AccessDenied</Code><Message>Access Denied</Message></Error></DeleteResult>"}
	w.expect(w.store().Purge(ctx, "ab"), state.ErrStorageRefused, "prod/ab", "s3:DeleteObjectVersion")
}

func TestAListingHasEveryPage(t *testing.T) {
	w := newStorageWorld(t, sandbox.Options{})
	s := w.initialized()
	for _, key := range []string{"runs/c", "runs/a", "runs/", "runs/b", "other"} {
		succeed(s.Put(t.Context(), key, nil, ""))
	}
	// The page size is not a parameter of the store, and 1,001 objects would make the test slow.
	w.transport = smallPages{w.transport}
	var keys []string
	requests := w.during(func() {
		for _, object := range succeed(w.store().List(t.Context(), "runs/")) {
			keys = append(keys, object.Key)
		}
	})
	if fmt.Sprint(keys) != "[runs/a runs/b runs/c]" || len(requests) != 2 {
		t.Errorf("%d requests listed %v", len(requests), keys)
	}
}

type smallPages struct{ next http.RoundTripper }

func (p smallPages) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.URL.RawQuery += "&max-keys=2"
	return p.next.RoundTrip(request)
}

func TestObjectsAgeInRealTimeAndAreNeverStaleOrShared(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newStorageWorld(t, sandbox.Options{Speed: 1000})
		w.inject("stale", "")
		succeed(w.admin.CreateBucket(t.Context(), &s3.CreateBucketInput{Bucket: teamBucket}))
		ctx, stop := provision.WithSharedReads(t.Context())
		defer stop()
		s := w.store()
		succeed(s.List(ctx, ""))
		succeed(s.Put(t.Context(), "key", nil, ""))
		time.Sleep(7 * time.Second)
		info, _, err := s.Get(ctx, "key")
		if listed := succeed(s.List(ctx, "")); err != nil || info.Age != 7*time.Second || len(listed) != 1 || listed[0] != info {
			t.Errorf("got %v and %v: %v", info, listed, err)
		}
	})
}

func TestStorageRoundTrips(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w, ctx := newStorageWorld(t, sandbox.Options{Latency: time.Second}), t.Context()
		s := w.initialized()
		takes := func(what string, trips time.Duration, work func()) {
			start := time.Now()
			if work(); time.Since(start) != trips*time.Second {
				t.Errorf("%s took %v, want %d round trips", what, time.Since(start), trips)
			}
		}
		takes("the privacy check", 1, func() { succeed(0, s.CheckPrivate(ctx)) })
		takes("100 reads", 2, func() {
			var reads sync.WaitGroup
			for range 100 {
				reads.Go(func() {
					_, _, err := s.Get(ctx, "missing")
					w.expect(err, state.ErrNoObject)
				})
			}
			synctest.Wait()
			takes("a write during those reads", 1, func() { succeed(s.Put(ctx, "lease", nil, "")) })
			reads.Wait()
		})
	})
}
