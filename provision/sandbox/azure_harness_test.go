package sandbox_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/arm"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/cloud"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"

	"github.com/shiftwiz/shiftwiz/provision/sandbox"
	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/wire"
)

const (
	publicCloud     = "AzurePublicCloud"
	governmentCloud = "AzureUSGovernmentCloud"
	armAudience     = "https://management.core.windows.net/"

	subscriptionID = "00000000-0000-4000-8000-000000000001"
	subscription   = "/subscriptions/" + subscriptionID
	networkGroup   = subscription + "/resourceGroups/rg-network"
	inNetwork      = networkGroup + "/providers/Microsoft.Network"
	sharedVNet     = inNetwork + "/virtualNetworks/vnet-shared"
	publicZone     = subscription + "/resourceGroups/rg-dns/providers/Microsoft.Network/dnsZones/example.org"
	privateZone    = subscription + "/resourceGroups/rg-dns/providers/Microsoft.Network/privateDnsZones/corp.example.org"
	aroProvider    = "/providers/Microsoft.RedHatOpenShift"
	aroClusters    = networkGroup + aroProvider + "/openShiftClusters/"
	assignments    = "/providers/Microsoft.Authorization/roleAssignments"

	networkContributor = "/providers/Microsoft.Authorization/roleDefinitions/4d97b98b-1d4f-4787-a291-c67834d212e7"
	providerFilter     = "/servicePrincipals?$filter=appId%20eq%20'f1dd0a37-89c6-4e07-bcd1-ffd3d43d8875'"
)

var quickly = &runtime.PollUntilDoneOptions{Frequency: time.Millisecond}

// tenant is a client that has signed in to the public cloud.
type tenant struct {
	*client
	credential azcore.TokenCredential
	options    *arm.ClientOptions
}

func startAzure(t *testing.T, speed sandbox.Speed) *tenant { return start(t, speed).azure() }

func (c *client) azure() *tenant {
	return c.signInToAzure(publicCloud, sandbox.AzureClientID, sandbox.AzureClientSecret)
}

func (c *client) signInToAzure(name, clientID, secret string) *tenant {
	login, endpoint, _ := sandbox.AzureEndpoints(name)
	options := azcore.ClientOptions{Transport: c.http, Retry: policy.RetryOptions{MaxRetries: -1}, Cloud: cloud.Configuration{
		ActiveDirectoryAuthorityHost: login,

		Services: map[cloud.ServiceName]cloud.ServiceConfiguration{cloud.ResourceManager: {Endpoint: endpoint, Audience: armAudience}},
	}}
	credential := must(azidentity.NewClientSecretCredential(sandbox.AzureTenantID, clientID, secret,
		&azidentity.ClientSecretCredentialOptions{ClientOptions: options, DisableInstanceDiscovery: true}))
	return &tenant{c, credential, &arm.ClientOptions{ClientOptions: options, DisableRPRegistration: true}}
}

func (z *tenant) token(audience string) (string, error) {
	token, err := z.credential.GetToken(z.Context(), policy.TokenRequestOptions{Scopes: []string{audience + "/.default"}})
	return token.Token, err
}

// answer is a reply whose body has been read.
type answer struct {
	status int
	header http.Header
	body   json.RawMessage
}

// at is the text of the value at a dotted path, or empty. The last name may be # for a length.
func (a answer) at(path string) string {
	value := a.body
	for name := range strings.SplitSeq(path, ".") {
		var object map[string]json.RawMessage
		var array []json.RawMessage
		index, err := strconv.Atoi(name)
		switch isArray := json.Unmarshal(value, &array) == nil; {
		case name == "#":
			return strconv.Itoa(len(array))
		case isArray && err == nil && index < len(array):
			value = array[index]
		case json.Unmarshal(value, &object) == nil:
			value = object[name]
		default:
			return ""
		}
	}
	text := string(value)
	_ = json.Unmarshal(value, &text) // What is no string stays as it is.
	return text
}

// outcome is the error's code, or else the status.
func (a answer) outcome() string { return cmp.Or(a.at("error.code"), strconv.Itoa(a.status)) }

