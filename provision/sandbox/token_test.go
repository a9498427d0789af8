package sandbox_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	sdk "github.com/openshift-online/ocm-sdk-go"

	"github.com/shiftwiz/shiftwiz/provision/sandbox"
)

const offlineForm = "grant_type=refresh_token&refresh_token=" + sandbox.OCMToken + "&client_id="

// signInBy posts a form, and returns the status and the access token.
func (c *client) signInBy(url, form string) (int, string) {
	reply := httptest.NewRecorder()
	c.ServeHTTP(reply, httptest.NewRequestWithContext(c.Context(), http.MethodPost, url, strings.NewReader(form)))
	return reply.Code, answer{body: reply.Body.Bytes()}.at("access_token")
}

func (c *client) statusWith(gateway, token string) int {
	request, reply := httptest.NewRequestWithContext(c.Context(), http.MethodGet, gateway+cm+"/clusters", nil), httptest.NewRecorder()
	request.Header.Set("Authorization", "Bearer "+token)
	c.ServeHTTP(reply, request)
	return reply.Code
}

func TestAServiceAccountSignsInWithABasicHeader(t *testing.T) {
	c := start(t, instant)
	as := func(secret string) *sdk.Connection {
		return c.build(sdk.NewConnectionBuilder().URL(sandbox.OCMURL).TokenURL(sandbox.OCMTokenURL).Client(sandbox.OCMClientID, secret))
	}
	robot := as(sandbox.OCMClientSecret)
	c.want(must(robot.AccountsMgmt().V1().CurrentAccount().Get().Send()).Body().ServiceAccount(), true)
	_, refresh, err := robot.Tokens()
	check(err)
	c.want(refresh, "")
	if _, _, err := as("wrong").Tokens(); err == nil || !strings.Contains(err.Error(), "invalid_client") {
		t.Errorf("a wrong secret got %v", err)
	}
	status, _ := c.signInBy(sandbox.OCMTokenURL,
		"grant_type=client_credentials&client_id="+sandbox.OCMClientID+"&client_secret="+sandbox.OCMClientSecret)
	c.want(status, 401)
}

func TestOnlyNewTokensGetAShorterLifetime(t *testing.T) {
	c := start(t, instant)
	_, old := c.signInBy(sandbox.OCMTokenURL, offlineForm+"cloud-services")
	c.want(c.SetTokenLife(0) != nil, true)
	const life = 50 * time.Millisecond
	check(c.SetTokenLife(life))
	began := time.Now()
	_, brief := c.signInBy(sandbox.OCMTokenURL, offlineForm+"cloud-services")
	for c.statusWith(sandbox.OCMURL, brief) != http.StatusUnauthorized {
		if time.Since(began) > time.Minute {
			t.Fatal("the token never expired")
		}
	}
	c.want(time.Since(began) >= life, true)
	c.want(c.statusWith(sandbox.OCMURL, old), 200)
}
