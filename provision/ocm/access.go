package ocm

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	sdk "github.com/openshift-online/ocm-sdk-go"

	"github.com/shiftwiz/shiftwiz/provision/textfile"
)

// LocalJumpAccount is the jump account of a gateway that runs on the user's own machine.
const LocalJumpAccount = "765374464689"

// GovClientID is the OAuth client that offline tokens are issued to in GovCloud.
const GovClientID = "console-dot"

// environment is one of Red Hat's OCM deployments. Account roles trust its jump account.
type environment struct{ name, url, jumpAccount, tokenURL string }

// realm is commercial AWS or GovCloud. A login for one realm is not valid in the other.
type realm struct {
	name, login string
	// clientID is empty to use the SDK's default.
	clientID string
	// The first environment is production.
	environments []environment
}

const govTokenPath = "openshiftusgov.com/realms/redhat-external/protocol/openid-connect/token"

var (
	commercial = realm{"commercial AWS", "rosa login", "", []environment{
		{"production", sdk.DefaultURL, "710019948333", sdk.DefaultTokenURL},
		{"staging", "https://api.stage.openshift.com", "644306948063", sdk.DefaultTokenURL},
		{"integration", "https://api.integration.openshift.com", "896164604406", sdk.DefaultTokenURL},
	}}
	govCloud = realm{"GovCloud", "rosa login --govcloud", GovClientID, []environment{
		{"production", "https://api.openshiftusgov.com", "448648337690", "https://sso." + govTokenPath},
		{"staging", "https://api.stage.openshiftusgov.com", "448870092490", "https://sso.stage." + govTokenPath},
		{"integration", "https://api.int.openshiftusgov.com", "449053620653", "https://sso.int." + govTokenPath},
	}}
)

// environmentOf finds the environment of a gateway, which may be a regional one such as api.aws.ap-southeast-1.openshift.com.
func (r realm) environmentOf(gateway string) (environment, bool) {
	gateway = strings.TrimSuffix(gateway, "/")
	if parsed, err := url.Parse(gateway); err == nil && parsed.Scheme == "https" && strings.HasSuffix(parsed.Host, ".openshift.com") {
		// The environment's main gateway serves the list of regions.
		regions, _ := sdk.DetermineRegionDiscoveryUrl(gateway) // It fails only for a URL that cannot be parsed.
		gateway = strings.TrimSuffix(regions, "/static/ocm-shards.json")
	}
	if i := slices.IndexFunc(r.environments, func(e environment) bool { return e.url == gateway }); i >= 0 {
		return r.environments[i], true
	}
	return environment{}, false
}

func (r realm) has(gateway string) bool {
	_, found := r.environmentOf(gateway)
	return found
}

// Access contains the endpoints and credentials for OCM.
type Access struct {
	URL, TokenURL string
	// Environment and JumpAccount depend on the gateway. They are empty for an unknown gateway.
	Environment, JumpAccount string
	Tokens                   []string
	ClientID, ClientSecret   string
	// Transport replaces the SDK's HTTP transport, if set.
	Transport http.RoundTripper

	// unusable is returned by the first request, so that preflight can list it with other problems.
	unusable      error
	defaultClient string
	// variables names the environment variables that supplied credentials. They take precedence over a saved login.
	variables []string
}

// savedLogin is the file that `ocm login` and `rosa login` write.
type savedLogin struct {
	AccessToken  string `json:"access_token"`
	RefreshToken string `json:"refresh_token"`
	ClientID     string `json:"client_id"`
	ClientSecret string `json:"client_secret"`
	URL          string `json:"url"`
	TokenURL     string `json:"token_url"`
}

// Ambient reads credentials from environment variables, or else from the saved login. It never writes the saved login.
func Ambient() Access { return ambient(commercial, govCloud) }

// AmbientGov is Ambient for GovCloud.
func AmbientGov() Access { return ambient(govCloud, commercial) }