func (z *tenant) request(audience, method, url, body string, headers ...string) answer {
	request := must(http.NewRequestWithContext(z.Context(), method, url, bytes.NewBufferString(body)))
	request.Header.Set("Authorization", "Bearer "+must(z.token(audience)))
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := z.http.Do(request)
	check(err)
	raw := must(io.ReadAll(response.Body))
	check(response.Body.Close())
	return answer{response.StatusCode, response.Header, raw}
}

// arm makes a call with a body that the SDKs might not allow.
func (z *tenant) arm(method, path, body string) answer {
	_, endpoint, _ := sandbox.AzureEndpoints(publicCloud)
	path, query, _ := strings.Cut(path, "?")
	return z.request(armAudience, method, endpoint+path+"?api-version=2023-11-22&"+query, body)
}

func (z *tenant) graph(method, path, body string, headers ...string) answer {
	_, _, endpoint := sandbox.AzureEndpoints(publicCloud)
	return z.request(endpoint, method, endpoint+"/v1.0"+path, body, headers...)
}

// ending returns the error code, or the final status, of the operation that a reply started.
func (z *tenant) ending(a answer) string {
	url := a.header.Get("Azure-AsyncOperation")
	if url == "" {
		return "at once: " + a.outcome()
	}
	status := z.request(armAudience, "GET", url, "")
	return cmp.Or(status.at("error.code"), status.at("status"))
}

func (z *tenant) wantAzureCode(err error, code string) {
	z.Helper()
	if failure, ok := errors.AsType[*azcore.ResponseError](err); !ok || failure.ErrorCode != code {
		z.Errorf("got %v, want the Azure error %s", err, code)
	}
}

// identity is an application with a secret and a service principal.
type identity struct{ objectID, clientID, secret, principalID string }

func (z *tenant) newIdentity() identity {
	app := z.graph("POST", "/applications", `{"displayName": "cluster"}`)
	return identity{
		app.at("id"), app.at("appId"), z.graph("POST", "/applications/"+app.at("id")+"/addPassword", "{}").at("secretText"),
		z.graph("POST", "/servicePrincipals", `{"appId": "`+app.at("appId")+`"}`).at("id"),
	}
}

func grantBody(principalID string) string {
	return `{"properties": {"principalId": "` + principalID + `", "roleDefinitionId": "` + networkContributor + `"}}`
}

func (z *tenant) grant(scope, principalID string) string {
	return z.arm("PUT", scope+assignments+"/"+wire.UUID(), grantBody(principalID)).at("id")
}

// aroScene contains everything that a cluster in the shared vnet needs.
type aroScene struct {
	*tenant
	identity
	clusterGrant, providerGrant string
}

func (z *tenant) prepareARO() aroScene {
	id := z.newIdentity()
	return aroScene{z, id, z.grant(sharedVNet, id.principalID), z.grant(sharedVNet, z.graph("GET", providerFilter, "").at("value.0.id"))}
}

func workers(patch string) string {
	return `"workerProfiles": [` + string(merge([]byte(`{"name": "worker", "vmSize": "Standard_D4s_v5", "diskSizeGB": 128, "count": 3,
		"encryptionAtHost": "Disabled", "subnetId": "`+sharedVNet+`/subnets/workers"}`), []byte(patch))) + `]`
}

// body returns a valid cluster, with some properties overridden.
func (s aroScene) body(properties string) string {
	return string(merge([]byte(`{"location": "eastus", "tags": {"a": "1"}, "properties": {
		"clusterProfile": {"domain": "demo", "resourceGroupId": "`+subscription+`/resourceGroups/ARO-demo",
			"fipsValidatedModules": "Disabled"},
		"servicePrincipalProfile": {"clientId": "`+s.clientID+`", "clientSecret": "`+s.secret+`"},
		"networkProfile": {"podCidr": "10.128.0.0/14", "serviceCidr": "172.30.0.0/16"},
		"masterProfile": {"vmSize": "Standard_D8s_v5", "encryptionAtHost": "Disabled", "subnetId": "`+sharedVNet+`/subnets/control-plane"},
		"apiserverProfile": {"visibility": "Public"},
		"ingressProfiles": [{"name": "default", "visibility": "Public"}], `+workers("{}")+`}}`),
		[]byte(`{"properties": {`+properties+`}}`)))
}

func (s aroScene) create(properties string) answer {
	return s.arm("PUT", aroClusters+"demo", s.body(properties))
}
