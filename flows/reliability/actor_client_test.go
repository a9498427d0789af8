package reliability

import (
	"maps"
	"net/http"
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

// actorClient is an outsider that tolerates errors: a rejected call returns an empty string.
type actorClient struct{ outsider }

func (b actorClient) try(method, address, contentType, body, authorization string) string {
	reply := b.exchange(method, address, contentType, body, authorization)
	if reply.Code >= http.StatusBadRequest {
		return ""
	}
	return reply.Body.String()
}

func (b actorClient) ocm(method, path, body string) string {
	token := b.bearer(ocmSignIn())
	return b.try(method, sandbox.OCMURL+"/api/clusters_mgmt/v1"+path, asJSON, body, token)
}

// iam calls an IAM action. The parameters alternate between names and values.
func (b actorClient) iam(action string, parameters ...string) string {
	form := url.Values{"Action": {action}}
	for pair := range slices.Chunk(parameters, 2) {
		form.Set(pair[0], pair[1])
	}
	return b.try(http.MethodPost, sandbox.AWSEndpoint, asForm, form.Encode(),
		"AWS4-HMAC-SHA256 Credential="+sandbox.AccessKeyID+"/20300101/us-east-1/iam/aws4_request, Signature=0")
}

// arm sends ARO's API version to every provider, because the sandbox's other providers accept any version.
func (b actorClient) arm(method, id, body string) string {
	_, arm, _ := sandbox.AzureEndpoints("AzurePublicCloud")
	return b.try(method, arm+id+"?api-version="+aroVersion, asJSON, body, b.bearer(azureSignIn(armAudience)))
}

func (b actorClient) graph(method, path, body string) string {
	_, _, graph := sandbox.AzureEndpoints("AzurePublicCloud")
	return b.try(method, graph+"/v1.0"+path, asJSON, body, b.bearer(azureSignIn(graph)))
}

// graphID returns the object id of the application or service principal with a client id.
func (b actorClient) graphID(collection, clientID string) string {
	return flowtest.Field(b.graph(http.MethodGet, "/"+collection+"?$filter="+url.PathEscape("appId eq '"+clientID+"'"), ""), "id")
}

func xmlValues(document, name string) (values []string) {
	for _, match := range regexp.MustCompile("<"+name+">([^<]*)<").FindAllStringSubmatch(document, -1) {
		values = append(values, match[1])
	}
	return values
}

// resourceSet stores resources by resourceKey.
type resourceSet map[string]sandbox.Resource

func resourceKey(resourceType, id string) string { return resourceType + " " + strings.ToLower(id) }

func (h resourceSet) add(r sandbox.Resource) { h[resourceKey(r.Type, r.ID)] = r }

func (h resourceSet) has(key string) bool { return h[key].Type != "" }

// of lists the resources of the given types. It sorts by name first, so that generated ids rarely affect the order.
func (h resourceSet) of(types ...string) []sandbox.Resource {
	all := slices.DeleteFunc(slices.Collect(maps.Values(h)), func(r sandbox.Resource) bool { return !slices.Contains(types, r.Type) })
	slices.SortFunc(all, func(a, b sandbox.Resource) int { return strings.Compare(a.Name+" "+a.ID, b.Name+" "+b.ID) })
	return all
}

// named returns the zero Resource if there is no match.
func (h resourceSet) named(name string, types ...string) sandbox.Resource {
	for _, r := range h.of(types...) {
		if r.Name == name {
			return r
		}
	}
	return sandbox.Resource{}
}

// snapshot returns the sandbox's inventory, which faults do not affect.
func (b actorClient) snapshot() resourceSet {
	all := resourceSet{}
	for _, r := range flowtest.Must(b.box.Inventory()) {
		all.add(r)
	}
	return all
}

// fullSnapshot also includes the policy attachments of the roles that have the run's prefix. Each is named after its role.
func (b actorClient) fullSnapshot() resourceSet {
	all := b.snapshot()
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
