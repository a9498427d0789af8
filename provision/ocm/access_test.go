package ocm

import (
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/shiftwiz/shiftwiz/provision"
)

func TestAmbientReadsVariablesAndTheSavedLogin(t *testing.T) {
	const tokenURL = "https://sso.redhat.com/auth/realms/redhat-external/protocol/openid-connect/token"
	const govPath = "/realms/redhat-external/protocol/openid-connect/token"
	const commercialLogin = `{"refresh_token":"f","url":"https://api.openshift.com","token_url":"` + tokenURL + `"}`
	const govLogin = `{"refresh_token":"g","url":"https://api.stage.openshiftusgov.com","fedramp":true}`
	production := Access{URL: "https://api.openshift.com", TokenURL: tokenURL, Environment: "production", JumpAccount: "710019948333"}
	with := func(edit func(*Access)) Access { a := production; edit(&a); return a }
	withToken := func(token string) Access { return with(func(a *Access) { a.Tokens = []string{token} }) }
	for name, c := range map[string]struct {
		env      map[string]string
		saved    string
		gov      bool
		want     Access
		unusable string
	}{
		"ROSA_TOKEN first, trimmed": {env: map[string]string{"ROSA_TOKEN": "r\n", "OCM_TOKEN": "o"},
			saved: `{"refresh_token":"f","client_id":"ocm-cli"}`, want: withToken("r")},
		"a service account": {env: map[string]string{"RHCS_CLIENT_ID": "i", "RHCS_CLIENT_SECRET": "s"},
			want: with(func(a *Access) { a.ClientID, a.ClientSecret = "i", "s" })},
		"the saved login": {
			saved: `{"access_token":"a","refresh_token":"f","client_id":"ocm-cli","url":"https://api.stage.openshift.com/"}`,
			want: Access{URL: "https://api.stage.openshift.com", TokenURL: tokenURL, Environment: "staging", JumpAccount: "644306948063",
				Tokens: []string{"a", "f"}, ClientID: "ocm-cli"}},
		"a token from a file with a BOM": {env: map[string]string{"OCM_TOKEN": "\ufeffo\r"}, want: withToken("o")},
		"a login from Notepad":           {saved: "\ufeff{\r\n  \"refresh_token\": \"f\"\r\n}\r\n", want: withToken("f")},
		"a login from PowerShell": {saved: "\xff\xfe" + strings.Join(strings.Split(commercialLogin, ""), "\x00") + "\x00",
			want: withToken("f")},
		"an empty login":     {saved: "\r\n", want: production},
		"a truncated login":  {saved: commercialLogin[:20], unusable: "is not valid JSON"},
		"an oversized login": {saved: commercialLogin + strings.Repeat(" ", 1<<20), unusable: "is larger than 1 MiB"},
		"an unknown gateway has no jump account": {env: map[string]string{"OCM_URL": "https://ocm.example.org"},
			want: Access{URL: "https://ocm.example.org", TokenURL: tokenURL}},
		"GovCloud has its own gateway, token URL and client": {gov: true, env: map[string]string{"OCM_TOKEN": "o"},
			saved: commercialLogin,
			want: Access{URL: "https://api.openshiftusgov.com", TokenURL: "https://sso.openshiftusgov.com" + govPath,
				Environment: "production", JumpAccount: "448648337690", Tokens: []string{"o"},
				defaultClient: "console-dot"}},
		"a saved login to GovCloud": {gov: true, saved: govLogin,
			want: Access{URL: "https://api.stage.openshiftusgov.com", TokenURL: "https://sso.stage.openshiftusgov.com" + govPath,
				Environment: "staging", JumpAccount: "448870092490", Tokens: []string{"g"},
				defaultClient: "console-dot"}},
		"a commercial login is not sent to GovCloud": {gov: true, saved: commercialLogin,
			unusable: "which needs `rosa login --govcloud`"},
		"a GovCloud login is not sent to commercial OCM": {saved: govLogin, unusable: "the saved OCM login is for GovCloud"},
		"a gateway of the other partition": {gov: true, env: map[string]string{"OCM_TOKEN": "o", "OCM_URL": "https://api.openshift.com/"},
			unusable: "unset OCM_URL"},
		"the saved login is ignored with a keyring": {env: map[string]string{"OCM_KEYRING": "pass"}, saved: commercialLogin,
			unusable: "unset OCM_KEYRING"},
		"a regional gateway": {saved: `{"refresh_token":"f","url":"https://api.aws.ap-southeast-1.stage.openshift.com"}`,
			want: Access{URL: "https://api.aws.ap-southeast-1.stage.openshift.com", TokenURL: tokenURL, Environment: "staging",
				JumpAccount: "644306948063", Tokens: []string{"f"}}},
		"a host that only ends like a gateway": {env: map[string]string{"OCM_URL": "https://api.notopenshift.com"},
			want: Access{URL: "https://api.notopenshift.com", TokenURL: tokenURL}},
		"a regional login is not sent to GovCloud": {gov: true,
			saved:    `{"refresh_token":"f","url":"https://api.aws.eu-west-1.openshift.com"}`,
			unusable: "which needs `rosa login --govcloud`"},
		"the keyring": {env: map[string]string{"OCM_KEYRING": "pass"}, unusable: "unset OCM_KEYRING"},
	} {
		t.Run(name, func(t *testing.T) {
			for _, name := range strings.Fields("ROSA_TOKEN OCM_TOKEN OCM_KEYRING OCM_URL " +
				"RHCS_TOKEN RHCS_REFRESH_TOKEN RHCS_CLIENT_ID RHCS_CLIENT_SECRET RHCS_URL RHCS_TOKEN_URL") {
				t.Setenv(name, c.env[name])
			}
			path := filepath.Join(t.TempDir(), "ocm.json")
			t.Setenv("OCM_CONFIG", path)
			if err := os.WriteFile(path, []byte(c.saved), 0o600); err != nil {
				t.Fatal(err)
			}
			got := Ambient()
			if c.gov {
				got = AmbientGov()
			}
			if c.unusable != "" {
				if got.unusable == nil || !strings.Contains(got.unusable.Error(), c.unusable) {
					t.Errorf("got %+v, want the error %q", got, c.unusable)
				}
			} else if got.variables = nil; !reflect.DeepEqual(got, c.want) {
				t.Errorf("got  %+v\nwant %+v", got, c.want)
			}
		})
	}
}

