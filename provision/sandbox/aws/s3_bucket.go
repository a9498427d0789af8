package aws

import (
	"cmp"
	"net/http"
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/wire"
)

// s3Original is the region that predates location constraints, and still has some legacy behaviour.
const s3Original = "us-east-1"

var bucketName = regexp.MustCompile(`^[a-z0-9][a-z0-9.-]{1,61}[a-z0-9]$`)

type bucket struct {
	Name, Region, Policy string
	Block                publicAccessBlock
	Tags                 tags
	// NoBlock means that the public access block was deleted.
	NoBlock bool `json:",omitempty"`
	// ACL is a canned ACL, and is empty while ACLs are disabled.
	ACL string `json:",omitempty"`
	// Versioning is empty until it is first set. Lifecycle is the XML of the rules.
	Versioning, Lifecycle string     `json:",omitempty"`
	Encryption            encryption `json:",omitzero"`
	// Objects are only in an older store, until MoveObjects is called.
	Objects map[string]*inlineObject `json:",omitempty"`
}

type publicAccessBlock struct{ BlockPublicAcls, IgnorePublicAcls, BlockPublicPolicy, RestrictPublicBuckets bool }

func createBucket(c *call, existing *bucket) (wire.Reply, error) {
	name, _ := c.bucketAndKey()
	if _, err := netip.ParseAddr(name); err == nil || !bucketName.MatchString(name) || strings.Contains(name, "..") {
		return wire.Reply{}, invalid("InvalidBucketName", "The specified bucket is not valid.")
	}
	var in struct {
		LocationConstraint string
		Tags               []tag `xml:"Tags>Tag"`
	}
	if len(c.body) > 0 {
		if err := decodeXML(c.body, &in); err != nil {
			return wire.Reply{}, err
		}
	}
	t, err := bucketTags.merge(nil, in.Tags)
	switch {
	case err != nil:
		return wire.Reply{}, err
	case in.LocationConstraint == s3Original:
		return wire.Reply{}, invalid("InvalidLocationConstraint", "The specified location-constraint is not valid")
	case cmp.Or(in.LocationConstraint, s3Original) != c.region.Name:
		return wire.Reply{}, invalid("IllegalLocationConstraintException",
			"The %s location constraint is incompatible for the region specific endpoint this request was sent to.",
			cmp.Or(in.LocationConstraint, "unspecified"))
	case existing == nil:
		c.account.Buckets[name] = &bucket{
			Name: name, Region: c.region.Name, Tags: t, Block: publicAccessBlock{true, true, true, true},
		}
		if err := c.account.Buckets[name].setOwnership(cmp.Or(c.http.Header.Get("X-Amz-Object-Ownership"), ownerEnforced)); err != nil {
			return wire.Reply{}, err
		}
	case existing.Region != s3Original || c.region.Name != s3Original:
		return wire.Reply{}, conflict("BucketAlreadyOwnedByYou",
			"Your previous request to create the named bucket succeeded and you already own it.")
	}
	reply := c.reply(http.StatusOK, "", nil)
	reply.Header.Set("Location", "/"+name)
	return reply, nil
}

func headBucket(c *call, b *bucket) (wire.Reply, error) {
	reply := c.reply(http.StatusOK, "", nil)
	reply.Header.Set("X-Amz-Bucket-Region", b.Region)
	return reply, nil
}

func deleteBucket(c *call, b *bucket) (wire.Reply, error) {
	if left, err := c.account.objectsOf(b).List(""); err != nil {
		return wire.Reply{}, err
	} else if len(left) > 0 {
		return wire.Reply{}, conflict("BucketNotEmpty", "The bucket you tried to delete is not empty")
	}
	delete(c.account.Buckets, b.Name)
	return c.s3Empty(http.StatusNoContent)
}

func putPublicAccessBlock(c *call, b *bucket) (wire.Reply, error) {
	b.Block, b.NoBlock = publicAccessBlock{}, false
	if err := decodeXML(c.body, &b.Block); err != nil {
		return wire.Reply{}, err
	}
	return c.s3Empty(http.StatusOK)
}

func deletePublicAccessBlock(c *call, b *bucket) (wire.Reply, error) {
	b.Block, b.NoBlock = publicAccessBlock{}, true
	return c.s3Empty(http.StatusNoContent)
}

func getPublicAccessBlock(c *call, b *bucket) (wire.Reply, error) {
	if b.NoBlock {
		return wire.Reply{}, refuse(http.StatusNotFound, "NoSuchPublicAccessBlockConfiguration",
			"The public access block configuration was not found")
	}
	return c.s3Document(element("PublicAccessBlockConfiguration",
		boolean("BlockPublicAcls", b.Block.BlockPublicAcls), boolean("IgnorePublicAcls", b.Block.IgnorePublicAcls),
		boolean("BlockPublicPolicy", b.Block.BlockPublicPolicy), boolean("RestrictPublicBuckets", b.Block.RestrictPublicBuckets)))
}

func putBucketPolicy(c *call, b *bucket) (wire.Reply, error) {
	d, err := c.account.readPolicy(string(c.body), bucketPolicy)
	if err != nil {
		return wire.Reply{}, invalid("MalformedPolicy", "%v", err)
	}
	for _, s := range d.Statement {
		for _, resource := range slices.Concat(s.Resource, s.NotResource) {
			if !strings.HasPrefix(resource+"/", c.account.Localize("arn:aws:s3:::")+b.Name+"/") {
				return wire.Reply{}, invalid("MalformedPolicy", "Policy has invalid resource")
			}
		}
		if b.Block.BlockPublicPolicy && s.public() {
			return wire.Reply{}, refuse(http.StatusForbidden, "AccessDenied",
				"Not authorized to perform: s3:PutBucketPolicy because public policies are blocked by the BlockPublicPolicy block public "+
					"access setting.")
		}
	}
	b.Policy = string(c.body)
	return c.s3Empty(http.StatusNoContent)
}

var errNoPolicy = refuse(http.StatusNotFound, "NoSuchBucketPolicy", "The bucket policy does not exist")

func getBucketPolicy(c *call, b *bucket) (wire.Reply, error) {
	if b.Policy == "" {
		return wire.Reply{}, errNoPolicy
	}
	return c.reply(http.StatusOK, "application/json", []byte(b.Policy)), nil
}

func deleteBucketPolicy(c *call, b *bucket) (wire.Reply, error) {
	b.Policy = ""
	return c.s3Empty(http.StatusNoContent)
}

func putBucketTagging(c *call, b *bucket) (reply wire.Reply, err error) {
	var in struct {
		Tags []tag `xml:"TagSet>Tag"`
	}
	if err := decodeXML(c.body, &in); err != nil {
		return reply, err
	}
	if b.Tags, err = bucketTags.merge(nil, in.Tags); err != nil {
		return reply, err
	}
	return c.s3Empty(http.StatusNoContent)
}

func getBucketTagging(c *call, b *bucket) (wire.Reply, error) {
	if len(b.Tags) == 0 {
		return wire.Reply{}, refuse(http.StatusNotFound, "NoSuchTagSet", "The TagSet does not exist")
	}
	return c.s3Document(element("Tagging", b.Tags.xml("TagSet", "Tag", "Key", "Value")))
}
