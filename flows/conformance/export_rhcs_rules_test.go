//go:build conformance

package conformance

import (
	"regexp"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
)

// rhcsArguments are the arguments of one instance. Their rules come from the provider's source.
type rhcsArguments struct {
	*hclModule
	address string
	object  cty.Value
}

var rhcsRules = map[string]func(rhcsArguments){
	"rhcs_cluster_rosa_hcp": func(a rhcsArguments) {
		a.rosaCluster()
		a.atLeast("replicas", 2)
		a.matches("aws_billing_account_id", `\d{12}`)
		a.unreleased("no_cni", "spot_termination_queue_url")
	},
	"rhcs_cluster_rosa_classic": rhcsArguments.rosaCluster,
	"rhcs_cluster": func(a rhcsArguments) {
		a.cluster()
		a.matches("product", "osd")
		a.matches("cloud_provider", "aws")
		a.matches("version", `openshift-v\d+\.\d+\.\d+`)
	},
	"rhcs_hcp_machine_pool": func(a rhcsArguments) {
		a.pool("autoscaling.enabled", "autoscaling.")
		a.matches("aws_node_pool.ec2_metadata_http_tokens", "optional|required")
		a.unreleased("aws_node_pool.use_spot_instances", "aws_node_pool.max_spot_price")
	},
	"rhcs_machine_pool": func(a rhcsArguments) {
		a.pool("autoscaling_enabled", "")
		a.notBoth("availability_zone", "subnet_id")
	},
	"rhcs_hcp_default_ingress": func(a rhcsArguments) {
		a.matches("listening_method", "external|internal")
		a.unreleased("component_routes")
	},
	"rhcs_default_ingress": func(a rhcsArguments) { a.notEmpty("route_selectors") },
	"rhcs_identity_provider": func(a rhcsArguments) {
		a.exactlyOne("htpasswd", "github", "gitlab", "google", "ldap", "openid")
		a.matches("mapping_method", "claim|add|generate|lookup")
		a.notEmpty("htpasswd.users")
		a.together("ldap.bind_dn", "ldap.bind_password")
		if a.sets("github") {
			a.exactlyOne("github.organizations", "github.teams")
		}
	},
	"rhcs_rosa_oidc_config": func(a rhcsArguments) {
		for _, name := range []string{"issuer_url", "secret_arn", "installer_role_arn"} {
			if a.sets(name) == a.at("managed").RawEquals(cty.True) {
				a.fault("%s must have %s if it is not managed, and only then", a.address, name)
			}
		}
	},
	"rhcs_rosa_oidc_config_input": func(a rhcsArguments) { a.matches("prefix", `[a-z][-a-z0-9]{1,14}[a-z0-9]`) },
}

func (m *hclModule) checkRules() {
	for _, b := range m.ofType("resource") {
		if rules := rhcsRules[b.Labels[0]]; rules != nil {
			for _, instance := range m.instances(b) {
				rules(rhcsArguments{m, b.address(), m.evaluate(argumentsOf(b), instance.scope)})
			}
		}
	}
}

func (a rhcsArguments) cluster() {
	a.matches("name", ".{1,54}")
	a.matches("domain_prefix", ".{1,15}")
	a.matches("aws_account_id", `\d{12}`)
}

func (a rhcsArguments) rosaCluster() {
	a.cluster()
	a.matches("version", `\d+\.\d+\.\d+`)
	a.matches("ec2_metadata_http_tokens", "optional|required")
	a.notBoth("channel", "channel_group")
	a.exactlyOne("properties.rosa_creator_arn")
	a.size("autoscaling_enabled", "")
	a.unreleased("delete_protection")
}

func (a rhcsArguments) size(enabled, within string) {
	a.exactlyOne("replicas", within+"min_replicas")
	a.together(within+"min_replicas", within+"max_replicas")
	if a.at(enabled).RawEquals(cty.True) != a.sets(within+"min_replicas") {
		a.fault("%s must have %s on with a range, and only then", a.address, enabled)
	}
}

func (a rhcsArguments) pool(enabled, within string) {
	a.size(enabled, within)
	a.notEmpty("labels")
	a.notEmpty("taints")
	if taints := a.at("taints"); taints.IsKnown() && !taints.IsNull() {
		for _, taint := range taints.Elements() {
			rhcsArguments{a.hclModule, a.address + ".taints[]", taint}.matches("schedule_type", "NoSchedule|PreferNoSchedule|NoExecute")
		}
	}
	// The default pool cannot be created or deleted, so only the block that adopts it may use its name.
	adopting := map[bool]string{true: `^workers?(-\d+)?$`, false: `^worker$`}[within != ""]
	name, known := knownText(a.at("name"))
	// The provider checks the name only in a create, and the service never names a default node pool "worker".
	importedExtra := within != "" && !strings.HasPrefix(name, "workers") && slices.ContainsFunc(a.ofType("import"), func(b hclBlock) bool {
		return strings.HasSuffix(a.text(b.argument("id").Range()), ","+name+`"`)
	})
	if known && (regexp.MustCompile(adopting).MatchString(name) && !importedExtra) != a.sets("ignore_deletion_error") {
		a.fault("%s must be named as the default pool if it is that, and only then", a.address)
	}
}

// at returns null for an omitted argument.
func (a rhcsArguments) at(path string) cty.Value {
	value := a.object
	for name := range strings.SplitSeq(path, ".") {
		if !value.IsKnown() {
			return cty.DynamicVal
		}
		found := false
		if !value.IsNull() && (value.Type().IsObjectType() || value.Type().IsMapType()) {
			value, found = value.AsValueMap()[name]
		}
		if !found {
			return cty.NullVal(cty.DynamicPseudoType)
		}
	}
	return value
}

func (a rhcsArguments) sets(path string) bool { return !a.at(path).IsNull() }

func (a rhcsArguments) count(paths ...string) int {
	return len(slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !a.sets(path) }))
}

func (a rhcsArguments) exactlyOne(paths ...string) {
	if a.count(paths...) != 1 {
		a.fault("%s must have exactly one of %v", a.address, paths)
	}
}

func (a rhcsArguments) notBoth(one, other string) {
	if a.count(one, other) == 2 {
		a.fault("%s has both %s and %s", a.address, one, other)
	}
}

func (a rhcsArguments) together(one, other string) {
	if a.count(one, other) == 1 {
		a.fault("%s has only one of %s and %s", a.address, one, other)
	}
}

func (a rhcsArguments) matches(path, pattern string) {
	if text, known := knownText(a.at(path)); known && !regexp.MustCompile("^("+pattern+")$").MatchString(text) {
		a.fault("%s.%s is %q, which does not match %s", a.address, path, text, pattern)
	}
}

func (a rhcsArguments) atLeast(path string, least int64) {
	if n, known := wholeNumber(a.at(path)); known && n < least {
		a.fault("%s.%s is below %d", a.address, path, least)
	}
}

func (a rhcsArguments) notEmpty(path string) {
	if value := a.at(path); value.IsKnown() && !value.IsNull() && value.LengthInt() == 0 {
		a.fault("%s.%s is empty", a.address, path)
	}
}

// unreleased rejects keys that are in the schema, but not in the older release that the modules pin.
func (a rhcsArguments) unreleased(paths ...string) {
	for _, path := range paths {
		if a.sets(path) {
			a.fault("%s.%s is not in release 1.7.7", a.address, path)
		}
	}
}
