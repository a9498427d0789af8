package teamtest

import (
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
)

// AzureLogin is how a team signs in to a simulated Azure.
type AzureLogin struct{ TokenURL, ARM, Graph, ClientID, Secret string }

// SignIn makes the CLI send its requests to the handler, as a user of the public cloud.
func (az *Az) SignIn(services http.Handler, login AzureLogin, subscription string) {
	send := func(method, link, body string, header http.Header) (int, string) {
		request, reply := httptest.NewRequestWithContext(az.t.Context(), method, link, strings.NewReader(body)), httptest.NewRecorder()
		request.Header.Set("Content-Type", "application/json")
		maps.Copy(request.Header, header)
		services.ServeHTTP(reply, request)
		return reply.Code, reply.Body.String()
	}
	az.Cloud, az.Subscription = "AzureCloud", subscription
	az.Send = func(method, link, body string, header http.Header) (int, string) {
		audience := "https://management.core.windows.net/"
		if path, isGraph := strings.CutPrefix(link, "https://graph.microsoft.com"); isGraph {
			link, audience = login.Graph+path, login.Graph
		} else if strings.HasPrefix(link, "/") {
			link = login.ARM + link
		}
		grant := url.Values{"grant_type": {"client_credentials"}, "client_id": {login.ClientID}, "client_secret": {login.Secret},
			"scope": {audience + "/.default"}}
		form := http.Header{"Content-Type": {"application/x-www-form-urlencoded"}}
		_, token := send(http.MethodPost, login.TokenURL, grant.Encode(), form)
		header.Set("Authorization", "Bearer "+flowtest.Field(token, "access_token"))
		return send(method, link, body, header)
	}
}
