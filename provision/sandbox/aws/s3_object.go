package aws

import (
	"cmp"
	"crypto/md5"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/wire"
)

type object struct {
	Body        []byte
	ContentType string
	Modified    time.Time
	Tags        tags
}

func (o *object) etag() string { return fmt.Sprintf(`"%x"`, md5.Sum(o.Body)) }

var objectURL = regexp.MustCompile(`^https://([a-z0-9-]+)\.s3\.([a-z0-9-]+)\.amazonaws\.com/(.+)$`)

// PublicObject returns the object at an S3 URL, if an anonymous caller can read it.
func (a *Account) PublicObject(url string) ([]byte, bool) {
	parts := objectURL.FindStringSubmatch(url)
	if parts == nil {
		return nil, false
	}
	b, region, key := a.Buckets[parts[1]], parts[2], parts[3]
	if b == nil || b.Region != region || b.Objects[key] == nil || b.Block.RestrictPublicBuckets {
		return nil, false
	}
	anonymous := Access{PrincipalKind: "AWS", Action: "s3:GetObject", Resource: a.Localize("arn:aws:s3:::") + b.Name + "/" + key}
	if !allows(b.Policy, bucketPolicy, anonymous) {
		return nil, false
	}
	return b.Objects[key].Body, true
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
		return wire.Reply{}, invalid("AccessControlListNotSupported", "The bucket does not allow ACLs")
	case header.Get("If-None-Match") == "*" && b.Objects[key] != nil:
		return wire.Reply{}, refuse(http.StatusPreconditionFailed, "PreconditionFailed",
			"At least one of the pre-conditions you specified did not hold")
	}
	var list []tag
	for name, values := range pairs {
		for _, value := range values {
			list = append(list, tag{name, value})
		}
	}
	o := &object{Body: c.body, ContentType: cmp.Or(header.Get("Content-Type"), "binary/octet-stream"), Modified: c.Now}
	if o.Tags, err = objectTags.merge(nil, list); err != nil {
		return wire.Reply{}, err
	}
	b.Objects[key] = o
	reply := c.reply(http.StatusOK, "", nil)
	reply.Header.Set("Etag", o.etag())
	return reply, nil
}

func (c *call) object(b *bucket) (*object, error) {
	_, key := c.bucketAndKey()
	if o := b.Objects[key]; o != nil {
		return o, nil
	}
	return nil, refuse(http.StatusNotFound, "NoSuchKey", "The specified key does not exist.")
}

// getObject answers HEAD too, since net/http drops the body.
func getObject(c *call, b *bucket) (wire.Reply, error) {
	o, err := c.object(b)
	if err != nil {
		return wire.Reply{}, err
	}
	reply := c.reply(http.StatusOK, o.ContentType, o.Body)
	reply.Header.Set("Content-Length", strconv.Itoa(len(o.Body)))
	reply.Header.Set("Etag", o.etag())
	reply.Header.Set("Last-Modified", o.Modified.Format(http.TimeFormat))
	if len(o.Tags) > 0 {
		reply.Header.Set("X-Amz-Tagging-Count", strconv.Itoa(len(o.Tags)))
	}
	// The SDK asks for a checksum, and logs a warning if it gets none.
	if c.http.Header.Get("X-Amz-Checksum-Mode") == "ENABLED" {
		const header = "X-Amz-Checksum-Crc32"
		reply.Header.Set(header, checksum(header, o.Body))
	}
	return reply, nil
}

func getObjectTagging(c *call, b *bucket) (wire.Reply, error) {
	o, err := c.object(b)
	if err != nil {
		return wire.Reply{}, err
	}
	return c.s3Document(element("Tagging", o.Tags.xml("TagSet", "Tag", "Key", "Value")))
}

func deleteObject(c *call, b *bucket) (wire.Reply, error) {
	_, key := c.bucketAndKey()
	delete(b.Objects, key)
	return c.s3Empty(http.StatusNoContent)
}

func listObjects(c *call, b *bucket) (wire.Reply, error) {
	size, err := strconv.Atoi(c.getOr("max-keys", "1000"))
	if err != nil || size < 1 {
		return wire.Reply{}, invalid("InvalidArgument", "Provided max-keys not an integer or within integer range")
	}
	var keys []string
	for key := range b.Objects {
		if strings.HasPrefix(key, c.get("prefix")) {
			keys = append(keys, key)
		}
	}
	found, next, ok := page(keys, c.get("continuation-token"), min(size, 1000))
	if !ok {
		return wire.Reply{}, invalid("InvalidArgument", "The continuation token provided is incorrect")
	}
	root := element("ListBucketResult", text("Name", b.Name), text("Prefix", c.get("prefix")), number("KeyCount", len(found)),
		number("MaxKeys", size), boolean("IsTruncated", next != ""), optional("NextContinuationToken", next))
	for _, key := range found {
		o := b.Objects[key]
		root.children = append(root.children, element("Contents", text("Key", key), timestamp("LastModified", o.Modified),
			text("ETag", o.etag()), number("Size", len(o.Body)), text("StorageClass", "STANDARD")))
	}
	return c.s3Document(root)
}
