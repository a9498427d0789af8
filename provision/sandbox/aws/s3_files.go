package aws

import (
	"crypto/md5"
	"fmt"
	"regexp"
	"time"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/objects"
	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/wire"
)

// objectMeta is what S3 keeps with each version of an object.
type objectMeta struct {
	ETag, ContentType string     `json:",omitempty"`
	Tags              tags       `json:",omitempty"`
	Encryption        encryption `json:",omitzero"`
	DeleteMarker      bool       `json:",omitempty"`
}

type object = objects.Version[objectMeta]

// nullVersion is the id of an object that was written without versioning.
const nullVersion = "null"

func md5ETag(body []byte) string { return fmt.Sprintf(`"%x"`, md5.Sum(body)) }

// UseObjects says where the account's objects are. It must be called before the account answers a request.
func (a *Account) UseObjects(root objects.Root) { a.objects = root }

func (a *Account) objectsOf(b *bucket) objects.Bucket[objectMeta] {
	return objects.In[objectMeta](a.objects, "s3", partitionOf(a.Gov), b.Name)
}

// current returns the latest version of a key, unless that is a delete marker.
func (a *Account) current(b *bucket, key string) (o object, exists bool, err error) {
	o, found, err := a.objectsOf(b).Latest(key)
	return o, found && !o.Meta.DeleteMarker, err
}

// inlineObject is an object in the document of an older store.
type inlineObject struct {
	Body        []byte
	ContentType string
	Modified    time.Time
	Tags        tags
}

// MoveObjects moves the objects of an older store to files, and reports whether there were any. It is safe to repeat.
func (a *Account) MoveObjects() (moved bool, err error) {
	for _, b := range a.Buckets {
		for key, o := range b.Objects {
			meta := objectMeta{ETag: md5ETag(o.Body), ContentType: o.ContentType, Tags: o.Tags}
			if err := a.objectsOf(b).Add(object{Key: key, ID: nullVersion, Modified: o.Modified, Meta: meta}, o.Body); err != nil {
				return false, err
			}
			moved = true
		}
		b.Objects = nil
	}
	return moved, nil
}

// ObjectInventory lists the objects of the buckets without versioning. The others keep state, which is not a resource of any run.
func (a *Account) ObjectInventory() (all []wire.Resource, err error) {
	for name, b := range a.Buckets {
		if b.Versioning != "" {
			continue
		}
		found, err := a.objectsOf(b).List("")
		if err != nil {
			return nil, err
		}
		for _, o := range found {
			id := a.inventoryID(name + "/" + o.Key)
			all = append(all, wire.Resource{Service: "s3", Type: "object", ID: id, Name: o.Key, Tags: o.Meta.Tags})
		}
	}
	return all, nil
}

var objectURL = regexp.MustCompile(`^https://([a-z0-9-]+)\.s3\.([a-z0-9-]+)\.amazonaws\.com/(.+)$`)

// PublicObject returns the object at an S3 URL, if an anonymous caller can read it.
func (a *Account) PublicObject(url string) ([]byte, bool) {
	parts := objectURL.FindStringSubmatch(url)
	if parts == nil {
		return nil, false
	}
	b, region, key := a.Buckets[parts[1]], parts[2], parts[3]
	if b == nil || b.Region != region || b.Block.RestrictPublicBuckets {
		return nil, false
	}
	anonymous := Access{PrincipalKind: "AWS", Action: "s3:GetObject", Resource: a.Localize("arn:aws:s3:::") + b.Name + "/" + key}
	o, exists, err := a.current(b, key)
	if err != nil || !exists || !allows(b.Policy, bucketPolicy, anonymous) {
		return nil, false
	}
	body, err := o.Body()
	return body, err == nil
}
