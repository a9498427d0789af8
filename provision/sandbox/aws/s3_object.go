package aws

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/wire"
)

var errNoSuchKey = refuse(http.StatusNotFound, "NoSuchKey", "The specified key does not exist.")

// nextVersion returns the id for a new version or delete marker.
func (b *bucket) nextVersion() string {
	if b.Versioning != versioningEnabled {
		return nullVersion
	}
	return wire.RandomID("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789._", 32)
}

// checkConditions applies to the current version. Requests are answered one at a time, so none gets ConditionalRequestConflict.
func (c *call) checkConditions(b *bucket, key string) error {
	match, noneMatch := c.http.Header.Get("If-Match"), c.http.Header.Get("If-None-Match")
	switch o, exists, err := c.account.current(b, key); {
	case err != nil:
		return err
	case noneMatch != "" && noneMatch != "*":
		return refuse(http.StatusNotImplemented, "NotImplemented", "A header you provided implies functionality that is not implemented")
	case match != "" && !exists:
		return errNoSuchKey
	case noneMatch != "" && exists, match != "" && strings.Trim(match, `"`) != strings.Trim(o.Meta.ETag, `"`):
		return refuse(http.StatusPreconditionFailed, "PreconditionFailed", "At least one of the pre-conditions you specified did not hold")
	}
	return nil
}

func putObject(c *call, b *bucket) (wire.Reply, error) {
	_, key := c.bucketAndKey()
	header := c.http.Header
	pairs, err := url.ParseQuery(header.Get("X-Amz-Tagging"))
	switch {
	case err != nil:
		return wire.Reply{}, invalid("InvalidArgument",
			"The header 'x-amz-tagging' shall be encoded as UTF-8 then URLEncoded URL query parameters.")
	case len(key) > 1024:
		return wire.Reply{}, invalid("KeyTooLongError", "Your key is too long")
	case strings.HasPrefix(header.Get("X-Amz-Acl"), "public-"):
		return wire.Reply{}, errNoACLs
	}
	var list []tag
	for name, values := range pairs {
		for _, value := range values {
			list = append(list, tag{name, value})
		}
	}
	meta := objectMeta{ETag: md5ETag(c.body), ContentType: cmp.Or(header.Get("Content-Type"), "binary/octet-stream")}
	// The request's own choice replaces the bucket's default, including its key.
	meta.Encryption = cmp.Or(encryption{header.Get(algorithmHeader), header.Get(kmsKeyHeader), false}, b.Encryption).orDefault()
	if meta.Encryption.SSEAlgorithm != s3ManagedKeys {
		// With a KMS key, the ETag is not a digest of the body.
		meta.ETag = md5ETag([]byte(c.id))
	}
	meta.Tags, err = objectTags.merge(nil, list)
	if err := cmp.Or(err, meta.Encryption.check(), c.checkConditions(b, key)); err != nil {
		return wire.Reply{}, err
	}
	o := object{Key: key, ID: b.nextVersion(), Modified: c.Now, Meta: meta}
	return describing(c.reply(http.StatusOK, "", nil), b, o), c.account.objectsOf(b).Add(o, c.body)
}

// describing adds the headers that identify a version.
func describing(reply wire.Reply, b *bucket, o object) wire.Reply {
	reply.Header.Set("Etag", o.Meta.ETag)
	reply.Header.Set(algorithmHeader, o.Meta.Encryption.orDefault().SSEAlgorithm)
	if key := o.Meta.Encryption.KMSMasterKeyID; key != "" {
		reply.Header.Set(kmsKeyHeader, key)
	}
	if b.Versioning != "" {
		reply.Header.Set("X-Amz-Version-Id", o.ID)
	}
	return reply
}

// object returns the version that the request names, or else the current one.
func (c *call) object(b *bucket) (object, error) {
	_, key := c.bucketAndKey()
	id := c.get("versionId")
	if id == "" {
		o, exists, err := c.account.current(b, key)
		if err == nil && !exists {
			err = errNoSuchKey
		}
		return o, err
	}
	versions, err := c.account.objectsOf(b).Versions(key)
	switch i := slices.IndexFunc(versions, func(o object) bool { return o.ID == id }); {
	case err != nil:
		return object{}, err
	case i < 0:
		return object{}, refuse(http.StatusNotFound, "NoSuchVersion", "The specified version does not exist.")
	case versions[i].Meta.DeleteMarker:
		return object{}, refuse(http.StatusMethodNotAllowed, "MethodNotAllowed",
			"The specified method is not allowed against this resource.")
	default:
		return versions[i], nil
	}
}

