package sandbox_test

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"github.com/shiftwiz/shiftwiz/provision/sandbox"
)

var stateBucket = new("state")

func (c *client) setVersioning(status types.BucketVersioningStatus) {
	must(c.s3.PutBucketVersioning(c.Context(),
		&s3.PutBucketVersioningInput{Bucket: stateBucket, VersioningConfiguration: &types.VersioningConfiguration{Status: status}}))
}

func (c *client) putText(key, text string) *s3.PutObjectOutput {
	return must(c.s3.PutObject(c.Context(), &s3.PutObjectInput{Bucket: stateBucket, Key: &key, Body: strings.NewReader(text)}))
}

func (c *client) textOf(key string, version *string) string {
	object := must(c.s3.GetObject(c.Context(), &s3.GetObjectInput{Bucket: stateBucket, Key: &key, VersionId: version}))
	return string(must(io.ReadAll(object.Body)))
}

func TestObjectVersions(t *testing.T) {
	c, ctx, key := start(t, instant), t.Context(), new("dir/a")
	check(c.createBucket(*stateBucket))
	c.putText(*key, "unversioned")
	c.setVersioning("Enabled")
	first := c.putText(*key, "first")
	c.putText("other", "")
	marker := must(c.s3.DeleteObject(ctx, &s3.DeleteObjectInput{Bucket: stateBucket, Key: key})).VersionId
	c.wantCode(errOf(c.s3.GetObject(ctx, &s3.GetObjectInput{Bucket: stateBucket, Key: key})), "NoSuchKey")
	c.wantCode(errOf(c.s3.PutObject(ctx, &s3.PutObjectInput{Bucket: stateBucket, Key: key, IfMatch: first.ETag})), "NoSuchKey")
	c.want([]string{c.textOf(*key, new("null")), c.textOf(*key, first.VersionId)}, []string{"unversioned", "first"})
	must(c.s3.DeleteObject(ctx, &s3.DeleteObjectInput{Bucket: stateBucket, Key: key, VersionId: marker}))
	c.want(c.textOf(*key, nil), "first")
	listing := must(c.s3.ListObjectsV2(ctx, &s3.ListObjectsV2Input{Bucket: stateBucket, Delimiter: new("/")}))
	c.want([]string{*listing.CommonPrefixes[0].Prefix, *listing.Contents[0].Key}, []string{"dir/", "other"})

	c.setVersioning("Suspended")
	c.putText(*key, "replaces the null version")
	var texts []string
	pages := s3.NewListObjectVersionsPaginator(c.s3, &s3.ListObjectVersionsInput{Bucket: stateBucket, MaxKeys: new(int32(1))})
	for pages.HasMorePages() {
		version := must(pages.NextPage(ctx)).Versions[0]
		texts = append(texts, c.textOf(*version.Key, version.VersionId))
	}
	c.want(texts, []string{"replaces the null version", "first", ""})
	c.wantCode(errOf(c.s3.DeleteBucket(ctx, &s3.DeleteBucketInput{Bucket: stateBucket})), "BucketNotEmpty")
}

func TestVersionedObjectsStayOutsideTheDocumentAndTheInventory(t *testing.T) {
	c := start(t, instant)
	check(c.createBucket(*stateBucket))
	c.setVersioning("Enabled")
	document, inventory := must(os.ReadFile(filepath.Join(c.dir, "store.json"))), must(c.Inventory())
	c.putText("journal", "text")
	c.want(string(must(os.ReadFile(filepath.Join(c.dir, "store.json")))), string(document))
	c.want(must(c.Inventory()), inventory)

	copied := t.TempDir()
	check(os.CopyFS(copied, os.DirFS(c.dir)))
	c.want(connect(t, sandbox.Options{Dir: copied}).textOf("journal", nil), "text")

	check(c.Reset())
	check(c.createBucket(*stateBucket))
	c.wantCode(errOf(c.s3.GetObject(t.Context(), &s3.GetObjectInput{Bucket: stateBucket, Key: new("journal")})), "NoSuchKey")
}

func TestTheObjectsOfAnOlderStoreAreKept(t *testing.T) {
	c := start(t, instant)
	check(c.createBucket(*stateBucket))
	path := filepath.Join(c.dir, "store.json")
	older := strings.Replace(string(must(os.ReadFile(path))), `"Name":"state"`, `"Objects":{"keys.json":{"Body":"e30="}},"Name":"state"`, 1)
	check(os.WriteFile(path, []byte(older), 0o600))
	c.want(c.textOf("keys.json", nil), "{}")
	c.putText("keys.json", "newer")
	c.want(c.at(instant).textOf("keys.json", nil), "newer")
}

func TestAStorageRequestAdvancesNothing(t *testing.T) {
	c := start(t, frozen)
	c.createRole("new", ec2Trust)
	fast := c.at(instant)
	check(fast.createBucket(*stateBucket))
	fast.putText("journal", "text")
	document := string(must(os.ReadFile(filepath.Join(c.dir, "store.json"))))
	must(fast.Inventory())
	if document == string(must(os.ReadFile(filepath.Join(c.dir, "store.json")))) {
		t.Error("the new role had already propagated")
	}
}
