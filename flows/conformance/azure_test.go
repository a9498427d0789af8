//go:build conformance

package conformance

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/shiftwiz/shiftwiz/flows/aro"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision/azure"
	"github.com/shiftwiz/shiftwiz/provision/kube"
	"github.com/shiftwiz/shiftwiz/provision/sandbox"
	"github.com/shiftwiz/shiftwiz/state"
)

// azureSandbox is a sandbox with a connection to its Azure simulator, which supports only TLS.
type azureSandbox struct {
	*sandbox.Sandbox
	*sandbox.Connection
	t *testing.T
}

func startAzure(t *testing.T, speed string, bare bool) azureSandbox {
	t.Helper()
	// With either variable set, the sign-in library may query the instance metadata service, bypassing our transport.
	must(t, errors.Join(os.Unsetenv("AZURE_REGIONAL_AUTHORITY_NAME"), os.Unsetenv("MSAL_FORCE_REGION")))
	pace, err := sandbox.ParseSpeed(speed)
	must(t, err)
	options := sandbox.Options{Dir: t.TempDir(), Speed: pace, Bare: bare}
	connection, err := sandbox.Connect(options)
	must(t, err)
	t.Cleanup(func() { must(t, connection.Close()) })
	return azureSandbox{openSandbox(t, options), connection, t}
}

func azureEndpoints(cloud spec.AzureCloud) (at azure.Endpoints) {
	at.Login, at.ARM, at.Graph = sandbox.AzureEndpoints(string(cloud))
	return at
}

func azureAccess(cloud spec.AzureCloud, transport http.RoundTripper) azure.Access {
	login := azure.Login{Tenant: sandbox.AzureTenantID, ClientID: sandbox.AzureClientID, Secret: state.NewSecret(sandbox.AzureClientSecret)}
	return azure.Static(string(cloud), azureEndpoints(cloud), login, transport)
}

func (s azureSandbox) newARO(transport http.RoundTripper) product {
	return newProduct(s.t, spec.CloudAzure, aro.New(func(cloud spec.AzureCloud) (aro.Clouds, error) {
		return aro.Clouds{Azure: azureAccess(cloud, transport), Kube: kube.Access{Dial: s.Dial, Roots: s.Roots()}}, nil
	}, noLog))
}

// directoryObject is Graph's reply to a create.
type directoryObject struct{ ID, AppID, SecretText string }

// addToDirectory creates an object in Graph as a user would, without shiftwiz.
func (s azureSandbox) addToDirectory(path, text string) directoryObject {
	s.t.Helper()
	at, client := azureEndpoints(spec.AzurePublic), &http.Client{Transport: s.Transport()}
	form := url.Values{"grant_type": {"client_credentials"}, "client_id": {sandbox.AzureClientID},
		"client_secret": {sandbox.AzureClientSecret}, "scope": {at.Graph + "/.default"}}
	granted, err := send(s.t, client, "", http.MethodPost, at.Login+"/"+sandbox.AzureTenantID+"/oauth2/v2.0/token",
		body{"application/x-www-form-urlencoded", form.Encode()})
	must(s.t, err)
	token := decoded[struct {
		Text string `json:"access_token"`
	}](s.t, granted)
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(time.Millisecond) {
		created, err := send(s.t, client, token.Text, http.MethodPost, at.Graph+"/v1.0"+path, asJSON(text))
		// Graph refuses a service principal until its application has replicated.
		if err == nil || !strings.Contains(err.Error(), "must be in the local tenant") || time.Now().After(deadline) {
			must(s.t, err)
			return decoded[directoryObject](s.t, created)
		}
	}
}

// send sends a request without using any product code. An error status becomes an error that quotes the reply.
func send(t *testing.T, client *http.Client, token, method, link string, b body) ([]byte, error) {
	request, err := http.NewRequestWithContext(t.Context(), method, link, strings.NewReader(b.text))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", b.contentType)
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	text, err := io.ReadAll(response.Body)
	if response.StatusCode >= http.StatusMultipleChoices {
		err = errors.New(method + " " + request.URL.Path + ": " + response.Status + ": " + string(bytes.TrimSpace(text)))
	}
	return text, errors.Join(err, response.Body.Close())
}