// getObject answers HEAD too, since net/http drops the body.
func getObject(c *call, b *bucket) (wire.Reply, error) {
	o, err := c.object(b)
	if err != nil {
		return wire.Reply{}, err
	}
	body, err := o.Body()
	reply := describing(c.reply(http.StatusOK, o.Meta.ContentType, body), b, o)
	reply.Header.Set("Content-Length", strconv.Itoa(len(body)))
	reply.Header.Set("Last-Modified", o.Modified.Format(http.TimeFormat))
	if len(o.Meta.Tags) > 0 {
		reply.Header.Set("X-Amz-Tagging-Count", strconv.Itoa(len(o.Meta.Tags)))
	}
	// The SDK asks for a checksum, and logs a warning if it gets none.
	if c.http.Header.Get("X-Amz-Checksum-Mode") == "ENABLED" {
		const header = "X-Amz-Checksum-Crc32"
		reply.Header.Set(header, checksum(header, body))
	}
	return reply, err
}

func getObjectTagging(c *call, b *bucket) (wire.Reply, error) {
	o, err := c.object(b)
	if err != nil {
		return wire.Reply{}, err
	}
	return c.s3Document(element("Tagging", o.Meta.Tags.xml("TagSet", "Tag", "Key", "Value")))
}

// deleteKey carries out a delete that names no version. With versioning, that only adds a delete marker, whose id it returns.
func (c *call) deleteKey(b *bucket, key string) (marker string, err error) {
	if b.Versioning == "" {
		return "", c.account.objectsOf(b).Remove(key, nullVersion)
	}
	marker = b.nextVersion()
	return marker, c.account.objectsOf(b).Add(object{Key: key, ID: marker, Modified: c.Now, Meta: objectMeta{DeleteMarker: true}}, nil)
}

func deleteObject(c *call, b *bucket) (wire.Reply, error) {
	_, key := c.bucketAndKey()
	reply := c.reply(http.StatusNoContent, "", nil)
	if id := c.get("versionId"); id != "" {
		reply.Header.Set("X-Amz-Version-Id", id)
		return reply, c.account.objectsOf(b).Remove(key, id)
	}
	marker, err := c.deleteKey(b, key)
	if marker != "" {
		reply.Header.Set("X-Amz-Version-Id", marker)
		reply.Header.Set("X-Amz-Delete-Marker", "true")
	}
	return reply, err
}

// deleteObjects reports a version that does not exist as deleted, as S3 does.
func deleteObjects(c *call, b *bucket) (wire.Reply, error) {
	var in struct {
		Quiet  bool
		Object []struct {
			Key string
			ID  string `xml:"VersionId"`
		}
	}
	if err := cmp.Or(c.requireChecksum(), decodeXML(c.body, &in)); err != nil {
		return wire.Reply{}, err
	}
	if len(in.Object) == 0 || len(in.Object) > maxKeys {
		return wire.Reply{}, errMalformedXML
	}
	root, versions := element("DeleteResult"), map[string][]string{}
	for _, o := range in.Object {
		deleted := element("Deleted", text("Key", o.Key), optional("VersionId", o.ID))
		if o.ID != "" {
			versions[o.Key] = append(versions[o.Key], o.ID)
		} else if marker, err := c.deleteKey(b, o.Key); err != nil {
			return wire.Reply{}, err
		} else if marker != "" {
			deleted.children = append(deleted.children, boolean("DeleteMarker", true), text("DeleteMarkerVersionId", marker))
		}
		if !in.Quiet {
			root.children = append(root.children, deleted)
		}
	}
	for key, ids := range versions {
		if err := c.account.objectsOf(b).Remove(key, ids...); err != nil {
			return wire.Reply{}, err
		}
	}
	return c.s3Document(root)
}
