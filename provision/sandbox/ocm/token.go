package ocm

import (
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v4"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/wire"
)

// TokenPath is where the sign-in service trades tokens.
const TokenPath = "/auth/realms/redhat-external/protocol/openid-connect/token"

// OfflineToken is the one token that signs in. Clients tell a token's use from
// its claims, so it is a JWT: {"typ":"Offline","sub":"sandbox"}.
const OfflineToken = "eyJhbGciOiJIUzI1NiIsInR5cCI6IkpXVCJ9.eyJ0eXAiOiJPZmZsaW5lIiwic3ViIjoic2FuZGJveCJ9.c2FuZGJveA"

// tokenLife is not sped up, since clients time it by their own clocks.
const tokenLife = 15 * time.Minute

// signingKey is no secret. Signing only spares the store a write for each
// sign-in, and lets every process check what another has issued.
var signingKey = []byte("sandbox")

type accessClaims struct {
	jwt.RegisteredClaims
	Type     string `json:"typ"`
	Username string `json:"preferred_username"`
}

func tokenError(status int, code, description string) wire.Reply {
	return jsonReply(status, map[string]string{"error": code, "error_description": description})
}

func (q *Request) issueToken(now time.Time) wire.Reply {
	form, err := url.ParseQuery(string(q.body))
	switch {
	case err != nil || q.http.Method != http.MethodPost:
		return tokenError(http.StatusBadRequest, "invalid_request", "The request must be a form, sent by POST")
	case form.Get("grant_type") != "refresh_token" || form.Get("refresh_token") != OfflineToken:
		return tokenError(http.StatusBadRequest, "invalid_grant", "Invalid refresh token")
	case form.Get("client_id") == "":
		return tokenError(http.StatusUnauthorized, "invalid_client", "Invalid client credentials")
	}
	token, err := jwt.NewWithClaims(jwt.SigningMethodHS256, accessClaims{
		RegisteredClaims: jwt.RegisteredClaims{
			ID: wire.UUID(), Subject: username, IssuedAt: jwt.NewNumericDate(now), ExpiresAt: jwt.NewNumericDate(now.Add(tokenLife)),
		},
		Type: "Bearer", Username: username,
	}).SignedString(signingKey)
	if err != nil {
		return q.Fail(err)
	}
	return jsonReply(http.StatusOK, struct {
		AccessToken  string  `json:"access_token"`
		RefreshToken string  `json:"refresh_token"`
		TokenType    string  `json:"token_type"`
		ExpiresIn    float64 `json:"expires_in"`
	}{token, OfflineToken, "Bearer", tokenLife.Seconds()})
}

func (q *Request) authenticate(now time.Time) error {
	token, ok := strings.CutPrefix(q.http.Header.Get("Authorization"), "Bearer ")
	if !ok {
		return refuse(http.StatusUnauthorized, "Request doesn't contain the 'Authorization' header or the 'cs_jwt' cookie")
	}
	var claims accessClaims
	parser := jwt.NewParser(jwt.WithValidMethods([]string{"HS256"}), jwt.WithoutClaimsValidation())
	if _, err := parser.ParseWithClaims(token, &claims, func(*jwt.Token) (any, error) { return signingKey, nil }); err != nil {
		return refuse(http.StatusUnauthorized, "Bearer token can't be verified")
	}
	if !claims.VerifyExpiresAt(now, true) {
		return refuse(http.StatusUnauthorized, "Bearer token is expired")
	}
	return nil
}
