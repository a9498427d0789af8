//go:build conformance

package conformance

import (
	"path"
	"slices"
	"testing"
)

const (
	clusterPath   = clustersAPI + "/clusters/{}"
	providersPath = clusterPath + "/identity_providers"

	anything          = "null"
	everyProxySetting = `"proxy": {"http_proxy": null, "https_proxy": null, "no_proxy": null}, "additional_trust_bundle": null`
	oauthClient       = `"client_id": null, "client_secret": null`
)

// form is one use of an operation that has several. Its request and reply are patterns for hasPattern.
type form struct{ name, operation, request, reply string }

var forms = []form{
	{"a classic cluster", "POST " + clustersAPI + "/clusters", `{"product": {"id": "rosa"},
		"fips": true, "etcd_encryption": true, "multi_az": true,
		"aws": {"private_link": true, "kms_key_arn": null, "sts": {"instance_iam_roles": {"master_role_arn": null}}},
			` + everyProxySetting + `}`, anything},
	{"HCP with keys", "POST " + clustersAPI + "/clusters", `{"hypershift": {"enabled": true}, "fips": true,
		"aws": {"kms_key_arn": null, "etcd_encryption": {"kms_key_arn": null}}}`, anything},
	{"a cluster in GovCloud", "POST " + clustersAPI + "/clusters",
		`{"region": {"id": "us-gov-west-1"}, "fips": true, "aws": {"private_link": true}}`, anything},
	{"OSD in Red Hat's account", "POST " + clustersAPI + "/clusters", `{"product": {"id": "osd"}, "ccs": {"enabled": false},
		"load_balancer_quota": null, "storage_quota": null}`, anything},
	{"OSD in the user's account", "POST " + clustersAPI + "/clusters", `{"product": {"id": "osd"}, "ccs": {"enabled": true},
		"aws": {"access_key_id": null, "secret_access_key": null}}`, anything},
	{"a cluster's proxy", "GET " + clusterPath, anything, `{` + everyProxySetting + `}`},
	{"a cleared proxy", "PATCH " + clusterPath,
		`{"proxy": {"http_proxy": "", "https_proxy": "", "no_proxy": ""}, "additional_trust_bundle": ""}`, anything},
	{"a route selector", "PATCH " + clusterPath + "/ingresses/{}",
		`{"route_selectors": {"type": null}}`, `{"route_selectors": {"type": null}}`},
	{"related resources", "GET " + accountsAPI + "/organizations/{}/quota_cost", anything,
		`{"items": [{"related_resources": [{"resource_type": "cluster"}]}]}`},
	{"a classic upgrade", "GET " + clusterPath + "/upgrade_policies", anything, `{"items": [{"upgrade_type": "OSD", "next_run": null}]}`},
	{"a control plane's upgrade", "GET " + clusterPath + "/control_plane/upgrade_policies", anything,
		`{"items": [{"state": {"value": null}}]}`},
	{"a node pool's upgrade", "GET " + clusterPath + "/node_pools/{}/upgrade_policies", anything,
		`{"items": [{"state": {"value": null}}]}`},
	{"a list of users", "GET " + providersPath + "/{}/htpasswd_users", anything, `{"items": [{"id": null, "username": null}]}`},
}

// providerSettings has every setting that the client can send for each type of identity provider.
var providerSettings = map[string]string{
	"HTPasswd": `"htpasswd": {"users": {"items": [{"username": null, "hashed_password": null}]}}`,
	"Github":   `"github": {` + oauthClient + `, "hostname": null, "ca": null}`,
	"Gitlab":   `"gitlab": {` + oauthClient + `, "url": null, "ca": null}`,
	"Google":   `"google": {` + oauthClient + `, "hosted_domain": null}`,
	"LDAP": `"ldap": {"url": null, "insecure": null, "bind_dn": null, "bind_password": null, "ca": null,
		"attributes": {"id": null, "email": null, "name": null, "preferred_username": null}}`,
	"OpenID": `"open_id": {` + oauthClient + `, "issuer": null, "ca": null, "extra_scopes": null, "extra_authorize_parameters": null,
		"claims": {"email": null, "name": null, "preferred_username": null, "groups": null}}`,
}

// checkForms requires that each form succeeded, and that each type of provider was added, listed, changed and deleted.
func checkForms(t *testing.T, succeeded map[string][]exchange) {
	t.Helper()
	all := slices.Clone(forms)
	for name, settings := range providerSettings {
		kind := `"type": "` + name + `IdentityProvider"`
		added := form{name, "POST " + providersPath, "{" + kind + ", " + settings + "}", "{" + kind + "}"}
		all = append(all, added, form{name, "GET " + providersPath, anything, `{"items": [{` + kind + `}]}`})
		// Only the users of an htpasswd provider can change, and they have their own operations.
		if name != "HTPasswd" {
			all = append(all, form{name, "PATCH " + providersPath + "/{}", added.request, added.reply})
		}
		if !slices.ContainsFunc(added.among(t, succeeded), func(add exchange) bool {
			id := decoded[struct{ ID string }](t, []byte(add.reply.text)).ID
			return slices.ContainsFunc(succeeded["DELETE "+providersPath+"/{}"], func(e exchange) bool {
				return e.target == path.Join(add.target, id)
			})
		}) {
			t.Errorf("no provider of type %s was deleted", name)
		}
	}
	for _, f := range all {
		if len(f.among(t, succeeded)) == 0 {
			t.Errorf("%s never succeeded for %s", f.operation, f.name)
		}
	}
	t.Logf("%d forms and the deletes of %d types of provider checked", len(all), len(providerSettings))
}

func (f form) among(t *testing.T, succeeded map[string][]exchange) []exchange {
	t.Helper()
	matches := func(b body, pattern string) bool {
		return pattern == anything || hasPattern(decoded[any](t, []byte(b.text)), decoded[any](t, []byte(pattern)))
	}
	return slices.DeleteFunc(slices.Clone(succeeded[f.operation]), func(e exchange) bool {
		return !matches(e.request, f.request) || !matches(e.reply, f.reply)
	})
}

// hasPattern reports whether a JSON value contains everything in a pattern. A null in the pattern matches any value.
func hasPattern(value, pattern any) bool {
	switch pattern := pattern.(type) {
	case nil:
		return value != nil
	case map[string]any:
		object, ok := value.(map[string]any)
		for key, want := range pattern {
			ok = ok && hasPattern(object[key], want)
		}
		return ok
	case []any:
		items, ok := value.([]any)
		for _, want := range pattern {
			ok = ok && slices.ContainsFunc(items, func(item any) bool { return hasPattern(item, want) })
		}
		return ok
	default:
		return value == pattern
	}
}
