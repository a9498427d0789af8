//go:build conformance

package conformance

import (
	"bytes"
	"maps"
	"net/http"
	"path"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi2"
	"github.com/getkin/kin-openapi/openapi2conv"
	"github.com/getkin/kin-openapi/openapi3"
)

const (
	aroVersion = "2023-11-22"
	aroFolder  = "openapi/aro/redhatopenshift/resource-manager/Microsoft.RedHatOpenShift/openshiftclusters/stable/" + aroVersion
	// commonTypes is the only file that ARO's OpenAPI file refers to, spelt as in those references.
	commonTypes = "../../../../../../common-types/resource-management/v3/types.json"

	aroAPI      = "/subscriptions/{}/providers/Microsoft.RedHatOpenShift"
	aroVersions = aroAPI + "/locations/{}/openShiftVersions"
	aroCluster  = "/subscriptions/{}/resourceGroups/{}/providers/Microsoft.RedHatOpenShift/openShiftClusters/{}"
)

// Our calls differ from the OpenAPI file in two ways.
const (
	// operationStatus is not in the file, because the service sends its URL to the client.
	operationStatus = aroAPI + "/locations/{}/operationsstatus/{}"
	// lowerCaseVersions is how Microsoft's SDK spells the path. ARM ignores the letter case.
	lowerCaseVersions = aroAPI + "/locations/{}/openshiftversions"
)

func loadAROContract(t *testing.T) contract {
	t.Helper()
	// The converter reads Swagger 2 from one file only.
	own := decoded[*openapi2.T](t, bytes.ReplaceAll(externalData(t, aroFolder+"/redhatopenshift.json"), []byte(commonTypes), nil))
	common := decoded[*openapi2.T](t, externalData(t, path.Join(aroFolder, commonTypes)))
	maps.Copy(common.Definitions, own.Definitions)
	own.Definitions, own.Parameters = common.Definitions, common.Parameters
	document, err := openapi2conv.ToV3(own)
	must(t, err)
	document.Components.Parameters["ApiVersionParameter"].Value.Schema = openapi3.NewStringSchema().WithEnum(document.Info.Version).NewRef()
	c := contract{map[string]*openapi3.PathItem{}, map[string]bool{}}
	c.add(document)
	return c
}

// describedByARO omits the polls of operations, and spells the path of versions as the OpenAPI file does.
func (c contract) describedByARO(all []exchange) (described []exchange) {
	for _, e := range all {
		at, _, _ := strings.Cut(e.target, "?")
		if _, poll := fits(strings.ToLower(operationStatus), strings.ToLower(at)); poll && e.method == http.MethodGet {
			c.usedExceptions[operationStatus] = true
			continue
		}
		if _, versions := fits(lowerCaseVersions, at); versions {
			c.usedExceptions[lowerCaseVersions] = true
			e.target = strings.Replace(e.target, path.Base(lowerCaseVersions), path.Base(aroVersions), 1)
		}
		described = append(described, e)
	}
	return described
}

func TestAROContractRejectsInvalidExchanges(t *testing.T) {
	const query = "?api-version=" + aroVersion
	aro, cluster := loadAROContract(t), strings.ReplaceAll(aroCluster, "{}", "a")
	placed := asJSON(`{"location": "eastus"}`)
	put := func(members string) exchange {
		return exchange{http.MethodPut, cluster + query, asJSON(`{"location": "eastus", ` + members + `}`), http.StatusCreated, placed}
	}
	patch := func(request string) exchange {
		return exchange{http.MethodPatch, cluster + query, asJSON(request), http.StatusOK, placed}
	}
	get := func(target string, status int, reply string) exchange {
		return exchange{http.MethodGet, target, body{}, status, asJSON(reply)}
	}
	for _, good := range []exchange{
		put(`"tags": {"a": "b"}, "properties": {"apiserverProfile": {"visibility": "Private"}}`),
		get(cluster+query, 200, `{"id": "a", "location": "eastus", "properties": {"apiserverProfile": {"ip": "192.0.2.1"}}}`),
	} {
		if _, err := aro.check(good); err != nil {
			t.Fatalf("a good exchange was refused: %v", err)
		}
	}
	refusesAll(t, aro.check, []brokenExchange{
		{"a property of a later version", put(`"identity": {}`), `"identity" is unsupported`},
		{"a property in another letter case", put(`"properties": {"apiServerProfile": {}}`), `"apiServerProfile" is unsupported`},
		{"an unknown property in a list", put(`"properties": {"ingressProfiles": [{"domain": "a"}]}`), `"domain" is unsupported`},
		{"a value outside its enum", put(`"properties": {"networkProfile": {"outboundType": "LoadBalancer"}}`),
			"/outboundType: value is not one of"},
		{"a wrong type", put(`"properties": {"workerProfiles": [{"count": "3"}]}`), "/count: value must be an integer"},
		{"a tag that is null", put(`"tags": {"a": null}`), "/tags/a"},
		{"an inherited read-only property", put(`"id": "a"`), `readOnly property "id"`},
		{"a read-only object", put(`"systemData": {}`), `readOnly property "systemData"`},
		{"a read-only list", patch(`{"properties": {"workerProfilesStatus": []}}`), `readOnly property "workerProfilesStatus"`},
		{"a read-only property in a list", patch(`{"properties": {"ingressProfiles": [{"ip": "192.0.2.1"}]}}`), `readOnly property "ip"`},
		{"a location in an update", patch(placed.text), `"location" is unsupported`},
		{"no location", get(cluster+query, 200, `{}`), `"location" is missing`},
		{"an unknown state", get(cluster+query, 200, `{"location": "a", "properties": {"provisioningState": "Ready"}}`),
			"/provisioningState: value is not one of"},
		{"a bad time", get(cluster+query, 200, `{"location": "a", "systemData": {"createdAt": "today"}}`), "/createdAt"},
		{"an error without its envelope", get(cluster+query, 404, `{"code": "ResourceNotFound"}`), `"code" is unsupported`},
		{"an unknown status", exchange{method: http.MethodDelete, target: cluster + query, status: 200}, "the status 200 is not declared"},
		{"a body where none is declared", exchange{http.MethodDelete, cluster + query, body{}, 202, placed}, "the reply has a body"},
		{"an unknown method", get(cluster+"/listCredentials"+query, 200, `{}`), "the method is not declared"},
		{"an unknown path", get(cluster+"/credentials"+query, 200, `{}`), "the path is not declared"},
		{"no api-version", get(cluster, 200, placed.text), "the parameter api-version is missing"},
		{"another api-version", get(cluster+"?api-version=2025-07-25", 200, placed.text),
			"the parameter api-version: /: value is not one of"},
		{"a long group name", get(strings.Replace(cluster, "Groups/a", "Groups/"+strings.Repeat("a", 91), 1)+query, 200, placed.text),
			"the parameter resourceGroupName"},
	})
}
