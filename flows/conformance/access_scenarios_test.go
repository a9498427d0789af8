//go:build conformance

package conformance

import (
	"strings"
	"testing"

	"github.com/shiftwiz/shiftwiz/provision/sandbox"
)

const everyProvider = `
identityProviders:
  - name: local
    htpasswd: {users: [{name: ada, password: SECRET}, {name: bob}]}
  - name: github
    github: {clientID: id, clientSecret: SECRET, organizations: [example]}
  - name: enterprise
    github: {clientID: id, clientSecret: SECRET, teams: [example/platform], hostname: github.example.org, caFile: AUTHORITY}
  - name: gitlab
    mappingMethod: add
    gitlab: {clientID: id, clientSecret: SECRET, url: "https://gitlab.example.org", caFile: AUTHORITY}
  - name: google
    mappingMethod: lookup
    google: {clientID: id, clientSecret: SECRET, hostedDomain: example.org}
  - name: ldap
    mappingMethod: generate
    ldap:
      url: ldaps://ldap.example.org/ou=users,dc=example,dc=org?uid
      bindDN: cn=reader,dc=example,dc=org
      bindPassword: SECRET
      caFile: AUTHORITY
      attributes: {email: [mail]}
  - name: sso
    openid:
      clientID: id
      clientSecret: SECRET
      issuer: https://sso.example.org/realms/staff
      caFile: AUTHORITY
      claims: {email: [email], name: [name], preferredUsername: [preferred_username], groups: [groups]}
      extraScopes: [profile]
      extraAuthorizeParameters: {prompt: login}
groups: {cluster-admins: [ada], dedicated-admins: [bob]}
`

// playAccess adds every identity provider to the OSD example, changes each secret and a user, and reverts to the example.
func playAccess(t *testing.T, shiftwiz product, _ *sandbox.Sandbox) {
	dir, osd := t.TempDir(), example(t, "osd")
	cluster, _, _ := strings.Cut(osd, "identityProviders:")
	cluster += strings.NewReplacer(
		"SECRET", "{file: "+string(encoded(t, writeFile(t, dir, "secret", "The-first-secret-1")))+"}",
		"AUTHORITY", string(encoded(t, writeFile(t, dir, "ca.pem", newAuthority(t)))),
	).Replace(everyProvider)
	shiftwiz.apply(cluster)

	writeFile(t, dir, "secret", "The-second-secret-2")
	shiftwiz.apply(strings.NewReplacer("name: bob", "name: eve", "[bob]", "[eve]").Replace(cluster))
	shiftwiz.apply(osd)
	shiftwiz.destroy("my-cluster")
}
