package sandbox_test

import (
	"strings"
	"testing"

	cmv1 "github.com/openshift-online/ocm-sdk-go/clustersmgmt/v1"
	"golang.org/x/crypto/bcrypt"
)

const (
	goodPassword = "Correct-horse-battery"
	oauth        = `"client_id": "id", "client_secret": "hush-hush"`
)

var providerBodies = map[string]string{
	"htpasswd": `"type": "HTPasswdIdentityProvider", ` +
		`"htpasswd": {"users": {"items": [{"username": "ann", "password": "Hush-hush-hush-hush"}]}}`,
	"github": `"type": "GithubIdentityProvider", "github": {` + oauth + `, "organizations": ["ours"]}`,
	"gitlab": `"type": "GitlabIdentityProvider", "gitlab": {` + oauth + `, "url": "https://gitlab.invalid"}`,
	"google": `"type": "GoogleIdentityProvider", "google": {` + oauth + `, "hosted_domain": "example.org"}`,
	"ldap": `"type": "LDAPIdentityProvider", "ldap": {"url": "ldaps://ldap.invalid/ou=a?uid", ` +
		`"bind_dn": "cn=a", "bind_password": "hush-hush", "attributes": {"id": ["dn"]}}`,
	"openid": `"type": "OpenIDIdentityProvider", "open_id": {` + oauth +
		`, "issuer": "https://id.invalid", "claims": {"email": ["email"]}}`,
}

func providerBody(name, patch string) string {
	return string(merge([]byte(`{"name": "`+name+`", `+providerBodies[name]+`}`), []byte(patch)))
}

func (c *client) addProvider(id, name string) *cmv1.IdentityProviderClient {
	providers := c.cluster(id).IdentityProviders()
	body := must(cmv1.UnmarshalIdentityProvider(providerBody(name, "{}")))
	return providers.IdentityProvider(must(providers.Add().Body(body).Send()).Body().ID())
}

func TestIdentityProviderRules(t *testing.T) {
	c := start(t, instant)
	id := c.dedicated().create(`{}`)
	path := cm + "/clusters/" + id + "/identity_providers"
	users := func(items string) string { return `{"htpasswd": {"users": {"items": [` + items + `]}}}` }
	const ann = `{"username": "ann", "password": "` + goodPassword + `"}`
	for _, row := range [][3]string{
		{"github", `{"name": "a b"}`, "name"},
		{"github", `{"mapping_method": "guess"}`, "mapping_method"},
		{"github", `{"type": "GoogleIdentityProvider"}`, "that type alone"},
		{"github", `{"google": {}}`, "that type alone"},
		{"github", `{"github": {"client_secret": null}}`, "client_secret"},
		{"github", `{"github": {"teams": ["a/b"]}}`, "Exactly one"},
		{"github", `{"github": {"organizations": null, "teams": ["b"]}}`, "organization/team"},
		{"github", `{"github": {"hostname": "https://a"}}`, "host name"},
		{"github", `{"github": {"ca": ` + c.certificate() + `}}`, "needs 'github.hostname'"},
		{"gitlab", `{"gitlab": {"url": "http://gitlab.invalid"}}`, "https"},
		{"gitlab", `{"gitlab": {"ca": "text"}}`, "PEM"},
		{"google", `{"google": {"hosted_domain": null}}`, "hosted_domain"},
		{"ldap", `{"ldap": {"url": "https://ldap.invalid"}}`, "scheme"},
		{"ldap", `{"ldap": {"insecure": true}}`, "insecure"},
		{"ldap", `{"ldap": {"bind_password": null}}`, "together"},
		{"ldap", `{"ldap": {"attributes": null}}`, "attributes.id"},
		{"openid", `{"open_id": {"issuer": "https://id.invalid?a"}}`, "without a query"},
		{"openid", `{"open_id": {"claims": null}}`, "claim"},
		{"htpasswd", users(``), "at least one user"},
		{"htpasswd", users(ann + "," + ann), "already exists"},
		{"htpasswd", users(`{"username": "a:b", "password": "` + goodPassword + `"}`), "Username"},
		{"htpasswd", users(`{"username": "ann"}`), "Exactly one"},
		{"htpasswd", users(`{"username": "ann", "hashed_password": "plain"}`), "bcrypt"},
	} {
		c.wantRefusal(c.post(path, providerBody(row[0], row[1])), 400, row[2])
	}
	for _, weak := range []string{"Short-1", "all-lower-case-1", "ALL-UPPER-CASE-1", "OnlyLettersInHere",
		"With a space in it", "Café-Café-Café-1"} {
		c.wantRefusal(c.post(path, providerBody("htpasswd", users(`{"username": "ann", "password": "`+weak+`"}`))), 400, "14 ASCII")
	}

	for name := range providerBodies {
		must(c.addProvider(id, name).Update().Body(must(cmv1.NewIdentityProvider().MappingMethod("add").Build())).Send())
		c.wantRefusal(c.post(path, providerBody(name, "{}")), 400, "already exists")
	}
	check(c.post(path, providerBody("google", `{"name": "open", "mapping_method": "lookup", "google": {"hosted_domain": null}}`)))
	listed := string(must(c.send(c.ocm.Get(), path, "")))
	c.want([]bool{strings.Contains(listed, "hush"), strings.Contains(listed, "$2a$"), c.stores("hush")}, []bool{false, false, false})
	c.want(c.count("identity-provider"), 7)
}

