package aws

import (
	"encoding/xml"
	"net/http"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/wire"
)

const s3Namespace = "http://s3.amazonaws.com/doc/2006-03-01/"

// s3Protocol is S3's REST protocol, with the bucket in the path.
type s3Protocol struct{}

// s3Routes is keyed by method, target and sub-resource.
var s3Routes = map[string]struct {
	action    string
	operation func(*call, *bucket) (wire.Reply, error)
}{
	"GET service":                     {"ListBuckets", listBuckets},
	"PUT bucket":                      {"CreateBucket", createBucket},
	"HEAD bucket":                     {"HeadBucket", headBucket},
	"DELETE bucket":                   {"DeleteBucket", deleteBucket},
	"PUT bucket?publicAccessBlock":    {"PutPublicAccessBlock", putPublicAccessBlock},
	"GET bucket?publicAccessBlock":    {"GetPublicAccessBlock", getPublicAccessBlock},
	"PUT bucket?policy":               {"PutBucketPolicy", putBucketPolicy},
	"GET bucket?policy":               {"GetBucketPolicy", getBucketPolicy},
	"DELETE bucket?policy":            {"DeleteBucketPolicy", deleteBucketPolicy},
	"PUT bucket?tagging":              {"PutBucketTagging", putBucketTagging},
	"GET bucket?tagging":              {"GetBucketTagging", getBucketTagging},
	"DELETE bucket?publicAccessBlock": {"DeletePublicAccessBlock", deletePublicAccessBlock},
	"GET bucket?policyStatus":         {"GetBucketPolicyStatus", getBucketPolicyStatus},
	"PUT bucket?ownershipControls":    {"PutBucketOwnershipControls", putBucketOwnershipControls},
	"PUT bucket?acl":                  {"PutBucketAcl", putBucketACL},
	"GET bucket?acl":                  {"GetBucketAcl", getBucketACL},
	"GET bucket?location":             {"GetBucketLocation", getBucketLocation},
	"PUT bucket?versioning":           {"PutBucketVersioning", putBucketVersioning},
	"GET bucket?versioning":           {"GetBucketVersioning", getBucketVersioning},
	"PUT bucket?encryption":           {"PutBucketEncryption", putBucketEncryption},
	"GET bucket?encryption":           {"GetBucketEncryption", getBucketEncryption},
	"PUT bucket?lifecycle":            {"PutBucketLifecycleConfiguration", putBucketLifecycle},
	"GET bucket?lifecycle":            {"GetBucketLifecycleConfiguration", getBucketLifecycle},
	"GET bucket?list-type":            {"ListObjectsV2", listObjects},
	"GET bucket?versions":             {"ListObjectVersions", listObjectVersions},
	"POST bucket?delete":              {"DeleteObjects", deleteObjects},
	"PUT object":                      {"PutObject", putObject},
	"GET object":                      {"GetObject", getObject},
	"HEAD object":                     {"HeadObject", getObject},
	"DELETE object":                   {"DeleteObject", deleteObject},
	"GET object?tagging":              {"GetObjectTagging", getObjectTagging},
}

// s3Arguments are the query parameters that do not select a sub-resource.
var s3Arguments = []string{"x-id", "prefix", "max-keys", "continuation-token", "encoding-type", "max-buckets", "bucket-region",
	"delimiter", "start-after", "key-marker", "version-id-marker", "versionId"}

func (q *Request) bucketAndKey() (bucket, key string) {
	bucket, key, _ = strings.Cut(strings.TrimPrefix(q.http.URL.Path, "/"), "/")
	return bucket, key
}

func (q *Request) s3Route() string {
	route := q.http.Method + " bucket"
	if bucket, key := q.bucketAndKey(); key != "" {
		route = q.http.Method + " object"
	} else if bucket == "" {
		route = q.http.Method + " service"
	}
	for name := range q.form {
		if !slices.Contains(s3Arguments, name) {
			route += "?" + name
		}
	}
	if q.http.Header.Get("X-Amz-Copy-Source") != "" {
		route += " copy"
	}
	return route
}

func (s3Protocol) action(q *Request) string { return s3Routes[q.s3Route()].action }

func (s3Protocol) unknownKey() error {
	return refuse(http.StatusForbidden, "InvalidAccessKeyId", "The AWS Access Key Id you provided does not exist in our records.")
}

func (s3Protocol) answer(c *call) (wire.Reply, error) {
	route, ok := s3Routes[c.s3Route()]
	name, _ := c.bucketAndKey()
	b := c.account.Buckets[name]
	owner := c.http.Header.Get("X-Amz-Expected-Bucket-Owner")
	switch {
	case !ok:
		// The status is not 501, because clients would retry it as a transient error.
		return wire.Reply{}, refuse(http.StatusMethodNotAllowed, "MethodNotAllowed",
			"The sandbox does not have the S3 call %s.", c.s3Route())
	case c.Action == "CreateBucket", c.Action == "ListBuckets":
	case b == nil:
		return wire.Reply{}, refuse(http.StatusNotFound, "NoSuchBucket", "The specified bucket does not exist")
	case b.Region != c.region.Name:
		reply := c.Fail(refuse(http.StatusMovedPermanently, "PermanentRedirect",
			"The bucket you are attempting to access must be addressed using the endpoint of %s.", b.Region))
		reply.Header.Set("X-Amz-Bucket-Region", b.Region)
		return reply, nil
	case owner != "" && owner != AccountID:
		return wire.Reply{}, refuse(http.StatusForbidden, "AccessDenied", "Access Denied")
	}
	if err := c.unwrapBody(); err != nil {
		return wire.Reply{}, err
	}
	reply, err := route.operation(c, b)
	if err == nil {
		// Clients compare the date with Last-Modified, so both come from the same reading of the real clock.
		reply.Header.Set("Date", c.Now.Format(http.TimeFormat))
	}
	return reply, err
}

func (s3Protocol) refusal(q *Request, f *fault) wire.Reply {
	root := element("Error", text("Code", f.code), text("Message", f.message), text("RequestId", q.id))
	return q.reply(f.status, "application/xml", root.document())
}

func (c *call) s3Document(root node) (wire.Reply, error) {
	return c.reply(http.StatusOK, "application/xml", root.in(s3Namespace).document()), nil
}

func (c *call) s3Empty(status int) (wire.Reply, error) { return c.reply(status, "", nil), nil }

var errMalformedXML = invalid("MalformedXML", "The XML you provided was not well-formed or did not validate against our published schema")

func decodeXML[T any](body []byte, into *T) error {
	if xml.Unmarshal(body, into) != nil {
		return errMalformedXML
	}
	return nil
}