func TestATokenThatTheServiceEchoesIsRedacted(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(http.StatusBadRequest)
		_, _ = io.WriteString(w, `{"error":"invalid_grant","error_description":"bad `+r.FormValue("refresh_token")+`"}`)
	}))
	defer server.Close()
	var log strings.Builder
	client := Access{URL: server.URL, TokenURL: server.URL, Tokens: []string{"MARKER"}}.
		Connect(slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug})))
	_, err := client.Account(t.Context())
	if !provision.Is(err, provision.SignIn) || !strings.Contains(log.String(), "bad [redacted]") ||
		strings.Contains(err.Error()+log.String(), "MARKER") {
		t.Errorf("got %v, and the log %s", err, log.String())
	}
}

func TestTheErrorForARejectedTokenNamesItsVariable(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(http.StatusBadRequest)
		_, _ = io.WriteString(w, `{"error":"invalid_grant","error_description":"Offline session not found"}`)
	}))
	defer server.Close()
	for _, name := range strings.Fields("ROSA_TOKEN OCM_KEYRING RHCS_TOKEN RHCS_REFRESH_TOKEN RHCS_CLIENT_ID RHCS_CLIENT_SECRET") {
		t.Setenv(name, "")
	}
	t.Setenv("OCM_CONFIG", filepath.Join(t.TempDir(), "ocm.json"))
	t.Setenv("OCM_URL", server.URL)
	t.Setenv("RHCS_TOKEN_URL", server.URL)
	t.Setenv("OCM_TOKEN", "expired")
	_, err := Ambient().Connect(slog.New(slog.DiscardHandler)).Account(t.Context())
	if !provision.Is(err, provision.SignIn) || !strings.Contains(err.Error(), "unset OCM_TOKEN") {
		t.Errorf("got %v", err)
	}
}
