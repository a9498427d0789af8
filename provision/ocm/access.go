package ocm

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	sdk "github.com/openshift-online/ocm-sdk-go"
)

// LocalJumpAccount is the jump account of a gateway that runs on the user's own machine.
const LocalJumpAccount = "765374464689"

// environment is one of Red Hat's deployments. Account roles trust its jump account.
type environment struct{ name, url, jumpAccount string }

var environments = []environment{
	{"production", "https://api.openshift.com", "710019948333"},
	{"staging", "https://api.stage.openshift.com", "644306948063"},
	{"integration", "https://api.integration.openshift.com", "896164604406"},
}

// Access is where OCM is, and how to sign in to it.
type Access struct {
	URL, TokenURL string
	// Environment and JumpAccount belong to the gateway. They are empty for an unknown one.
	Environment, JumpAccount string
	Tokens                   []string
	ClientID, ClientSecret   string
	// Transport replaces the SDK's own, if set.
	Transport http.RoundTripper

	// unusable is reported with the first request, so that preflight can list it beside other problems.
	unusable error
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

// Ambient is the access that the environment gives, or else the saved login, which it never writes.
func Ambient() Access {
	env := func(name string) string { return strings.TrimSpace(os.Getenv(name)) }
	saved, err := readLogin()
	a := Access{
		URL:      strings.TrimSuffix(cmp.Or(env("OCM_URL"), env("RHCS_URL"), saved.URL, sdk.DefaultURL), "/"),
		TokenURL: cmp.Or(env("RHCS_TOKEN_URL"), saved.TokenURL, sdk.DefaultTokenURL),
		Tokens:   given(cmp.Or(env("ROSA_TOKEN"), env("OCM_TOKEN"), env("RHCS_TOKEN")), env("RHCS_REFRESH_TOKEN")),
		ClientID: env("RHCS_CLIENT_ID"), ClientSecret: env("RHCS_CLIENT_SECRET"),
		unusable: err,
	}
	if len(a.Tokens) == 0 && a.ClientSecret == "" {
		a.Tokens, a.ClientID, a.ClientSecret = given(saved.AccessToken, saved.RefreshToken), saved.ClientID, saved.ClientSecret
	}
	for _, e := range environments {
		if a.URL == e.name || a.URL == e.url {
			a.URL, a.Environment, a.JumpAccount = e.url, e.name, e.jumpAccount
		}
	}
	if gateway, err := url.Parse(a.URL); err == nil && (gateway.Hostname() == "localhost" || gateway.Hostname() == "127.0.0.1") {
		a.Environment, a.JumpAccount = "local", LocalJumpAccount
	}
	return a
}

func given(values ...string) []string {
	var set []string
	for _, value := range values {
		if value != "" {
			set = append(set, value)
		}
	}
	return set
}

func readLogin() (savedLogin, error) {
	paths := given(os.Getenv("OCM_CONFIG"))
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
		text, err := os.ReadFile(path)
		if errors.Is(err, fs.ErrNotExist) || err == nil && len(text) == 0 {
			continue
		} else if err != nil {
			return saved, fmt.Errorf("cannot read the saved OCM login: %w", err)
		}
		// The decoder's own error could quote a piece of a token.
		if json.Unmarshal(text, &saved) != nil {
			return savedLogin{}, fmt.Errorf("the saved OCM login %s is not valid JSON", path)
		}
		break
	}
	return saved, nil
}