func ambient(here, other realm) Access {
	// A variable that was set from a file may contain the file's byte-order mark and line ending.
	env := func(name string) string { return strings.TrimSpace(strings.TrimPrefix(os.Getenv(name), "\ufeff")) }
	var saved savedLogin
	var err error
	// With a keyring, the rosa CLI never reads the file, so the file may contain someone else's old login.
	if env("OCM_KEYRING") == "" {
		saved, err = readLogin()
	}
	elsewhere := other.has(saved.URL)
	if elsewhere {
		saved = savedLogin{}
	}
	a := Access{
		URL:      strings.TrimSuffix(cmp.Or(env("OCM_URL"), env("RHCS_URL"), saved.URL, "production"), "/"),
		TokenURL: cmp.Or(env("RHCS_TOKEN_URL"), saved.TokenURL),
		Tokens:   nonEmpty(cmp.Or(env("ROSA_TOKEN"), env("OCM_TOKEN"), env("RHCS_TOKEN")), env("RHCS_REFRESH_TOKEN")),
		ClientID: env("RHCS_CLIENT_ID"), ClientSecret: env("RHCS_CLIENT_SECRET"),
	}
	if len(a.Tokens) == 0 && a.ClientSecret == "" {
		a.Tokens, a.ClientID, a.ClientSecret = nonEmpty(saved.AccessToken, saved.RefreshToken), saved.ClientID, saved.ClientSecret
	}
	for _, name := range []string{"ROSA_TOKEN", "OCM_TOKEN", "RHCS_TOKEN", "RHCS_REFRESH_TOKEN", "RHCS_CLIENT_SECRET"} {
		if env(name) != "" {
			a.variables = append(a.variables, name)
		}
	}
	switch none := len(a.Tokens) == 0 && a.ClientSecret == ""; {
	case err != nil:
		a.unusable = err
	case other.has(a.URL):
		a.unusable = fmt.Errorf("%s is the gateway of %s, but the region is in %s, so unset OCM_URL and RHCS_URL",
			a.URL, other.name, here.name)
	case none && elsewhere:
		a.unusable = fmt.Errorf("the saved OCM login is for %s, but the region is in %s, which needs `%s`",
			other.name, here.name, here.login)
	case none && env("OCM_KEYRING") != "":
		a.unusable = errors.New("shiftwiz cannot read a login from the system keyring, so unset OCM_KEYRING")
	}
	for _, e := range here.environments {
		if a.URL == e.name {
			a.URL = e.url
		}
	}
	if e, found := here.environmentOf(a.URL); found {
		a.TokenURL, a.Environment, a.JumpAccount = cmp.Or(a.TokenURL, e.tokenURL), e.name, e.jumpAccount
	}
	if gateway, err := url.Parse(a.URL); err == nil && (gateway.Hostname() == "localhost" || gateway.Hostname() == "127.0.0.1") {
		a.Environment, a.JumpAccount = "local", LocalJumpAccount
	}
	a.TokenURL, a.defaultClient = cmp.Or(a.TokenURL, here.environments[0].tokenURL), here.clientID
	return a
}

// howToSignIn returns the advice for missing or rejected credentials.
func (a Access) howToSignIn() string {
	if len(a.variables) > 0 && a.unusable == nil {
		return fmt.Sprintf("the credentials are from %[1]s, which takes precedence over a saved login: set a valid value, "+
			"or unset %[1]s to use the login from `rosa login` or `ocm login`", strings.Join(a.variables, " and "))
	}
	return "sign in with `rosa login` or `ocm login`, or set OCM_TOKEN, or RHCS_CLIENT_ID and RHCS_CLIENT_SECRET"
}

func readLogin() (savedLogin, error) {
	paths := nonEmpty(os.Getenv("OCM_CONFIG"))
	if len(paths) == 0 {
		if home, err := os.UserHomeDir(); err == nil {
			paths = append(paths, filepath.Join(home, ".ocm.json"))
		}
		if config, err := os.UserConfigDir(); err == nil {
			paths = append(paths, filepath.Join(config, "ocm", "ocm.json"))
		}
	}
	var saved savedLogin
	for _, path := range paths {
		text, err := textfile.Read(path)
		if errors.Is(err, fs.ErrNotExist) || err == nil && len(bytes.TrimSpace(text)) == 0 {
			continue
		} else if err != nil {
			return saved, fmt.Errorf("cannot read the saved OCM login: %w", err)
		}
		// The decoder's error is not returned, because it could quote part of a token.
		if json.Unmarshal(text, &saved) != nil {
			return savedLogin{}, fmt.Errorf("the saved OCM login %s is not valid JSON", path)
		}
		break
	}
	return saved, nil
}
