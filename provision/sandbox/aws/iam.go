package aws

import (
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/wire"
)

var iamProtocol = queryProtocol{"https://iam.amazonaws.com/doc/2010-05-08/", map[string]formOperation{
	"CreateRole":              createRole,
	"CreateServiceLinkedRole": createServiceLinkedRole,
	"ListRoles":               listRoles,
	"GetRole":                 onRole(getRole),
	"DeleteRole":              changingRole(deleteRole),
	"TagRole":                 changingRole(tagRole),
	"UntagRole":               changingRole(func(c *call, r *Role) error { return c.untag(iamTags, r.Tags) }),
	"ListRoleTags":            onRole(func(c *call, r *Role) ([]node, error) { return c.listTags(r.Tags) }),
	"UpdateAssumeRolePolicy":  changingRole(updateAssumeRolePolicy),

	"PutRolePermissionsBoundary":    changingRole(putRoleBoundary),
	"DeleteRolePermissionsBoundary": changingRole(deleteRoleBoundary),

	"AttachRolePolicy":         changingRole(attachRolePolicy),
	"DetachRolePolicy":         changingRole(detachRolePolicy),
	"ListAttachedRolePolicies": onRole(listAttachedRolePolicies),
	"PutRolePolicy":            changingRole(putRolePolicy),
	"GetRolePolicy":            onRole(getRolePolicy),
	"DeleteRolePolicy":         changingRole(deleteRolePolicy),
	"ListRolePolicies":         onRole(listRolePolicies),

	"SimulatePrincipalPolicy": simulatePrincipalPolicy,

	"CreateInstanceProfile":         createInstanceProfile,
	"AddRoleToInstanceProfile":      changingRole(addRoleToInstanceProfile),
	"RemoveRoleFromInstanceProfile": changingRole(removeRoleFromInstanceProfile),
	"ListInstanceProfilesForRole":   onRole(listInstanceProfilesForRole),

	"CreatePolicy":          createPolicy,
	"ListPolicies":          listPolicies,
	"GetPolicy":             onPolicy(getPolicy),
	"DeletePolicy":          changingPolicy(deletePolicy),
	"TagPolicy":             changingPolicy(tagPolicy),
	"UntagPolicy":           changingPolicy(func(c *call, p *managedPolicy) ([]node, error) { return nil, c.untag(policyTags, p.Tags) }),
	"ListPolicyTags":        onPolicy(func(c *call, p *managedPolicy) ([]node, error) { return c.listTags(p.Tags) }),
	"ListEntitiesForPolicy": onPolicy(listEntitiesForPolicy),

	"GetPolicyVersion":        onPolicy(getPolicyVersion),
	"ListPolicyVersions":      onPolicy(listPolicyVersions),
	"CreatePolicyVersion":     changingPolicy(createPolicyVersion),
	"SetDefaultPolicyVersion": changingPolicy(setDefaultPolicyVersion),
	"DeletePolicyVersion":     changingPolicy(deletePolicyVersion),

	"CreateUser":               createUser,
	"GetUser":                  onUser(getUser),
	"DeleteUser":               onUser(deleteUser),
	"AttachUserPolicy":         onUser(attachUserPolicy),
	"DetachUserPolicy":         onUser(detachUserPolicy),
	"ListAttachedUserPolicies": onUser(listAttachedUserPolicies),
	"ListGroupsForUser":        onUser(listGroupsForUser),
	"CreateAccessKey":          onUser(createAccessKey),
	"ListAccessKeys":           onUser(listAccessKeys),
	"DeleteAccessKey":          onUser(deleteAccessKey),
	"GetAccessKeyLastUsed":     getAccessKeyLastUsed,

	"CreateOpenIDConnectProvider":   createProvider,
	"ListOpenIDConnectProviders":    listProviders,
	"GetOpenIDConnectProvider":      onProvider(getProvider),
	"DeleteOpenIDConnectProvider":   onProvider(deleteProvider),
	"ListOpenIDConnectProviderTags": onProvider(func(c *call, p *provider) ([]node, error) { return c.listTags(p.Tags) }),
	"TagOpenIDConnectProvider":      onProvider(tagProvider),
	"UntagOpenIDConnectProvider":    onProvider(func(c *call, p *provider) ([]node, error) { return nil, c.untag(policyTags, p.Tags) }),

	"AddClientIDToOpenIDConnectProvider":      onProvider(addClientID),
	"RemoveClientIDFromOpenIDConnectProvider": onProvider(removeClientID),
}}

var (
	iamName = regexp.MustCompile(`^[\w+=,.@-]+$`)
	iamPath = regexp.MustCompile(`^/([!-~]+/)?$`)
)

func constraint(value, member, rule string) error {
	return invalid("ValidationError",
		"1 validation error detected: Value '%s' at '%s' failed to satisfy constraint: Member must %s", value, member, rule)
}

func checkText(value, member string, limit int, form *regexp.Regexp) error {
	if len(value) > limit {
		return constraint(value, member, "have length less than or equal to "+strconv.Itoa(limit))
	}
	if !form.MatchString(value) {
		return constraint(value, member, "satisfy regular expression pattern: "+form.String())
	}
	return nil
}

func noSuchEntity(format string, args ...any) error {
	return refuse(http.StatusNotFound, "NoSuchEntity", format, args...)
}

func invalidARN(arn string) error { return invalid("InvalidInput", "ARN %s is not valid.", arn) }

func conflict(code, format string, args ...any) error {
	return refuse(http.StatusConflict, code, format, args...)
}

func (a *Account) checkPolicy(raw string, kind policyKind, limit int) error {
	if _, err := a.readPolicy(raw, kind); err != nil {
		return invalid("MalformedPolicyDocument", "%v", err)
	}
	if policySize(raw) > limit {
		return conflict("LimitExceeded", "Cannot exceed quota for PolicySize: %d", limit)
	}
	return nil
}

func iamID(prefix string) string {
	return prefix + wire.RandomID("ABCDEFGHIJKLMNOPQRSTUVWXYZ234567", 17)
}

// encodePolicy follows RFC 3986, as IAM does: a space is %20.
func encodePolicy(raw string) string { return strings.ReplaceAll(url.QueryEscape(raw), "+", "%20") }

func (t tags) iamXML() node {
	if len(t) == 0 {
		return node{}
	}
	return t.xml("Tags", "member", "Key", "Value")
}

// iamPage answers a list call with one page of members, one for each key.
func (c *call) iamPage(name string, keys []string, member func(key string) node) ([]node, error) {
	size, err := strconv.Atoi(c.getOr("MaxItems", "100"))
	if err != nil || size < 1 || size > 1000 {
		return nil, constraint(c.get("MaxItems"), "maxItems", "have value between 1 and 1000")
	}
	found, next, ok := page(keys, c.get("Marker"), size)
	if !ok {
		return nil, invalid("ValidationError", "Invalid Marker.")
	}
	list := element(name)
	for _, key := range found {
		list.children = append(list.children, member(key))
	}
	return []node{list, boolean("IsTruncated", next != ""), optional("Marker", next)}, nil
}

func (c *call) untag(rules tagRules, from tags) error {
	keys := c.list("TagKeys.member")
	if len(keys) > rules.limit {
		return constraint(strings.Join(keys, ", "), "tagKeys", "have length less than or equal to "+strconv.Itoa(rules.limit))
	}
	return rules.remove(from, keys)
}

func (c *call) listTags(t tags) ([]node, error) {
	return c.iamPage("Tags", slices.Collect(maps.Keys(t)), func(key string) node {
		return element("member", text("Key", key), text("Value", t[key]))
	})
}
