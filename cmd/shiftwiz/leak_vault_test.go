//go:build unix

package main

import (
	"strings"
	"testing"

	"github.com/shiftwiz/shiftwiz/provision/sandbox"
)

func TestNoSecretFromAVaultShows(t *testing.T) {
	const link = "https://team.vault.azure.net/secrets/bind"
	w := newLeakCheck(t, `product: osd
region: us-east-2
identityProviders:
  - {name: github, github: {clientID: abc, clientSecret: {awsSecret: prod/github, key: secret}, organizations: [example]}}
  - {name: ldap, ldap: {url: "ldaps://ldap.example.org/o=a?uid", bindDN: cn=a, bindPassword: {keyVault: "`+link+`"}}}
`)
	stored := map[sandbox.StoredSecret]string{
		{ID: "prod/github", Region: "us-east-2"}: `{"secret": "MARKER-github", "other": "MARKER-other"}`, {ID: link}: "MARKER-bind"}
	for at, value := range stored {
		_, err := w.cloud().PutSecret(at, value)
		w.must(err)
	}
	const apply = "apply -f given/c.yaml --sandbox --yes"
	w.echoed("keyvault", "", exitBadInput, apply)
	w.echoed("ocm", "CreateIdentityProvider", exitFailed, apply)
	w.debug(exitDone, "resume c")
	w.debug(exitDone, "plan c -o json")
	w.export("spec", "hcl")
	w.search()
	w.files(func(path string, text []byte) {
		if strings.Contains(path, "/secrets/") && strings.Contains(string(text), "MARKER") {
			t.Errorf("%s has a secret from a vault", path)
		}
	})

	// These commands have only the fingerprints.
	for at := range stored {
		w.must(w.cloud().DeleteSecret(at))
	}
	w.quoted = "MARKER-github and MARKER-bind"
	w.echoed("ocm", "DeleteCluster", exitFailed, "destroy c --yes --force")
	w.debug(exitDone, "resume c")
	w.search()
}
