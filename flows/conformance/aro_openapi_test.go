//go:build conformance

package conformance

import (
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"
)

// aroOperations lists every call to ARO in provision/azure, with the properties that a request contains only when the spec sets them.
var aroOperations = map[string][]string{
	"GET " + aroVersions:                           nil,
	"GET " + aroAPI + "/openShiftClusters":         nil,
	"PUT " + aroCluster:                            {"diskEncryptionSetId", "team"},
	"GET " + aroCluster:                            nil,
	"PATCH " + aroCluster:                          {"tags", "clientSecret"},
	"DELETE " + aroCluster:                         nil,
	"POST " + aroCluster + "/listCredentials":      nil,
	"POST " + aroCluster + "/listAdminCredentials": nil,
}

// aroValues must each appear in a successful exchange. Only the enum values that are sent get
// validated, and an empty reply matches any schema.
var aroValues = map[string][]string{
	"PUT " + aroCluster: {`"visibility":"Public"`, `"visibility":"Private"`,
		`"outboundType":"Loadbalancer"`, `"outboundType":"UserDefinedRouting"`,
		`"fipsValidatedModules":"Enabled"`, `"fipsValidatedModules":"Disabled"`,
		`"encryptionAtHost":"Enabled"`, `"encryptionAtHost":"Disabled"`,
		`"preconfiguredNSG":"Enabled"`, `"preconfiguredNSG":"Disabled"`, `"pullSecret":"{`, `"managedOutboundIps":{"count":2}`},
	"PATCH " + aroCluster: {`"managedOutboundIps":{"count":3}`},
	"GET " + aroCluster: {`"workerProfilesStatus":`, `"effectiveOutboundIps":`,
		`"name":"internal"`, `"provisioningState":"Failed"`},
	"GET " + aroAPI + "/openShiftClusters": {`"clusterProfile":`},
	"GET " + aroVersions:                   {`"version":`},
}

// toARO records what a client sends to Microsoft.RedHatOpenShift, in either cloud.
func (rec *recorder) toARO(t *testing.T, next http.RoundTripper) http.RoundTripper {
	recording := rec.around(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		response, err := next.RoundTrip(r)
		if err != nil {
			t.Errorf("%s %s: %v", r.Method, r.URL, err)
			return
		}
		maps.Copy(w.Header(), response.Header)
		w.WriteHeader(response.StatusCode)
		_, _ = io.Copy(w, response.Body) // A truncated reply fails the check.
		_ = response.Body.Close()
	}))
	return roundTripper(func(r *http.Request) (*http.Response, error) {
		// ARM itself answers the calls that read and register the provider.
		_, rest, _ := strings.Cut(strings.ToLower(r.URL.Path), "/providers/microsoft.redhatopenshift/")
		if rest == "" || rest == "register" {
			return next.RoundTrip(r)
		}
		return served(recording, r), nil
	})
}

func TestAROExchangesMatchTheOpenAPIFile(t *testing.T) {
	t.Parallel()
	aro, played := loadAROContract(t), 0
	var rec recorder
	for _, s := range aroScenarios {
		t.Run(s.name, func(t *testing.T) {
			played++
			box := startAzure(t, "10000", s.bare)
			s.play(t, box.newARO(rec.toARO(t, box.Transport())), box)
		})
	}

	succeeded, refused := checkExchanges(t, aro, aro.describedByARO(rec.exchanges))
	if played < len(aroScenarios) {
		// -run selected only some scenarios, which may not cover every call.
		return
	}
	checkCoverage(t, aroOperations, succeeded)
	for name := range aroOperations {
		if len(refused[name]) == 0 {
			t.Errorf("%s was never refused", name)
		}
	}
	for name, values := range aroValues {
		for _, value := range values {
			carries := func(e exchange) bool { return strings.Contains(e.request.text+e.reply.text, value) }
			if !slices.ContainsFunc(succeeded[name], carries) {
				t.Errorf("%s never carried %s", name, value)
			}
		}
	}
	for _, exception := range []string{operationStatus, lowerCaseVersions} {
		if !aro.usedExceptions[exception] {
			t.Errorf("the exception for %s is not needed", exception)
		}
	}
}
