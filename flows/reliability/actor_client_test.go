package reliability

import (
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/provision/sandbox"
)

const (
	iamARN     = "arn:aws:iam::123456789012:"
	aroVersion = "2023-11-22"
)

// bystander is an outsider that takes a refusal for an answer: each call then gives an empty text.
type bystander struct{ outsider }

func (b bystander) try(method, address, contentType, body, authorization string) string {
	request, reply := httptest.NewRequestWithContext(b.Context(), method, address, strings.NewReader(body)), httptest.NewRecorder()
	request.Header.Set("Content-Type", contentType)
	request.Header.Set("Authorization", authorization)
	if b.box.ServeHTTP(reply, request); reply.Code >= http.StatusBadRequest {
		return ""
	}
	return reply.Body.String()
}

func (b bystander) ocm(method, path, body string) string {
	token := b.bearer(sandbox.OCMTokenURL, url.Values{"grant_type": {"refresh_token"}, "client_id": {"cloud-services"}, "refresh_token": {sandbox.OCMToken}})
	return b.try(method, sandbox.OCMURL+"/api/clusters_mgmt/v1"+path, asJSON, body, token)
}

// iam takes the parameters as names and values in turn.
func (b bystander) iam(action string, parameters ...string) string {
	form := url.Values{"Action": {action}}
	for pair := range slices.Chunk(parameters, 2) {
		form.Set(pair[0], pair[1])
	}
	return b.try(http.MethodPost, sandbox.AWSEndpoint, asForm, form.Encode(),
		"AWS4-HMAC-SHA256 Credential="+sandbox.AccessKeyID+"/20300101/us-east-1/iam/aws4_request, Signature=0")
}

func (b bystander) azureToken(audience string) string {
	login, _, _ := sandbox.AzureEndpoints("AzurePublicCloud")
	return b.bearer(login+"/"+sandbox.AzureTenantID+"/oauth2/v2.0/token", url.Values{"grant_type": {"client_credentials"},
		"client_id": {sandbox.AzureClientID}, "client_secret": {sandbox.AzureClientSecret}, "scope": {audience + "/.default"}})
}

// arm sends ARO's version to every provider, since the sandbox's others take any.
func (b bystander) arm(method, id, body string) string {
	_, arm, _ := sandbox.AzureEndpoints("AzurePublicCloud")
	return b.try(method, arm+id+"?api-version="+aroVersion, asJSON, body, b.azureToken("https://management.core.windows.net/"))
}

func (b bystander) graph(method, path, body string) string {
	_, _, graph := sandbox.AzureEndpoints("AzurePublicCloud")
	return b.try(method, graph+"/v1.0"+path, asJSON, body, b.azureToken(graph))
}

// graphID gives the object id of the application or service principal with a client id.
func (b bystander) graphID(collection, clientID string) string {
	return flowtest.Field(b.graph(http.MethodGet, "/"+collection+"?$filter="+url.PathEscape("appId eq '"+clientID+"'"), ""), "id")
}

func xmlValues(document, name string) (values []string) {
	for _, match := range regexp.MustCompile("<"+name+">([^<]*)<").FindAllStringSubmatch(document, -1) {
		values = append(values, match[1])
	}
	return values
}

// holdings are resources by holdingKey.
type holdings map[string]sandbox.Resource

func holdingKey(resourceType, id string) string { return resourceType + " " + strings.ToLower(id) }

func (h holdings) add(r sandbox.Resource) { h[holdingKey(r.Type, r.ID)] = r }

func (h holdings) has(key string) bool { return h[key].Type != "" }

// of lists those of the types, in an order that does not depend on generated ids where there are names.
func (h holdings) of(types ...string) []sandbox.Resource {
	all := slices.DeleteFunc(slices.Collect(maps.Values(h)), func(r sandbox.Resource) bool { return !slices.Contains(types, r.Type) })
	slices.SortFunc(all, func(a, b sandbox.Resource) int { return strings.Compare(a.Name+" "+a.ID, b.Name+" "+b.ID) })
	return all
}

// named gives the zero Resource if there is none.
func (h holdings) named(name string, types ...string) sandbox.Resource {
	for _, r := range h.of(types...) {
		if r.Name == name {
			return r
		}
	}
	return sandbox.Resource{}
}

// glance is the inventory, which meets no fault.
func (b bystander) glance() holdings {
	all := holdings{}
	for _, r := range flowtest.Must(b.box.Inventory()) {
		all.add(r)
	}
	return all
}

// survey adds the attachments of the roles with the run's names, each named after its role.
func (b bystander) survey() holdings {
	all := b.glance()
	for _, role := range all.of("role") {
		if !strings.HasPrefix(role.Name, "c-") {
			continue
		}
		for _, policy := range xmlValues(b.iam("ListAttachedRolePolicies", "RoleName", role.Name), "PolicyArn") {
			all.add(sandbox.Resource{Service: "iam", Type: "attachment", ID: role.Name + " " + policy, Name: role.Name})
		}
	}
	return all
}
