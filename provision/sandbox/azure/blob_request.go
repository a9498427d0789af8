package azure

import (
	"encoding/xml"
	"fmt"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/clock"
	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/objects"
	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/wire"
)

const (
	blobService     = "blob"
	storageAudience = "https://storage.azure.com"
	// oldestBlobVersion is the first version of the API that has everything which is simulated here.
	oldestBlobVersion = "2020-02-10"

	containerActions = storageAccountType + "/blobServices/containers/"
	blobActions      = containerActions + "blobs/"
)

// blobDomains are the real ones, because a client derives an account's host from its name.
var blobDomains = map[string]string{"blob.core.windows.net": publicCloud, "blob.core.usgovcloudapi.net": governmentCloud}

func locateAccount(host string) (cloud, account string) {
	account, domain, _ := strings.Cut(host, ".")
	return blobDomains[domain], account
}

// ServesBlobs reports whether a host name has the form of a storage account's Blob endpoint.
func ServesBlobs(host string) bool {
	cloud, _ := locateAccount(host)
	return cloud != ""
}

func (a *Clouds) accountAt(host string) *storageAccount {
	cloud, name := locateAccount(host)
	if a == nil {
		return nil
	}
	if account := a.ByName[cloud].accountNamed(name); account != nil && a.ByName[cloud].running(account.ID) == nil {
		return account
	}
	return nil
}

// ResolveBlobs fails as a resolver does, unless the host is that of an account which has been created.
func (a *Clouds) ResolveBlobs(host string) error {
	if a.accountAt(host) == nil {
		return &net.DNSError{Err: "no such host", Name: host, IsNotFound: true}
	}
	return nil
}

// BlobRequest is a request to the Blob service.
type BlobRequest struct {
	Request
	host, containerName, blobName string
	// needs is the action or data action that a role must allow.
	needs string
	do    func(*blobCall) (wire.Reply, error)
}

// blobCall is a BlobRequest being answered.
type blobCall struct {
	*call
	containerName, blobName string
	account                 *storageAccount
	// current has one version of each blob. past has previous versions, snapshots, and whatever has been soft-deleted.
	current, past objects.Bucket[blobMeta]
}

// ParseBlobs finds the operation for a request. The host must be one for which ServesBlobs is true.
func ParseBlobs(r *http.Request, host string, body []byte) *BlobRequest {
	q := &BlobRequest{Request: Request{http: r, body: body, query: r.URL.Query()}, host: host}
	q.cloudName, _ = locateAccount(host)
	q.containerName, q.blobName, _ = strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
	target := q.query.Get("restype")
	if q.blobName != "" && target == "" {
		target = "blob"
	}
	switch strings.TrimSpace(r.Method + " " + target + " " + q.query.Get("comp")) {
	case "PUT container":
		q.Action, q.needs, q.do = "CreateContainer", containerActions+"write", createContainer
	case "GET container", "HEAD container":
		q.Action, q.needs, q.do = "GetContainerProperties", containerActions+"read", getContainerProperties
	case "GET container list":
		q.Action, q.needs, q.do = "ListBlobs", blobActions+"read", listBlobs
	case "GET blob":
		q.Action, q.needs, q.do = "GetBlob", blobActions+"read", getBlob
	case "PUT blob":
		q.Action, q.needs, q.do = "PutBlob", blobActions+"write", putBlob
	case "PUT blob snapshot":
		q.Action, q.needs, q.do = "SnapshotBlob", blobActions+"write", snapshotBlob
	case "DELETE blob":
		q.Action, q.needs, q.do = "DeleteBlob", blobActions+"delete", deleteBlob
		if q.query.Has("deletetype") {
			q.needs = blobActions + "permanentDelete/action"
		} else if q.query.Has("versionid") {
			q.needs = blobActions + "deleteBlobVersion/action"
		}
	}
	q.Service, q.Mutating = blobService, r.Method == put || r.Method == del
	q.Storage, q.Objects = true, q.Action != "CreateContainer"
	return q
}

