package spec

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

var (
	domainFormat = format{regexp.MustCompile(`^[a-z]([-a-z0-9]{0,13}[a-z0-9])?$`), "a valid domain prefix",
		"use up to 15 lower-case letters, digits and hyphens, with a letter first and no hyphen last"}
	regionFormat  = format{regexp.MustCompile(`^[a-z]{2,4}(-[a-z]+)+-\d+$`), "an AWS region", "use one such as us-east-2"}
	accountFormat = format{regexp.MustCompile(`^\d{12}$`), "an AWS account id", "use its 12 digits"}
	tagFormat     = format{regexp.MustCompile(`^[\pL\pN\pZ_.:/=+\-@]*$`), "text that AWS takes in a tag",
		"use only letters, digits, spaces and _.:/=+-@"}
)

func (ps *Problems) rosa(s Spec) {
	ps.required("region", s.Region, regionFormat)
	ps.optional("aws.accountID", s.AWS.AccountID, accountFormat)
	ps.unused("is for ARO", "remove it", setKey{"azure", s.Azure != Azure{}})
	ps.unused("this release cannot provision it", "remove it", setKey{"fips", On(s.FIPS)})
	ps.tags(s.Tags)
	ps.roles(s)
	if s.Kind == KindRoleConfig {
		ps.rolesOnly(s)
		return
	}
	ps.optional("domain", s.Domain, domainFormat)
	ps.optional("aws.billingAccount", s.AWS.BillingAccount, accountFormat)
	oneOf(ps, "aws.metadataTokens", s.AWS.MetadataTokens, false)
	if link := s.AWS.PrivateLink; link != nil && *link != (cmp.Or(s.API.Visibility, Public) == Private) {
		ps.Add("aws.privateLink", "on ROSA HCP, PrivateLink and a private API go together",
			"remove this key, and set api.visibility")
	}
	ps.ingress(s)
	ps.network(s.Network)
	ps.pools(s)
}

func (ps *Problems) rolesOnly(s Spec) {
	ps.unused("a RoleConfig makes roles and OIDC alone", "move this key to the Cluster's spec", []setKey{
		{"domain", s.Domain != ""},
		{"deleteProtection", s.DeleteProtection},
		{"api", s.API != API{}},
		{"ingress", len(s.Ingress) > 0},
		{"network", !reflect.ValueOf(s.Network).IsZero()},
		{"pools", len(s.Pools) > 0},
		{"aws.billingAccount", s.AWS.BillingAccount != ""},
		{"aws.privateLink", s.AWS.PrivateLink != nil},
		{"aws.metadataTokens", s.AWS.MetadataTokens != ""},
		{"roles.ref", s.Roles.Ref != ""},
		{"roles.existing", s.Roles.Existing != nil},
	}...)
}

func (ps *Problems) tags(tags map[string]string) {
	// AWS allows 50 on a resource. The rest are for the service's own and ours.
	const maxTags = 25
	if len(tags) > maxTags {
		ps.Add("tags", fmt.Sprintf("%d tags leave no room for the service's own", len(tags)),
			fmt.Sprintf("keep at most %d", maxTags))
	}
	folded := map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(tags)) {
		path, lower := child("tags", key), strings.ToLower(key)
		ps.optional(path, key, tagFormat)
		ps.optional(path, tags[key], tagFormat)
		switch {
		case key == "" || utf8.RuneCountInString(key) > 128 || utf8.RuneCountInString(tags[key]) > 256:
			ps.Add(path, "the tag has a length that AWS refuses", "use 1 to 128 characters for a key, and up to 256 for a value")
		case isReservedTag(lower):
			ps.Add(path, "AWS, Red Hat or shiftwiz sets this tag", "choose another key")
		case folded[lower] != "":
			ps.Add(path, fmt.Sprintf("IAM takes this for the same key as %q", folded[lower]), "keep one")
		}
		folded[lower] = key
	}
}

func isReservedTag(key string) bool {
	prefixes := []string{"aws:", "shiftwiz-", "red-hat-", "rosa_", "kubernetes.io/", "api.openshift.com/"}
	return slices.Contains([]string{"name", "operator_name", "operator_namespace"}, key) ||
		slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(key, prefix) })
}
