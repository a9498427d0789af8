package ocm_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/state"
)

const withAdmin = "\nidentityProviders: [{name: local, htpasswd: {users: [{name: admin}]}}]\ngroups: {cluster-admins: [admin]}\n"

func (w *world) logins() []flows.Login {
	return flowtest.Must(w.Products[spec.CloudAWS].Logins(w.Context(), w.Home, flowtest.Must(w.Home.Read("c"))))
}

func (w *world) logsIn(user, password string, want bool) {
	w.Helper()
	if got := flowtest.Must(w.box.CanLogIn("c", user, password)); got != want {
		w.Errorf("%s can log in: %t", user, got)
	}
}

func TestEveryProviderOnEveryProduct(t *testing.T) {
	t.Parallel()
	for p, oauth := range map[string]string{
		"product: rosa-hcp" + inPreparedVPC:     "oauth.",
		"product: rosa-classic" + inPreparedVPC: "oauth-openshift.apps.",
		"product: osd":                          "oauth-openshift.apps.",
	} {
		t.Run(strings.Fields(p)[1], func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			const secret = "Marker-of-a-secret-1"
			s := cluster("c", p+strings.NewReplacer("SECRET", "{file: "+w.file(secret+"\r\n")+"}", "CERTS", w.file(certificate())).Replace(`
identityProviders:
  - {name: local, htpasswd: {users: [{name: guest}, {name: admin}, {name: own, password: SECRET}]}}
  - {name: hub, github: {clientID: a, clientSecret: SECRET, teams: [acme/sre], hostname: git.example.org, caFile: CERTS}}
  - {name: lab, gitlab: {clientID: a, clientSecret: SECRET, url: "https://gitlab.example.org"}}
  - {name: mail, mappingMethod: lookup, google: {clientID: a, clientSecret: SECRET}}
  - {name: dir, ldap: {url: "ldaps://ldap.example.org/dc=example?uid", bindDN: cn=reader, bindPassword: SECRET, caFile: CERTS}}
  - {name: sso, openid: {clientID: a, clientSecret: SECRET, issuer: "https://sso.example.org",
      claims: {groups: [groups]}, extraScopes: [email]}}
groups: {dedicated-admins: [admin, "first last@example.org", "what?#"], cluster-admins: [own]}`))
			requests := w.sent("POST /clusters/")
			status := w.Ready(s)

			logins := w.logins()
			if len(logins) != 2 || logins[0].User != "admin" || logins[0].Password.Reveal() == logins[1].Password.Reveal() {
				t.Fatalf("the logins are %v", logins)
			}
			w.logsIn("admin", logins[0].Password.Reveal(), true)
			w.logsIn("own", secret, true)
			w.Mentions(requests(), `"hashed_password":"$2a$`, `"client_secret":"`+secret+`"`, `"preferred_username":["uid"]`)
			w.lacks(requests(), `"password"`, logins[0].Password.Reveal())
			w.lacks(w.journal("c")+string(flowtest.Must(json.Marshal(w.Plan(s))))+fmt.Sprint(status, logins), secret,
				logins[0].Password.Reveal(), "$2a$")

			host, port, _ := strings.Cut(strings.TrimPrefix(status.Outputs.APIURL, "https://api."), ":")
			if oauth == "oauth." {
				port = ":" + port
			} else {
				port = ""
			}
			base := "https://" + oauth + host
			for name, want := range map[string]string{"local": "", "dir": "",
				"hub": base + "/oauth2callback/hub", "lab": base + "/oauth2callback/lab",
				"mail": base + "/oauth2callback/mail", "sso": base + port + "/oauth2callback/sso"} {
				if got, ok := status.Outputs.IdentityProviders[name]; !ok || got.CallbackURL != want {
					t.Errorf("%s has the callback URL %q, want %q", name, got.CallbackURL, want)
				}
			}
			if members := w.Resources("group-member"); len(members) != 4 {
				t.Errorf("the members are %v", members)
			}
			w.Clean("c")
		})
	}
}

func TestSecretsAreCheckedBeforeAnyWrite(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	for password, fault := range map[string]string{
		"Short-marker": "shorter than 14", "all-lower-marker-1": "lacks an upper-case", "NoDigitOrSymbolMarker": "a digit or symbol",
		"With a space marker 1": "has a space", "Umlaut-marker-ü-1": "outside ASCII", strings.Repeat("Marker-", 11): "longer than the 72",
	} {
		s := osd("c", "identityProviders: [{name: p, htpasswd: {users: [{name: u, password: {file: "+w.file(password)+"}}]}}]")
		w.Refused(s, fault)
		w.lacks(w.Plan(s).Problems().Error(), "arker")
	}
	gitlab := "{clientID: a, clientSecret: {env: SHIFTWIZ_UNSET}, url: 'https://g.example.org', caFile: " + w.file("text") + "}"
	w.Refused(osd("c", "identityProviders: [{name: p, gitlab: "+gitlab+"}]"),
		"identityProviders[0].gitlab.clientSecret: the environment variable SHIFTWIZ_UNSET is empty",
		"identityProviders[0].gitlab.caFile: ")
	if entries := flowtest.Must(os.ReadDir(w.Home.Dir())); len(entries) > 0 {
		t.Errorf("a plan left %v", entries)
	}
}

