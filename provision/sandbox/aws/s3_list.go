package aws

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/wire"
)

// maxKeys is the most entries in a page, and the most objects in one delete.
const maxKeys = 1000

func (c *call) pageSize() (int, error) {
	size, err := strconv.Atoi(c.getOr("max-keys", strconv.Itoa(maxKeys)))
	if err != nil || size < 1 {
		return 0, invalid("InvalidArgument", "Provided max-keys not an integer or within integer range")
	}
	return min(size, maxKeys), nil
}

func summary(o object) []node {
	all := []node{text("Key", o.Key), timestamp("LastModified", o.Modified)}
	if o.Meta.DeleteMarker {
		return all
	}
	return append(all, text("ETag", o.Meta.ETag), number("Size", o.Size), text("StorageClass", "STANDARD"))
}

func listObjects(c *call, b *bucket) (wire.Reply, error) {
	size, err := c.pageSize()
	if err != nil {
		return wire.Reply{}, err
	}
	prefix, delimiter := c.get("prefix"), c.get("delimiter")
	latest, err := c.account.objectsOf(b).List(prefix)
	if err != nil {
		return wire.Reply{}, err
	}
	entries := map[string]node{}
	for _, o := range latest {
		switch folder, _, nested := strings.Cut(o.Key[len(prefix):], delimiter); {
		case o.Meta.DeleteMarker || o.Key <= c.get("start-after"):
		case nested && delimiter != "":
			entries[prefix+folder+delimiter] = element("CommonPrefixes", text("Prefix", prefix+folder+delimiter))
		default:
			entries[o.Key] = element("Contents", summary(o)...)
		}
	}
	found, next, ok := page(slices.Collect(maps.Keys(entries)), c.get("continuation-token"), size)
	if !ok {
		return wire.Reply{}, invalid("InvalidArgument", "The continuation token provided is incorrect")
	}
	root := element("ListBucketResult", text("Name", b.Name), text("Prefix", prefix), optional("Delimiter", delimiter),
		number("KeyCount", len(found)), number("MaxKeys", size), boolean("IsTruncated", next != ""),
		optional("NextContinuationToken", next))
	for _, key := range found {
		root.children = append(root.children, entries[key])
	}
	return c.s3Document(root)
}

// listObjectVersions lists by key, and each key's versions from the newest.
func listObjectVersions(c *call, b *bucket) (wire.Reply, error) {
	size, err := c.pageSize()
	afterKey, afterID := c.get("key-marker"), c.get("version-id-marker")
	switch {
	case err != nil:
		return wire.Reply{}, err
	case afterID != "" && afterKey == "":
		return wire.Reply{}, invalid("InvalidArgument", "A version-id marker cannot be specified without a key marker.")
	case c.get("delimiter") != "":
		return wire.Reply{}, invalid("InvalidArgument", "The sandbox does not list versions with a delimiter.")
	}
	latest, err := c.account.objectsOf(b).List(c.get("prefix"))
	if err != nil {
		return wire.Reply{}, err
	}
	var found []object
	latestID := map[string]string{}
	for _, o := range latest {
		if o.Key < afterKey || o.Key == afterKey && afterID == "" || len(found) > size {
			continue
		}
		versions, err := c.account.objectsOf(b).Versions(o.Key)
		if err != nil {
			return wire.Reply{}, err
		}
		if o.Key == afterKey {
			versions = versions[slices.IndexFunc(versions, func(v object) bool { return v.ID == afterID })+1:]
		}
		found, latestID[o.Key] = append(found, versions...), o.ID
	}
	root := element("ListVersionsResult", text("Name", b.Name), text("Prefix", c.get("prefix")), text("KeyMarker", afterKey),
		text("VersionIdMarker", afterID), number("MaxKeys", size), boolean("IsTruncated", len(found) > size))
	if len(found) > size {
		found = found[:size]
		root.children = append(root.children, text("NextKeyMarker", found[size-1].Key), text("NextVersionIdMarker", found[size-1].ID))
	}
	for _, o := range found {
		entry := element("Version", append(summary(o), text("VersionId", o.ID), boolean("IsLatest", o.ID == latestID[o.Key]))...)
		if o.Meta.DeleteMarker {
			entry.name = "DeleteMarker"
		}
		root.children = append(root.children, entry)
	}
	return c.s3Document(root)
}
