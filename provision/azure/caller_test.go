package azure

import (
	"context"
	"encoding/base64"
	"io"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"

	"github.com/shiftwiz/shiftwiz/provision"
)

// issuer issues tokens with the claims. It passes a challenge to the SDK's CLI credential, which refuses it without running az.
type issuer struct{ claims string }

func (i *issuer) GetToken(ctx context.Context, options policy.TokenRequestOptions) (azcore.AccessToken, error) {
	if options.Claims != "" {
		cli, err := azidentity.NewAzureCLICredential(nil)
		if err != nil {
			return azcore.AccessToken{}, err
		}
		return cli.GetToken(ctx, options)
	}
	return azcore.AccessToken{Token: i.token(), ExpiresOn: time.Now().Add(time.Hour)}, nil
}

func (i *issuer) token() string {
	encode := base64.RawURLEncoding.EncodeToString
	return encode([]byte(`{"alg":"none"}`)) + "." + encode([]byte(i.claims)) + "."
}

type answering func(*http.Request) (int, http.Header)

func (a answering) RoundTrip(request *http.Request) (*http.Response, error) {
	status, header := a(request)
	return &http.Response{StatusCode: status, Header: header, Request: request, Body: io.NopCloser(strings.NewReader("{}"))}, nil
}

// connectAs is ambient in all but its credential and its transport, so no credential chain runs and no request leaves the process.
func connectAs(t *testing.T, source *issuer, transport answering, environment ...string) *Client {
	folder := t.TempDir()
	t.Setenv("AZURE_CONFIG_DIR", folder)
	profile := `{"subscriptions": [{"id": "a", "environmentName": "AzureCloud", "isDefault": true, "user": {"type": "user"}}]}`
	if err := os.WriteFile(filepath.Join(folder, "azureProfile.json"), []byte(profile), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"CLIENT_ID", "CLIENT_SECRET", "SUBSCRIPTION_ID", "TENANT_ID", "TOKEN_CREDENTIALS"} {
		t.Setenv("ARM_"+name, "")
		t.Setenv("AZURE_"+name, "")
	}
	for _, setting := range environment {
		name, value, _ := strings.Cut(setting, "=")
		t.Setenv(name, value)
	}
	access := Ambient("AzurePublicCloud")
	access.transport = transport
	access.signIn = func(azcore.ClientOptions) (azcore.TokenCredential, error) { return source, nil }
	client, err := access.Connect(slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	return client
}

const (
	withPassword = `{"oid": "1", "unique_name": "user@example.org", "appid": "` + cliClientID + `", "amr": ["pwd"]}`
	withMFA      = `{"oid": "1", "unique_name": "user@example.org", "appid": "` + cliClientID + `", "amr": ["pwd", "mfa"]}`
)

func TestTheCallerIsDescribedWithWarningsAboutItsIdentity(t *testing.T) {
	const (
		machine   = `{"oid": "1", "appid": "2", "xms_mirid": "/virtualMachines/jump"}`
		asMachine = "the managed identity of /virtualMachines/jump"
		asUser    = "the user user@example.org, through `az login`"
	)
	for name, c := range map[string]struct{ claims, environment, description, warning string }{
		"a user":                {withMFA, "", asUser, ""},
		"a user without MFA":    {withPassword, "", asUser, "did not use multifactor authentication"},
		"a machine before az":   {machine, "", asMachine, "set AZURE_TOKEN_CREDENTIALS=AzureCLICredential"},
		"a machine by choice":   {machine, "AZURE_TOKEN_CREDENTIALS=prod", asMachine, ""},
		"a service principal":   {`{"oid": "1", "appid": "2"}`, "AZURE_TOKEN_CREDENTIALS=prod", "the service principal 2", ""},
		"Terraform's variables": {withMFA, "ARM_CLIENT_ID=2", asUser, "does not read Terraform's ARM_CLIENT_ID"},
		"both tools' variables": {withMFA, "ARM_TENANT_ID=3 AZURE_TENANT_ID=3", asUser, ""},
	} {
		t.Run(name, func(t *testing.T) {
			caller, err := connectAs(t, &issuer{c.claims}, nil, strings.Fields(c.environment)...).Caller(t.Context())
			warnings := strings.Join(caller.Warnings, "\n")
			if err != nil || caller.ObjectID != "1" || caller.Description != c.description ||
				!strings.Contains(warnings, c.warning) || (warnings == "") != (c.warning == "") {
				t.Errorf("got %+v, %v", caller, err)
			}
		})
	}
}

func TestAClaimsChallengeReportsTheCommandThatSatisfiesIt(t *testing.T) {
	claims := base64.StdEncoding.EncodeToString([]byte(`{"access_token":{"acrs":{"essential":true,"values":["p1"]}}}`))
	source := &issuer{withPassword}
	client := connectAs(t, source, func(request *http.Request) (int, http.Header) {
		if request.Header.Get("Authorization") == "Bearer "+(&issuer{withMFA}).token() {
			return http.StatusOK, nil
		}
		return http.StatusUnauthorized, http.Header{"Www-Authenticate": {`Bearer error="insufficient_claims", claims="` + claims + `"`}}
	})
	register := func() error {
		_, err := Registration{client}.Create(t.Context(), plainOp{}, RegistrationIn{SubscriptionID("a"), AROProvider})
		return err
	}
	want := "Azure requires multifactor authentication (MFA) or a new sign-in for this request; " +
		"run `az login --claims-challenge " + claims + "`"
	if err := register(); !provision.Is(err, provision.SignIn) || err.Error() != want {
		t.Errorf("got %v", err)
	}
	source.claims = withMFA
	if err := register(); err != nil {
		t.Errorf("after the new sign-in: %v", err)
	}
}
