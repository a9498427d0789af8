package aws

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/shiftwiz/shiftwiz/provision"
)

func TestMissingCredentialsSayHowToSignIn(t *testing.T) {
	access := Static("http://127.0.0.1:1", "", "", nil)
	access.config.Credentials = aws.CredentialsProviderFunc(func(context.Context) (aws.Credentials, error) {
		return aws.Credentials{}, errors.New("the SSO session has expired")
	})
	_, err := access.In("us-east-2", slog.New(slog.DiscardHandler)).Identity(t.Context())
	const want = "the SSO session has expired; sign in with `aws sso login`"
	if !provision.Is(err, provision.SignIn) || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v", err)
	}
}

func TestErrorsOmitARequestThatAWSQuotes(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusForbidden)
		_, _ = io.WriteString(w, "<ErrorResponse><Error><Code>SignatureDoesNotMatch</Code><Message>Check your key.\n\n"+
			"It should have been\nx-amz-security-token:MARKER</Message></Error></ErrorResponse>")
	}))
	defer server.Close()
	client := Static(server.URL, "id", "key", server.Client().Transport).In("us-east-2", slog.New(slog.DiscardHandler))
	_, err := client.Identity(t.Context())
	if !provision.Is(err, provision.SignIn) || !strings.Contains(err.Error(), "Check your key") || strings.Contains(err.Error(), "MARKER") {
		t.Errorf("got %v", err)
	}
}

func TestTrustGapReportsWhatAPolicyLacks(t *testing.T) {
	policy := func(principal, more string) string {
		return `{"Statement":[{"Effect":"Allow","Action":["sts:AssumeRole"],"Principal":` + principal + more + `}]}`
	}
	const jump, external = `{"AWS":["arn:aws:iam::1:role/Support"]}`, `,"Condition":{"StringEquals":{"sts:ExternalId":"x"}}`
	const untrusted = "does not trust arn:aws:iam::1:role/Support"
	plain := policy(jump, "")
	for name, c := range map[string]struct {
		live, want string
		anyRole    bool
		gap        string
	}{
		"single values for lists": {want: plain,
			live: `{"Statement":{"Effect":"Allow","Action":"sts:AssumeRole","Principal":{"AWS":"arn:aws:iam::1:role/Support"}}}`},
		"additional entries": {live: policy(`{"AWS":["arn:aws:iam::2:root","arn:aws:iam::1:role/Support"]}`,
			`,"Condition":{"Bool":{"aws:SecureTransport":true}}`), want: plain},
		"another role":          {live: policy(`{"AWS":"arn:aws:iam::1:role/Support-7"}`, ""), want: plain, gap: untrusted},
		"another role, allowed": {live: policy(`{"AWS":"arn:aws:iam::1:role/Support-7"}`, ""), want: plain, anyRole: true},
		"another account":       {live: policy(`{"AWS":"arn:aws:iam::11:role/Support"}`, ""), want: plain, anyRole: true, gap: untrusted},
		"anyone":                {live: policy(`"*"`, ""), want: plain, gap: untrusted},
		"an unexpected external id": {live: policy(jump, external), want: plain,
			gap: "requires an external id, but the spec has none"},
		"a missing external id": {live: plain, want: policy(jump, external),
			gap: "does not have the expected sts:ExternalId in its trust policy"},
	} {
		if gap, err := trustGap(c.live, c.want, c.anyRole); gap != c.gap || err != nil {
			t.Errorf("%s: got %q, %v; want %q", name, gap, err, c.gap)
		}
	}
}
