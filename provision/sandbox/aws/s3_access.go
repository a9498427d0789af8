package aws

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/wire"
)

// ownerEnforced is the default object ownership, which disables ACLs.
const ownerEnforced = "BucketOwnerEnforced"

var errNoACLs = invalid("AccessControlListNotSupported", "The bucket does not allow ACLs")

// narrowingKeys are the condition keys that make a statement for every principal non-public, if their values have no wildcard.
var narrowingKeys = strings.Fields("aws:principalorgid aws:principalaccount aws:principalarn aws:sourceip aws:sourcearn aws:sourcevpc " +
	"aws:sourcevpce aws:sourceowner aws:sourceaccount aws:userid s3:dataaccesspointarn s3:dataaccesspointaccount")

// public follows "The meaning of public" in the S3 User Guide.
func (s statement) public() bool {
	open := func(value conditionValue) bool {
		return strings.Contains(string(value), "*") || strings.HasSuffix(string(value), "/0")
	}
	for operator, keys := range s.Condition {
		for key, values := range keys {
			narrows := !strings.Contains(operator, "Not") && slices.Contains(narrowingKeys, strings.ToLower(key))
			if narrows && !slices.ContainsFunc(values, open) {
				return false
			}
		}
	}
	return s.Effect == "Allow" && slices.Contains(s.Principal["AWS"], "*")
}

func getBucketPolicyStatus(c *call, b *bucket) (wire.Reply, error) {
	if b.Policy == "" {
		return wire.Reply{}, errNoPolicy
	}
	d, err := parsePolicy(b.Policy, bucketPolicy)
	if err != nil {
		return wire.Reply{}, err
	}
	return c.s3Document(element("PolicyStatus", boolean("IsPublic", slices.ContainsFunc(d.Statement, statement.public))))
}

// cannedACLs has the group and its permissions that each ACL adds to the owner's grant.
var cannedACLs = map[string]struct {
	group       string
	permissions []string
}{
	"private":            {},
	"public-read":        {"AllUsers", []string{"READ"}},
	"public-read-write":  {"AllUsers", []string{"READ", "WRITE"}},
	"authenticated-read": {"AuthenticatedUsers", []string{"READ"}},
}

func (b *bucket) setOwnership(ownership string) error {
	switch {
	case ownership == "ObjectWriter", ownership == "BucketOwnerPreferred":
		b.ACL = cmp.Or(b.ACL, "private")
	case ownership != ownerEnforced:
		return errMalformedXML
	case cannedACLs[b.ACL].group != "":
		return invalid("InvalidBucketAclWithObjectOwnership",
			"Bucket cannot have ACLs set with ObjectOwnership's BucketOwnerEnforced setting")
	default:
		b.ACL = ""
	}
	return nil
}

func putBucketOwnershipControls(c *call, b *bucket) (wire.Reply, error) {
	var in struct {
		Ownership string `xml:"Rule>ObjectOwnership"`
	}
	if err := decodeXML(c.body, &in); err != nil {
		return wire.Reply{}, err
	}
	return c.reply(http.StatusOK, "", nil), b.setOwnership(in.Ownership)
}

func putBucketACL(c *call, b *bucket) (wire.Reply, error) {
	name := c.http.Header.Get("X-Amz-Acl")
	switch acl, known := cannedACLs[name]; {
	case b.ACL == "":
		return wire.Reply{}, errNoACLs
	case !known:
		return wire.Reply{}, invalid("InvalidArgument", "The sandbox accepts only a canned ACL.")
	case acl.group != "" && b.Block.BlockPublicAcls:
		return wire.Reply{}, refuse(http.StatusForbidden, "AccessDenied",
			"Not authorized to perform: s3:PutBucketAcl because public ACLs are blocked by the BlockPublicAcls setting.")
	}
	b.ACL = name
	return c.s3Empty(http.StatusOK)
}

// getBucketACL returns the grants that are in effect, so it omits those that the public access block ignores.
func getBucketACL(c *call, b *bucket) (wire.Reply, error) {
	grant := func(kind string, who node, permission string) node {
		grantee := element("Grantee", who)
		grantee.attributes = `xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:type="` + kind + `"`
		return element("Grant", grantee, text("Permission", permission))
	}
	owner := text("ID", strings.Repeat(AccountID, 6)[:64])
	grants := element("AccessControlList", grant("CanonicalUser", owner, "FULL_CONTROL"))
	if acl := cannedACLs[b.ACL]; !b.Block.IgnorePublicAcls {
		for _, permission := range acl.permissions {
			group := text("URI", "http://acs.amazonaws.com/groups/global/"+acl.group)
			grants.children = append(grants.children, grant("Group", group, permission))
		}
	}
	return c.s3Document(element("AccessControlPolicy", element("Owner", owner), grants))
}
