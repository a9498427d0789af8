package azure

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"
	"github.com/golang-jwt/jwt/v4"

	"github.com/shiftwiz/shiftwiz/provision"
)

// tokens shares one token for each scope among all the SDK's clients. Each would get its own, and
// `az login` starts a process for every one.
type tokens struct {
	source azcore.TokenCredential
	// howToSignIn ends the message of a refusal.
	howToSignIn string

	mu      sync.Mutex
	byScope map[string]azcore.AccessToken
}

// GetToken implements azcore.TokenCredential. Its errors are Faults.
func (t *tokens) GetToken(ctx context.Context, options policy.TokenRequestOptions) (azcore.AccessToken, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	scope := strings.Join(options.Scopes, " ")
	// Claims are the service's demand for a new token.
	if token := t.byScope[scope]; time.Until(token.ExpiresOn) > 2*time.Minute && options.Claims == "" {
		return token, nil
	}
	token, err := t.source.GetToken(ctx, options)
	if err != nil {
		return token, t.fault(ctx, err)
	}
	t.byScope[scope] = token
	return token, nil
}

var entraError = regexp.MustCompile(`(AADSTS\d+): (?:[^"\\\r\n]|\\["'])*`)

func (t *tokens) fault(ctx context.Context, err error) *provision.Fault {
	fault := &provision.Fault{Class: provision.SignIn, Message: "found no Azure credentials that work"}
	refused, answered := errors.AsType[*azidentity.AuthenticationFailedError](err)
	_, unsent := errors.AsType[*url.Error](err)
	switch said := entraError.FindStringSubmatch(err.Error()); {
	case answered && refused.RawResponse != nil && refused.RawResponse.StatusCode == http.StatusTooManyRequests:
		return &provision.Fault{Class: provision.Throttled, Message: "Azure's sign-in service is throttling", RetryAfter: provision.RetryAfter(refused.RawResponse.Header)}
	case answered && refused.RawResponse != nil && refused.RawResponse.StatusCode >= http.StatusInternalServerError:
		return &provision.Fault{Class: provision.Passing, Message: "Azure's sign-in service answered " + refused.RawResponse.Status}
	case said != nil:
		reason, _, _ := strings.Cut(said[0], " Trace ID")
		fault.Code, fault.Message = said[1], strings.TrimSuffix(reason, ".")
	case unsent || ctx.Err() != nil || answered && unanswered.MatchString(err.Error()):
		// The SDK passes a transport's error on only as text.
		return &provision.Fault{Class: provision.Passing, Message: "no reply from Azure's sign-in service"}
	}
	fault.Message += t.howToSignIn
	return fault
}

var unanswered = regexp.MustCompile(`(?i)unable to resolve an endpoint|server response error|\b(Get|Post) "http`)

// claims are what a token says of its holder.
type claims struct {
	jwt.RegisteredClaims
	Object string   `json:"oid"`
	Roles  []string `json:"roles"`
}

// claims reads a token without verifying it: it came straight from its issuer. One that is opaque says nothing.
func (t *tokens) claims(ctx context.Context, audience string) (claims, error) {
	ctx, cancel := context.WithTimeout(ctx, provision.RequestDeadline)
	defer cancel()
	var c claims
	token, err := t.GetToken(ctx, policy.TokenRequestOptions{Scopes: []string{audience + "/.default"}, EnableCAE: true})
	if err == nil {
		_, _, _ = jwt.NewParser().ParseUnverified(token.Token, &c)
	}
	return c, err
}
