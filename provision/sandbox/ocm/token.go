package ocm

import (
	"cmp"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v4"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/wire"
)

// TokenPath is the path of the sign-in service's token endpoint.
const TokenPath = "/auth/realms/redhat-external/protocol/openid-connect/token"

// OfflineToken is the only token that can sign in. It is a JWT, {"typ":"Offline","sub":"sandbox"}, because clients read a
// token's type from its claims.
const OfflineToken = "eyJhbGciOiJIUzI1NiIsInR5cCI6IkpXVCJ9.eyJ0eXAiOiJPZmZsaW5lIiwic3ViIjoic2FuZGJveCJ9.c2FuZGJveA"

// The commercial organization's one service account.
const (
	ClientID     = "00000000-0000-4000-8000-00000000005a"
	ClientSecret = "sandbox-service-account-secret"
)

const (
	username           = "sandbox-user"
	serviceAccountName = "service-account-" + ClientID
	govClientID        = "console-dot"

	// tokenLife is not sped up, because clients measure it with their own clocks.
	tokenLife = 15 * time.Minute
)

type accessClaims struct {
	jwt.RegisteredClaims
	Type     string `json:"typ"`
	Username string `json:"preferred_username"`
	// Deadline is the exact expiry. exp is rounded to seconds, which would shorten a very short lifetime.
	Deadline time.Time `json:"deadline,omitzero"`
}

type tokenOutput struct {
	AccessToken  string `json:"access_token"`
	RefreshToken string `json:"refresh_token,omitempty"`
	TokenType    string `json:"token_type"`
	ExpiresIn    int    `json:"expires_in"`
}

func tokenError(status int, code, description string) wire.Reply {
	return jsonReply(status, map[string]string{"error": code, "error_description": description})
}

func (q *Request) signIn(org *Organization, now time.Time) wire.Reply {
	form, err := url.ParseQuery(string(q.body))
	switch {
	case q.http.URL.Path != org.realm().tokenPath:
		return tokenError(http.StatusNotFound, "not_found", "There is no token endpoint at this path")
	case err != nil || q.http.Method != http.MethodPost:
		return tokenError(http.StatusBadRequest, "invalid_request", "The request must be a form, sent by POST")
	case form.Get("grant_type") == "client_credentials":
		id, secret, _ := q.http.BasicAuth()
		if org.Gov || id != ClientID || secret != ClientSecret || cmp.Or(form.Get("client_id"), id) != id || form.Has("client_secret") {
			return tokenError(http.StatusUnauthorized, "invalid_client", "Invalid client credentials")
		}
		return q.issueToken(org, serviceAccountName, "", now)
	case form.Get("grant_type") != "refresh_token" || form.Get("refresh_token") != OfflineToken:
		return tokenError(http.StatusBadRequest, "invalid_grant", "Invalid refresh token")
	case form.Get("client_id") == "" || org.Gov && form.Get("client_id") != govClientID:
		return tokenError(http.StatusUnauthorized, "invalid_client", "Invalid client credentials")
	}
	return q.issueToken(org, username, OfflineToken, now)
}

func (q *Request) issueToken(org *Organization, name, refreshToken string, now time.Time) wire.Reply {
	life := cmp.Or(org.TokenLife, tokenLife)
	token, err := jwt.NewWithClaims(jwt.SigningMethodHS256, accessClaims{
		RegisteredClaims: jwt.RegisteredClaims{
			ID: wire.UUID(), Subject: name, IssuedAt: jwt.NewNumericDate(now), ExpiresAt: jwt.NewNumericDate(now.Add(life)),
		},
		Type: "Bearer", Username: name, Deadline: now.Add(life),
	}).SignedString([]byte(org.realm().signingKey))
	if err != nil {
		return q.Fail(err)
	}
	return jsonReply(http.StatusOK, tokenOutput{token, refreshToken, "Bearer", int(life.Seconds())})
}

// authenticate returns the caller's username.
func (q *Request) authenticate(org *Organization, now time.Time) (string, error) {
	token, ok := strings.CutPrefix(q.http.Header.Get("Authorization"), "Bearer ")
	if !ok {
		return "", refuse(http.StatusUnauthorized, "Request doesn't contain the 'Authorization' header or the 'cs_jwt' cookie")
	}
	var claims accessClaims
	parser := jwt.NewParser(jwt.WithValidMethods([]string{"HS256"}), jwt.WithoutClaimsValidation())
	signingKey := func(*jwt.Token) (any, error) { return []byte(org.realm().signingKey), nil }
	if _, err := parser.ParseWithClaims(token, &claims, signingKey); err != nil {
		return "", refuse(http.StatusUnauthorized, "Bearer token can't be verified")
	}
	if !claims.VerifyExpiresAt(now, true) && !now.Before(claims.Deadline) {
		return "", refuse(http.StatusUnauthorized, "Bearer token is expired")
	}
	return claims.Username, nil
}
