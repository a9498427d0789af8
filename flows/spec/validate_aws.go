package spec

import (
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
	keyFormat     = format{regexp.MustCompile(`^arn:aws[a-z-]*:kms:([a-z0-9-]+):\d{12}:key/(mrk-[0-9a-f]{32}|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})$`),
		"a KMS key's ARN", "use one such as arn:aws:kms:REGION:ACCOUNT:key/ID, and not an alias"}
	tagFormat = format{regexp.MustCompile(`^[\pL\pN\pZ_.:/=+\-@]*$`), "text that AWS takes in a tag",
		"use only letters, digits, spaces and _.:/=+-@"}
)

// onAWS holds the rules of the three products that OCM serves.
func (ps *Problems) onAWS(s Spec) {
	ps.required("region", s.Region, regionFormat)
	ps.optional("aws.accountID", s.AWS.AccountID, accountFormat)
	ps.unused("is for ARO", "remove it", setKey{"azure", s.Azure != Azure{}})
	ps.tags(s.Tags)
	if s.Offering().Subscription {
		ps.osd(s)
	} else {
		ps.unused("is for OSD; ROSA always runs in your own account", "remove it", setKey{"aws.ccs", s.AWS.CCS != nil})
		ps.roles(s)
	}
	if s.Kind == KindRoleConfig {
		ps.rolesOnly(s)
		return
	}
	ps.optional("domain", s.Domain, domainFormat)
	ps.optional("aws.billingAccount", s.AWS.BillingAccount, accountFormat)
	oneOf(ps, "aws.metadataTokens", s.AWS.MetadataTokens, false)
	if s.Offering().MachinePools {
		ps.unused("is for ROSA HCP", "remove it", setKey{"aws.billingAccount", s.AWS.BillingAccount != ""}, setKey{"aws.etcdKMSKeyARN", s.AWS.EtcdKMSKeyARN != ""})
	} else if On(s.FIPS) && s.AWS.EtcdKMSKeyARN == "" {
		ps.Add("aws.etcdKMSKeyARN", "is missing, and FIPS on ROSA HCP encrypts etcd with a key of yours", keyFormat.fix)
	}
	switch link := s.AWS.PrivateLink; {
	case link == nil || *link == (s.apiVisibility() == Private):
	case !s.Offering().MachinePools:
		ps.Add("aws.privateLink", "on ROSA HCP, PrivateLink and a private API go together", "remove this key, and set api.visibility")
	case *link:
		ps.Add("aws.privateLink", "PrivateLink needs a private API", "remove this key, or make api.visibility Private")
	case s.Offering().CustomerPolicies:
		ps.Add("aws.privateLink", "on ROSA classic, a private API needs PrivateLink", "remove this key")
	}
	ps.key("aws.kmsKeyARN", s.AWS.KMSKeyARN, s.Region)
	ps.key("aws.etcdKMSKeyARN", s.AWS.EtcdKMSKeyARN, s.Region)
	if GovCloud(s.Region) {
		ps.govCloud(s)
	}
	ps.ingress(s)
	ps.network(s)
	ps.proxy(s.Network.Proxy)
	ps.pools(s)
	ps.access(s)
}

func (ps *Problems) key(path, arn, region string) {
	ps.optional(path, arn, keyFormat)
	if parts := keyFormat.pattern.FindStringSubmatch(arn); parts != nil && parts[1] != region {
		ps.Add(path, fmt.Sprintf("the key is in %s, and the cluster in %q", parts[1], region), "use a key of the cluster's region")
	}
}

func (ps *Problems) govCloud(s Spec) {
	ps.unused("GovCloud has no billing accounts", "remove it", setKey{"aws.billingAccount", s.AWS.BillingAccount != ""})
	ps.unused("every cluster in GovCloud uses FIPS", "remove this key", setKey{"fips", s.FIPS != nil && !*s.FIPS})
	ps.unused("every cluster in GovCloud is private", "make it Private", setKey{"api.visibility", s.API.Visibility == Public},
		setKey{"ingress", s.API.Visibility != Public && s.IngressVisibility() == Public})
}

func (ps *Problems) osd(s Spec) {
	ps.unused("OSD has no roles to make", "use Cluster", setKey{"kind", s.Kind == KindRoleConfig})
	ps.unused("is for ROSA", "remove it", setKey{"roles", s.Roles != Roles{}})
	ps.unused("GovCloud has no OSD", "use ROSA there", setKey{"region", GovCloud(s.Region)})
	if s.OwnAccount() {
		return
	}
	keys := []setKey{
		{"tags", len(s.Tags) > 0},
		{"network.zones", len(s.Network.Zones) > 0},
		{"network.subnets", len(s.Network.Subnets) > 0},
		{"network.proxy", !s.Network.Proxy.IsZero()},
		{"aws.accountID", s.AWS.AccountID != ""},
		{"aws.privateLink", On(s.AWS.PrivateLink)},
		{"aws.metadataTokens", s.AWS.MetadataTokens != ""},
		{"aws.kmsKeyARN", s.AWS.KMSKeyARN != ""},
	}
	for i, pool := range s.Pools {
		keys = append(keys, setKey{index("pools", i) + ".zones", len(pool.Zones) > 0})
	}
	ps.unused("is for a cluster in your own AWS account, and this one is in Red Hat's", "remove it, or set aws.ccs: true", keys...)
}

func (ps *Problems) rolesOnly(s Spec) {
	ps.unused("a RoleConfig makes roles and OIDC alone", "move this key to the Cluster's spec", []setKey{
		{"domain", s.Domain != ""},
		{"deleteProtection", On(s.DeleteProtection)},
		{"api", s.API != API{}},
		{"ingress", len(s.Ingress) > 0},
		{"network", !reflect.ValueOf(s.Network).IsZero()},
		{"pools", len(s.Pools) > 0},
		{"aws.billingAccount", s.AWS.BillingAccount != ""},
		{"aws.privateLink", s.AWS.PrivateLink != nil},
		{"aws.metadataTokens", s.AWS.MetadataTokens != ""},
		{"aws.kmsKeyARN", s.AWS.KMSKeyARN != ""},
		{"aws.etcdKMSKeyARN", s.AWS.EtcdKMSKeyARN != ""},
		{"fips", On(s.FIPS)},
		{"identityProviders", len(s.IdentityProviders) > 0},
		{"groups", len(s.Groups) > 0},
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