// Answer executes the request.
func (q *BlobRequest) Answer(clouds *Clouds, root objects.Root, now clock.Clock) wire.Reply {
	c := &blobCall{call: &call{Request: &q.Request, cloud: clouds.ByName[q.cloudName], Clock: now, clouds: clouds},
		containerName: q.containerName, blobName: q.blobName, account: clouds.accountAt(q.host)}
	if err := q.authorize(c); err != nil {
		return q.Fail(err)
	}
	c.current = objects.In[blobMeta](root, blobService, c.account.Key, q.containerName, "current")
	c.past = objects.In[blobMeta](root, blobService, c.account.Key, q.containerName, "past")
	reply, err := q.do(c)
	if err != nil {
		return q.Fail(err)
	}
	reply.Header.Set("Date", httpTime(now.Now))
	return reply
}

// authorize accepts only Entra tokens. The sandbox has no shared keys, signatures or anonymous reads.
func (q *BlobRequest) authorize(c *blobCall) error {
	switch version := q.http.Header.Get("X-Ms-Version"); {
	case c.account == nil:
		return invalid("InvalidUri", "The requested URI does not represent any resource on the server.")
	case q.http.Header.Get("Authorization") == "":
		return refuse(http.StatusUnauthorized, "NoAuthenticationInformation", "Server failed to authenticate the request.")
	case c.authenticate(storageAudience, "https://"+q.host) != nil:
		return refuse(http.StatusUnauthorized, "InvalidAuthenticationInfo", "Server failed to authenticate the request.")
	case !apiVersion.MatchString(version) || version < oldestBlobVersion:
		return invalid("InvalidHeaderValue", "The sandbox needs an x-ms-version of %s or later.", oldestBlobVersion)
	case q.do == nil:
		return invalid("InvalidQueryParameterValue", "The sandbox does not serve %s %s.", q.http.Method, q.http.URL.RequestURI())
	case !c.mayUseStorage(q.needs, c.account.containerID(q.containerName)):
		return refuse(http.StatusForbidden, "AuthorizationPermissionMismatch",
			"This request is not authorized to perform this operation using this permission.")
	case q.Action != "CreateContainer" && c.account.Containers.get(q.containerName) == nil:
		return refuse(http.StatusNotFound, "ContainerNotFound", "The specified container does not exist.")
	}
	return nil
}

func httpTime(t time.Time) string { return t.UTC().Format(http.TimeFormat) }

func xmlReply[T any](status int, body T) wire.Reply {
	reply := emptyReply(status)
	text, _ := xml.Marshal(body) // The values are plain data, which always encodes.
	reply.Body = append([]byte("\ufeff"+`<?xml version="1.0" encoding="utf-8"?>`), text...)
	reply.Header.Set("Content-Type", "application/xml")
	return reply
}

// Fail converts an error to a reply in the service's format.
func (q *BlobRequest) Fail(err error) wire.Reply {
	f, id := faultOf(err), wire.UUID()
	reply := xmlReply(f.status, struct {
		XMLName       xml.Name `xml:"Error"`
		Code, Message string
	}{Code: f.Code, Message: fmt.Sprintf("%s\nRequestId:%s\nTime:%s", f.Message, id, time.Now().UTC().Format(versionLayout))})
	reply.Header.Set("X-Ms-Request-Id", id)
	reply.Header.Set("X-Ms-Error-Code", f.Code)
	if f.status == http.StatusUnauthorized {
		reply.Header.Set("WWW-Authenticate", fmt.Sprintf("Bearer authorization_uri=%s/%s/oauth2/authorize resource_id=%s",
			environments[q.cloudName].url(loginService), TenantID, storageAudience))
	}
	return reply
}

var blobErrorCodes = map[wire.Failure]wire.ErrorCode{
	wire.Throttled:   {Status: http.StatusServiceUnavailable, Code: "ServerBusy"},
	wire.Unavailable: {Status: http.StatusInternalServerError, Code: "InternalError"},
	wire.Denied:      {Status: http.StatusForbidden, Code: "AuthorizationPermissionMismatch"},
	wire.Expired:     {Status: http.StatusUnauthorized, Code: "InvalidAuthenticationInfo"},
	wire.Invalid:     {Status: http.StatusBadRequest, Code: "InvalidInput"},
}

// Refuse returns the service's own error reply for a kind of failure.
func (q *BlobRequest) Refuse(failure wire.Failure, message string) wire.Reply {
	return q.Fail(refuse(blobErrorCodes[failure].Status, blobErrorCodes[failure].Code, "%s", message))
}
