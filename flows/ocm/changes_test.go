package ocm_test

import (
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/state"
)

// interruptAfter applies a spec, and interrupts the apply after the first matching request has taken effect.
func (w *world) interruptAfter(request string, s spec.Spec) {
	w.Helper()
	w.Inject(flowtest.When(func(c flowtest.Call) bool {
		method, end, _ := strings.Cut(request, " ")
		return c.Request.Method == method && strings.Contains(c.Name, end)
	}, w.Die(true)))
	w.Expect(w.Apply(s), state.PhaseInterrupted)
	w.Inject(nil)
}

// The service returns neither value, so only the requests show which value it has.
func TestTheOldSecretAndBundleAreResentAfterAnInterruptedChange(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	with := func(secret, bundle string) spec.Spec {
		gitlab := "{clientID: a, url: 'https://g.example.org', clientSecret: {file: " + w.file(secret) + "}}"
		return proxied("identityProviders: [{name: lab, gitlab: "+gitlab+"}]\n", "trustBundleFile: "+w.file(bundle))
	}
	bundle := certificate()
	first := with("the-first", bundle)
	w.Ready(first)
	requests := func(s spec.Spec) string {
		sent := w.sent("PATCH")
		w.Ready(s)
		return sent()
	}
	w.interruptAfter("PATCH /identity_providers", with("the-second", bundle))
	w.Mentions(requests(first), `"client_secret":"the-first"`)
	w.interruptAfter("PATCH /clusters", with("the-first", certificate()))
	w.Mentions(requests(first), strings.Fields(bundle)[2])
}

func TestValuesOfALostCreateAreRemovedIfTheSpecOmitsThem(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.interruptAfter("POST /clusters",
		proxied("", "http: 'http://me:word@proxy.example.org', noProxy: [a.example.org], trustBundleFile: "+w.file(certificate())))
	path := "/clusters/" + w.Ready(proxied("", "")).Outputs.ClusterID
	w.lacks(w.ocm(http.MethodGet, path, ""), "example.org", "REDACTED")

	with := func(providers string) spec.Spec { return proxied("identityProviders: ["+providers+"]\n", "") }
	w.interruptAfter("POST /identity_providers", with("{name: local, htpasswd: {users: [{name: stays}, {name: goes}]}}"))
	w.Ready(with("{name: local, htpasswd: {users: [{name: stays}]}}"))
	w.Mentions(w.Counts(), "1 htpasswd-user")
	w.logsIn("stays", w.logins()[0].Password.Reveal(), true)

	const ldap = "{name: dir, ldap: {url: 'ldaps://ldap.example.org/dc=example'"
	w.interruptAfter("POST /identity_providers",
		with(ldap+", bindDN: cn=reader, bindPassword: {file: "+w.file("word")+"}, caFile: "+w.file(certificate())+"}}"))
	w.Ready(with(ldap + "}}"))
	w.lacks(w.ocm(http.MethodGet, path+"/identity_providers", ""), "cn=reader", "CERTIFICATE")
}

func TestProviderSettingsChangeWhileTheSecretIsUnavailable(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	secret := w.file("word")
	with := func(providers string) spec.Spec {
		return osd("c", "identityProviders:"+strings.ReplaceAll(providers, "SECRET", "{file: "+secret+"}"))
	}
	path := "/clusters/" + w.Ready(with(`
  - {name: lab, gitlab: {clientID: old, clientSecret: SECRET, url: "https://old.example.org"}}
  - {name: mail, google: {clientID: a, clientSecret: SECRET, hostedDomain: old.example.org}}
  - {name: sso, openid: {clientID: a, clientSecret: SECRET, issuer: "https://old.example.org",
      claims: {name: [old], preferredUsername: [old]}}}`)).Outputs.ClusterID
	ids := w.Inventory()
	flowtest.Must(0, os.Remove(secret))
	w.Products[spec.CloudAWS] = product(w.clouds())
	const after = `
  - {name: lab, gitlab: {clientID: new, clientSecret: SECRET, url: "https://new.example.org"}}
  - {name: mail, mappingMethod: lookup, google: {clientID: a, clientSecret: SECRET}}
  - {name: sso, openid: {clientID: a, clientSecret: SECRET, issuer: "https://new.example.org", claims: {email: [new]}`
	w.Refused(with(after+", extraAuthorizeParameters: {a: b}}}"), "extraAuthorizeParameters: cannot change")
	w.Plans(with(after+"}}"), "update identity-provider/lab clientID url", "update identity-provider/mail hostedDomain mappingMethod",
		"update identity-provider/sso claims.email claims.name claims.preferredUsername issuer")
	requests := w.sent("PATCH")
	w.Ready(with(after + "}}"))
	w.lacks(w.ocm(http.MethodGet, path+"/identity_providers", "")+requests(), `"old"`, "old.example.org", "client_secret")
	w.Holds(ids)
}
