package azure

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/wire"
)

const tokenLife = time.Hour

type claims struct {
	Audience string   `json:"aud"`
	Issuer   string   `json:"iss"`
	Expires  int64    `json:"exp"`
	ObjectID string   `json:"oid"`
	TenantID string   `json:"tid"`
	AppID    string   `json:"appid"`
	Roles    []string `json:"roles"`
}

func (c *call) issuer() string { return c.environment().url(loginService) + "/" + TenantID + "/v2.0" }

// token returns a token in the form of a JWT. Its last part is a checksum, not a signature.
func (k claims) token() string {
	text := base64.RawURLEncoding.EncodeToString
	content := text([]byte(`{"alg":"RS256","typ":"JWT"}`)) + "." + text(encode(k))
	sum := sha256.Sum256([]byte(content))
	return content + "." + text(sum[:])
}

func (c *call) checkTenant() error {
	if !strings.EqualFold(c.names[0], TenantID) {
		return invalid("invalid_tenant", "AADSTS90002: Tenant '%s' not found.", c.names[0])
	}
	return nil
}

func getOpenIDConfiguration(c *call) (wire.Reply, error) {
	if err := c.checkTenant(); err != nil {
		return wire.Reply{}, err
	}
	base := c.environment().url(loginService) + "/" + TenantID + "/oauth2/v2.0/"
	return ok(map[string]string{"authorization_endpoint": base + "authorize", "token_endpoint": base + "token", "issuer": c.issuer()})
}

func issueToken(c *call) (wire.Reply, error) {
	form, err := url.ParseQuery(string(c.body))
	if err != nil || form.Get("grant_type") != "client_credentials" {
		return wire.Reply{}, invalid("unsupported_grant_type", "AADSTS70003: Only the client_credentials grant is supported.")
	}
	p, err := c.signIn(form.Get("client_id"), form.Get("client_secret"), c.Now)
	if err := cmp.Or(c.checkTenant(), err); err != nil {
		return wire.Reply{}, err
	}
	scopes := strings.Fields(form.Get("scope"))
	i := slices.IndexFunc(scopes, func(scope string) bool { return strings.HasSuffix(scope, "/.default") })
	if i < 0 {
		return wire.Reply{}, invalid("invalid_scope", "AADSTS1002012: The scope of a client credential flow must end in /.default.")
	}
	life := cmp.Or(c.clouds.TokenLife, tokenLife)
	k := claims{strings.TrimSuffix(scopes[i], "/.default"), c.issuer(), c.Now.Add(life).Unix(), p.ID, TenantID, p.AppID, []string{}}
	if k.Audience == c.environment().url(graphService) {
		k.Roles = append(k.Roles, p.Roles...)
	}
	return ok(struct {
		Type    string  `json:"token_type"`
		Expires float64 `json:"expires_in"`
		Token   string  `json:"access_token"`
	}{"Bearer", life.Seconds(), k.token()})
}

// These are the sign-in errors that the RP distinguishes.
const (
	expiredSecret    = "AADSTS7000222"
	missingPrincipal = "AADSTS7000229"
)

func (w *cloud) signIn(clientID, secret string, now time.Time) (*principal, error) {
	app := w.application(func(a *application) bool { return strings.EqualFold(a.AppID, clientID) })
	if app == nil {
		return nil, invalid("unauthorized_client",
			"AADSTS700016: Application with identifier '%s' was not found in the directory.", clientID)
	}
	i := slices.IndexFunc(app.Passwords, func(p password) bool { return *p.SecretText == secret })
	p := w.principalOf(clientID)
	switch {
	case i < 0:
		return nil, refuse(http.StatusUnauthorized, "invalid_client",
			"AADSTS7000215: Invalid client secret provided for app '%s'.", clientID)
	case now.After(app.Passwords[i].End):
		return nil, refuse(http.StatusUnauthorized, "invalid_client",
			"%s: The provided client secret for app '%s' is expired.", expiredSecret, clientID)
	case p == nil:
		return nil, refuse(http.StatusUnauthorized, "invalid_client",
			"%s: The client application '%s' is missing a service principal in the tenant.", missingPrincipal, clientID)
	}
	return p, nil
}

func (c *call) authenticate(audiences ...string) error {
	token := strings.TrimPrefix(c.http.Header.Get("Authorization"), "Bearer ")
	_, rest, _ := strings.Cut(token, ".")
	payload, _, _ := strings.Cut(rest, ".")
	raw, err := base64.RawURLEncoding.DecodeString(payload)
	code, problem := "InvalidAuthenticationToken", ""
	switch {
	case token == "":
		code, problem = "AuthenticationFailed", "is missing"
	case err != nil || json.Unmarshal(raw, &c.caller) != nil || c.caller.token() != token:
		problem = "is invalid"
	case c.caller.Issuer != c.issuer():
		problem = "is from another cloud"
	case !slices.Contains(audiences, strings.TrimSuffix(c.caller.Audience, "/")):
		code, problem = "InvalidAuthenticationTokenAudience", "is for the wrong audience, "+c.caller.Audience
	case c.Now.Unix() > c.caller.Expires:
		code, problem = "ExpiredAuthenticationToken", "has expired"
	default:
		return nil
	}
	if c.Service == graphService {
		code = "InvalidAuthenticationToken"
	}
	return refuse(http.StatusUnauthorized, code, "The access token %s.", problem)
}