func TestUsersSecretsAndMembersChangeInPlace(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	const old, fresh = "The-old-password-1", "The-new-password-2"
	password, clientSecret := w.file(old), w.file("one")
	with := func(users, rest string) string {
		own := "{name: own, password: {file: " + password + "}}"
		return "identityProviders:\n- {name: local, htpasswd: {users: [" + own + ", " + users + "]}}\n" + rest
	}
	hub := func(organization string) string {
		return "- {name: hub, github: {clientID: a, clientSecret: {file: " + clientSecret + "}, organizations: [" + organization + "]}}\n"
	}
	first := osd("c", with("{name: leaver}", hub("a, b")+"groups: {dedicated-admins: [leaver]}"))
	id := w.Ready(first).Outputs.ClusterID
	leaver := w.logins()[0].Password.Reveal()
	w.ocm(http.MethodPost, "/clusters/"+id+"/groups/cluster-admins/users", `{"id":"theirs"}`)
	w.ocm(http.MethodPost, "/clusters/"+id+"/identity_providers",
		`{"name":"theirs","type":"HTPasswdIdentityProvider","mapping_method":"claim",
		"htpasswd":{"users":{"items":[{"username":"theirs","password":"Their-own-password-3"}]}}}`)
	w.Refused(osd("c", with("{name: leaver}", "- {name: theirs, htpasswd: {users: [{name: x}]}}")),
		"identity-provider/theirs already exists, and shiftwiz has no record of creating it for this spec")
	w.Refused(osd("c", with("{name: leaver}", "- {name: hub, htpasswd: {users: [{name: x}]}}")), "type from github to htpasswd")

	flowtest.Must(0, os.WriteFile(password, []byte(fresh), 0o600))
	flowtest.Must(0, os.WriteFile(clientSecret, []byte("two"), 0o600))
	second := osd("c", with("{name: joiner}", hub("b, a")+"groups: {cluster-admins: [theirs]}"))
	w.Plans(second, "update identity-provider/local users.joiner users.leaver users.own", "update identity-provider/hub secret",
		"delete group-member/dedicated-admins/leaver")
	w.Inject(w.Once("POST /clusters/ID/identity_providers/ID/htpasswd_users", flowtest.LoseReply))
	w.Ready(second)
	w.logsIn("own", old, false)
	w.logsIn("own", fresh, true)
	w.logsIn("leaver", leaver, false)
	w.logsIn("joiner", w.logins()[0].Password.Reveal(), true)

	flowtest.Must(0, os.Remove(clientSecret))
	w.Mentions(warnings(w.Plans(second)), "clientSecret: its file does not exist, so shiftwiz assumes that the value is unchanged")
	clientSecret += "-new"
	moved := osd("c", with("{name: joiner}", hub("b, a")))
	w.Refused(moved, "clientSecret: its file does not exist, and the last apply did not use that variable or file")
	w.Ready(osd("c", ""))
	w.Mentions(w.Counts(), "1 group-member, 1 htpasswd-user, 1 identity-provider")
	w.logsIn("theirs", "Their-own-password-3", true)
}

func TestAGeneratedPasswordSurvivesAnInterruptionAndAnEchoedSecretIsRedacted(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Inject(w.Once("POST /clusters/ID/identity_providers", w.Die(true)))
	w.Expect(w.Apply(osd("c", withAdmin)), state.PhaseInterrupted)
	if early := w.logins(); len(early) > 0 {
		t.Errorf("a password that may not work is returned: %v", early)
	}
	w.Expect(w.Resume("c"), state.PhaseReady)
	w.logsIn("admin", w.logins()[0].Password.Reveal(), true)

	w.Inject(flowtest.On("POST /clusters/", func(c flowtest.Call, send func() *http.Response) (*http.Response, error) {
		return ocmError(http.StatusBadRequest, "bad body "+compact(c.Body))(c, send)
	}))
	s := osd("c",
		"identityProviders: [{name: g, google: {clientID: a, hostedDomain: example.org, clientSecret: {file: "+w.file(`Mar"ker<&>.`)+"}}}]")
	w.lacks(w.Expect(w.Apply(s), state.PhaseFailed, `"client_secret":"[redacted]"`).Next.Reason+w.journal("c"), "ker<", `ker\`)
}
