package sandbox_test

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/shiftwiz/shiftwiz/provision/sandbox"
)

func TestKeyVaultChecksTheTokenAndKeepsVersions(t *testing.T) {
	const audience, version = "https://vault.azure.net", "?api-version=7.4"
	z, at := startAzure(t, instant), sandbox.StoredSecret{ID: "https://team.vault.azure.net/secrets/login"}
	_, err := z.http.Do(must(http.NewRequestWithContext(t.Context(), http.MethodGet, at.ID+version, nil))) //nolint:bodyclose // It fails.
	if dns, ok := errors.AsType[*net.DNSError](err); !ok || !dns.IsNotFound {
		t.Fatalf("a vault that does not exist gives %v", err)
	}
	first, second := must(z.PutSecret(at, "one")), must(z.PutSecret(at, "two"))
	if latest := z.request(audience, http.MethodGet, at.ID+"/"+version, ""); latest.at("value") != "two" || latest.at("id") != second {
		t.Errorf("the latest version is %s", latest.body)
	}
	check(z.DisableSecret(at))
	for want, got := range map[string]answer{
		`200 {"value":"one"`:              z.request(audience, http.MethodGet, first+version, ""),
		`"innererror":{"code":"SecretDis`: z.request(audience, http.MethodGet, at.ID+version, ""),
		`404 {"error":{"code":"SecretNot`: z.request(audience, http.MethodGet, at.ID+"-2"+version, ""),
		`400 {"error":{"code":"BadParame`: z.request(audience, http.MethodGet, first, ""),
		"AKV10022":                        z.request(armAudience, http.MethodGet, first+version, ""),
		"AKV10000":                        z.request(audience, http.MethodGet, first+version, "", "Authorization", ""),
	} {
		challenged := strings.HasSuffix(got.header.Get("WWW-Authenticate"), sandbox.AzureTenantID+`", resource="`+audience+`"`)
		text := fmt.Sprintf("%d %s", got.status, got.body)
		if !strings.Contains(text, want) || challenged != strings.HasPrefix(want, "AKV") {
			t.Errorf("got %s with %v, want %s", text, got.header, want)
		}
	}
}