func TestAProviderCanBePatchedOnlyOnAReadyCluster(t *testing.T) {
	fast := start(t, instant)
	c := fast.at(frozen)
	id := c.dedicated().create(`{}`)
	c.wantRefusal(c.post(cm+"/clusters/"+id+"/identity_providers", providerBody("github", "{}")), 400, "must be ready")
	c.wantRefusal(c.patch(cm+"/clusters/"+id, `{"proxy": {}}`), 400, "must be ready")

	github := fast.addProvider(id, "github")
	href := must(github.Get().Send()).Body().HREF()
	c.wantRefusal(c.patch(href, `{"name": "other"}`), 400, "can't be changed")
	c.wantRefusal(c.patch(href, `{"github": {"teams": ["a/b"]}}`), 400, "Exactly one")
	c.wantRefusal(errOf(github.HtpasswdUsers().List().Send()), 400, "not of type")
	check(c.patch(href, `{"github": {"organizations": [], "teams": ["a/b"]}}`))
	got := must(github.Get().Send()).Body()
	c.want(append(got.Github().Teams(), got.Github().ClientID(), string(got.MappingMethod())), []string{"a/b", "id", "claim"})
	must(github.Delete().Send())
	c.wantRefusal(errOf(github.Get().Send()), 404, "not found")
}

func TestHTPasswdUsersCanLogIn(t *testing.T) {
	c := start(t, instant)
	users := c.addProvider(c.createCluster(c.prepare(), "{}"), "htpasswd").HtpasswdUsers()
	canLogIn := func(user, password string) bool { return must(c.CanLogIn("demo", user, password)) }
	hash := string(must(bcrypt.GenerateFromPassword([]byte("weak"), bcrypt.MinCost)))
	add := users.Add().Body(must(cmv1.NewHTPasswdUser().Username("bob").HashedPassword(hash).Build()))
	bob := users.HtpasswdUser(must(add.Send()).Body().ID())
	c.wantRefusal(errOf(add.Send()), 409, "already exists")
	c.want([]bool{canLogIn("ann", "Hush-hush-hush-hush"), canLogIn("bob", "weak"), canLogIn("ann", "weak")}, []bool{true, true, false})

	change := cmv1.NewHTPasswdUser().Password(goodPassword)
	must(bob.Update().Body(must(change.Build())).Send())
	c.wantRefusal(errOf(bob.Update().Body(must(change.Username("rob").Build())).Send()), 400, "can't be changed")
	c.want([]bool{canLogIn("bob", "weak"), canLogIn("bob", goodPassword), must(bob.Get().Send()).Body().HashedPassword() == ""},
		[]bool{false, true, true})
	must(users.HtpasswdUser(must(users.List().Send()).Items().Get(0).ID()).Delete().Send())
	c.wantRefusal(errOf(bob.Delete().Send()), 400, "last user")
	c.want([]bool{canLogIn("ann", "Hush-hush-hush-hush"), errOf(c.CanLogIn("none", "bob", goodPassword)) != nil}, []bool{false, true})
}

func TestGroupMembersAreDeletedWithTheCluster(t *testing.T) {
	c := start(t, instant)
	id := c.dedicated().create(`{"htpasswd": {"users": {"items": [{"username": "root", "password": "` + goodPassword + `"}]}}}`)
	groups := c.cluster(id).Groups()
	c.want(must(groups.List().Send()).Total(), 2)
	c.want(must(groups.Group("cluster-admins").Users().List().Send()).Items().Get(0).ID(), "root")
	c.wantRefusal(errOf(groups.Group("others").Get().Send()), 404, "not found")

	members := groups.Group("dedicated-admins").Users()
	add := func(name string) error {
		return errOf(members.Add().Body(must(cmv1.NewUser().ID(name).Build())).Send())
	}
	check(add("ann@example.org"))
	c.wantRefusal(add("ann@example.org"), 400, "already exists")
	c.wantRefusal(add("a/b"), 400, "Username")
	must(members.User("ann@example.org").Get().Send())
	counts := func() []int {
		return []int{c.count("identity-provider"), c.count("htpasswd-user"), c.count("group-member")}
	}
	c.want(counts(), []int{1, 1, 2})
	must(members.User("ann@example.org").Delete().Send())
	c.wantRefusal(errOf(members.User("ann@example.org").Delete().Send()), 404, "not found")
	must(c.cluster(id).Delete().Send())
	c.want(counts(), []int{0, 0, 0})
}
