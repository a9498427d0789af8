package azure

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/streaming"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/blob"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/blockblob"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/container"

	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
)

// storageScope is the same in every cloud.
const storageScope = "https://storage.azure.com/.default"

// blobStore is a folder of a container in Azure Blob Storage, which encrypts every blob at rest.
type blobStore struct {
	client    *Client
	at        state.Location
	placement Placement
	container *container.Client
}

// OpenStore returns the storage at an azblob location. It sends no request. Only Init uses the placement.
func (a Access) OpenStore(at state.Location, placement Placement, log *slog.Logger) (state.ObjectStore, error) {
	client, err := a.Connect(log)
	if err != nil {
		return nil, withSentinel(err)
	}
	guard := newBlobGuard(client, at, log)
	options := client.plain
	options.PerCallPolicies = []policy.Policy{guard}
	// The SDK's own policy would repeat a request after a 401, with a token for whichever audience the reply names.
	options.PerRetryPolicies = []policy.Policy{runtime.NewBearerTokenPolicy(client.tokens, []string{storageScope}, nil)}
	// A redirect would take the body, which may be a secret, to another host.
	options.Transport = &http.Client{Transport: a.blobTransport(),
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	api, err := container.NewClientWithNoCredential("https://"+guard.host+"/"+at.Bucket, &container.ClientOptions{ClientOptions: options})
	if err != nil {
		return nil, err
	}
	return &blobStore{client, at, placement, api}, nil
}

// blobTransport keeps a connection for each request in flight, because the service has no HTTP/2.
func (a Access) blobTransport() http.RoundTripper {
	if a.transport != nil {
		return a.transport
	}
	return &http.Transport{Proxy: http.ProxyFromEnvironment, MaxIdleConnsPerHost: blobsInFlight, IdleConnTimeout: time.Minute,
		TLSHandshakeTimeout: 10 * time.Second}
}

func (s *blobStore) Get(ctx context.Context, key string) (state.ObjectInfo, []byte, error) {
	reply, err := s.container.NewBlobClient(s.at.Prefix+key).DownloadStream(ctx, nil)
	if provision.HasCode(err, blobNotFound) {
		return state.ObjectInfo{}, nil, storageError{err, state.ErrNoObject}
	}
	if err != nil {
		return state.ObjectInfo{}, nil, withSentinel(err)
	}
	body, err := io.ReadAll(reply.Body)
	if err := errors.Join(err, reply.Body.Close()); err != nil {
		return state.ObjectInfo{}, nil, err
	}
	info, err := describeBlob(key, reply.ETag, reply.LastModified, reply.Date)
	return info, body, err
}

func describeBlob(key string, etag *azcore.ETag, modified, now *time.Time) (state.ObjectInfo, error) {
	if val(etag) == "" || modified == nil || now == nil {
		return state.ObjectInfo{}, incompleteReply()
	}
	// A listing omits the quotes that the headers have.
	quoted := `"` + strings.Trim(string(*etag), `"`) + `"`
	return state.ObjectInfo{Key: key, ETag: quoted, Age: max(now.Sub(*modified), 0)}, nil
}

func incompleteReply() error {
	return &provision.Fault{Class: provision.Transient, Message: blobService + " sent an incomplete reply"}
}

func (s *blobStore) Put(ctx context.Context, key string, body []byte, etag string) (string, error) {
	condition := blob.ModifiedAccessConditions{IfMatch: new(azcore.ETag(etag))}
	if etag == "" {
		condition = blob.ModifiedAccessConditions{IfNoneMatch: new(azcore.ETagAny)}
	}
	reply, err := s.container.NewBlockBlobClient(s.at.Prefix+key).Upload(ctx, streaming.NopCloser(bytes.NewReader(body)),
		&blockblob.UploadOptions{AccessConditions: &blob.AccessConditions{ModifiedAccessConditions: &condition}})
	switch {
	case hasAnyCode(err, "ConditionNotMet", "BlobAlreadyExists", blobNotFound):
		return "", storageError{err, state.ErrObjectChanged}
	case err != nil:
		return "", withSentinel(err)
	case val(reply.ETag) == "":
		return "", incompleteReply()
	}
	return string(*reply.ETag), nil
}

// listedBlob is a blob, version or snapshot, and the time at which the service listed it.
type listedBlob struct {
	container.BlobItem
	listed *time.Time
}

// listBlobs reads every page. A page may be empty although others follow.
func (s *blobStore) listBlobs(ctx context.Context, prefix string, include container.ListBlobsInclude) (all []listedBlob, err error) {
	pager := s.container.NewListBlobsFlatPager(&container.ListBlobsFlatOptions{Prefix: optional(s.at.Prefix + prefix), Include: include})
	for pager.More() {
		page, err := pager.NextPage(ctx)
		if err != nil {
			return nil, withSentinel(err)
		}
		if page.Segment == nil {
			return nil, incompleteReply()
		}
		for _, item := range page.Segment.BlobItems {
			all = append(all, listedBlob{val(item), page.Date})
		}
	}
	return all, nil
}

func (s *blobStore) List(ctx context.Context, prefix string) ([]state.ObjectInfo, error) {
	blobs, err := s.listBlobs(ctx, prefix, container.ListBlobsInclude{})
	if err != nil {
		return nil, err
	}
	var all []state.ObjectInfo
	for _, b := range blobs {
		properties := val(b.Properties)
		info, err := describeBlob(strings.TrimPrefix(val(b.Name), s.at.Prefix), properties.ETag, properties.LastModified, b.listed)
		if err != nil {
			return nil, err
		}
		all = append(all, info)
	}
	return all, nil
}

// CheckPrivate reads the container's access level. It refuses a public level even if the account overrides it, since a data role
// cannot read that setting. A static website serves $web whatever its level, but a Location cannot name that container.
func (s *blobStore) CheckPrivate(ctx context.Context) error {
	properties, err := s.container.GetProperties(ctx, nil)
	if err != nil || val(properties.BlobPublicAccess) == "" {
		return withSentinel(err)
	}
	return storageError{&provision.Fault{Class: provision.Permanent, Message: fmt.Sprintf(
		"container %s in storage account %s is public, because it allows anonymous access; choose another container, or run "+
			"`az storage container set-permission --account-name %[2]s --name %[1]s --public-access off`", s.at.Bucket, s.at.Account)},
		state.ErrPublicStorage}
}
