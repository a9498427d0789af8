package sandbox_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/authorization/armauthorization/v2"
	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/resources/armresources/v3"

	"github.com/shiftwiz/shiftwiz/provision/sandbox"
	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/wire"
)

func TestAStoreWithoutAzureKeepsItsDataAndGainsAPreparedSubscription(t *testing.T) {
	c := start(t, instant)
	id := c.createCluster(c.prepare(), "{}")
	before := must(c.Inventory())

	path := filepath.Join(c.dir, "store.json")
	var stored struct {
		Version int `json:"version"`
		Data    struct {
			AWS, OCM json.RawMessage
		} `json:"data"`
	}
	check(json.Unmarshal(must(os.ReadFile(path)), &stored))
	c.want(stored.Version, 1)
	check(os.WriteFile(path, must(json.Marshal(stored)), 0o600))
	check(os.Remove(filepath.Join(c.dir, "tls.seed")))

	z := c.at(frozen).azure()
	c.want(must(z.Inventory()), before)
	c.want(z.status(id).State(), "ready")
	c.want(z.arm("GET", sharedVNet, "").at("properties.subnets.#"), "4")
}

func TestSignIn(t *testing.T) {
	z := startAzure(t, instant)
	id := z.newIdentity()
	expired := z.graph("POST", "/applications/"+id.objectID+"/addPassword",
		`{"passwordCredential": {"endDateTime": "2020-01-01T00:00:00Z"}}`)
	for _, row := range [][4]string{
		{publicCloud, id.clientID, "wrong", "AADSTS7000215"},
		{publicCloud, id.clientID, expired.at("secretText"), "AADSTS7000222"},
		{governmentCloud, id.clientID, id.secret, "AADSTS700016"},
	} {
		if _, err := z.signInToAzure(row[0], row[1], row[2]).token(armAudience); err == nil || !strings.Contains(err.Error(), row[3]) {
			t.Errorf("got %v, want %s", err, row[3])
		}
	}

	app := z.signInToAzure(publicCloud, id.clientID, id.secret)
	z.want(app.arm("GET", sharedVNet, "").outcome(), "AuthorizationFailed")
	z.want(app.graph("GET", providerFilter, "").outcome(), "Authorization_RequestDenied")
	z.grant(networkGroup, id.principalID)
	z.want(app.arm("GET", sharedVNet, "").outcome(), "200")

	const list, governmentAudience = "/subscriptions?api-version=2022-12-01", "https://management.core.usgovcloudapi.net/"
	_, publicARM, graph := sandbox.AzureEndpoints(publicCloud)
	_, governmentARM, _ := sandbox.AzureEndpoints(governmentCloud)
	government := z.signInToAzure(governmentCloud, sandbox.AzureClientID, sandbox.AzureClientSecret)
	z.want(government.request(governmentAudience, "GET", governmentARM+list, "").at("value.0.subscriptionId"),
		"00000000-0000-4000-8000-000000000002")
	z.want([]int{
		government.request(armAudience, "GET", governmentARM+list, "").status,
		government.request(armAudience, "GET", publicARM+list, "").status,
		z.request(graph, "GET", publicARM+list, "").status, z.request(armAudience, "GET", graph+"/v1.0"+providerFilter, "").status,
	}, []int{401, 401, 401, 401})
	z.want(z.request(armAudience, "GET", publicARM+subscription, "").outcome(), "MissingApiVersionParameter")
}

func TestApplications(t *testing.T) {
	z := startAzure(t, frozen)
	const named, body = "/applications(uniqueName='demo')", `{"displayName": "demo", "tags": ["run=1"]}`
	z.want(z.graph("PATCH", named, body).status, 404)
	app := z.graph("PATCH", named, body, "Prefer", "create-if-missing")
	z.want([]int{app.status, z.graph("PATCH", named, body, "Prefer", "create-if-missing").status}, []int{201, 204})

	byID, principal := "/applications/"+app.at("id"), `{"appId": "`+app.at("appId")+`"}`
	z.want(z.graph("POST", "/servicePrincipals", principal).outcome(), "Authorization_RequestDenied")
	z = z.at(instant).azure()
	z.want(z.graph("POST", "/servicePrincipals", principal).outcome(), "201")
	z.want(z.graph("POST", "/servicePrincipals", principal).outcome(), "Request_MultipleObjectsWithSameKeyValue")

	key := `{"keyId": "` + z.graph("POST", byID+"/addPassword", "{}").at("keyId") + `"}`
	z.want(z.graph("GET", named, "").at("passwordCredentials.0.secretText"), "null")
	z.want([]int{z.count("application"), z.count("password-credential"), z.count("service-principal")}, []int{1, 1, 3})
	z.want([]int{z.graph("POST", byID+"/removePassword", key).status, z.graph("POST", byID+"/removePassword", key).status}, []int{204, 400})

	z.want([]int{z.graph("DELETE", byID, "").status, z.graph("GET", named, "").status}, []int{204, 404})
	z.want([]int{z.count("application"), z.count("service-principal")}, []int{0, 2})
	z.want(z.graph("PATCH", named, body, "Prefer", "create-if-missing").outcome(), "Request_BadRequest")
}

func TestRoleAssignments(t *testing.T) {
	z := startAzure(t, instant)
	id, table := z.newIdentity(), inNetwork+"/routeTables/rt-egress"
	made := z.grant(table, id.principalID)
	for _, row := range [][3]string{
		{made, grantBody(id.principalID), "200"},
		{table + assignments + "/" + wire.UUID(), grantBody(id.principalID), "RoleAssignmentExists"},
		{made, grantBody(z.newIdentity().principalID), "RoleAssignmentUpdateNotPermitted"},
		{table + assignments + "/" + wire.UUID(), grantBody(id.objectID), "PrincipalNotFound"},
		{table + assignments + "/name", grantBody(id.principalID), "InvalidRoleAssignmentId"},
		{table + "2" + assignments + "/" + wire.UUID(), grantBody(id.principalID), "ResourceNotFound"},
	} {
		z.want(z.arm("PUT", row[0], row[1]).outcome(), row[2])
	}
	client := must(armauthorization.NewRoleAssignmentsClient(subscriptionID, z.credential, z.options))
	count := func(scope, filter string) int {
		options := &armauthorization.RoleAssignmentsClientListForScopeOptions{Filter: &filter}
		return len(must(client.NewListForScopePager(scope, options).NextPage(t.Context())).Value)
	}
	z.want([]int{count(table, "atScope()"), count(networkGroup, "atScope()"),
		count(subscription, "principalId%20eq%20'"+id.principalID+"'")}, []int{2, 1, 1})

	z.want(z.ending(z.arm("DELETE", table, "")), "Succeeded")
	z.want(z.count("role-assignment"), 1)
	must(client.DeleteByID(t.Context(), made, nil))
	z.want(z.count("role-assignment"), 0)
}

func TestADeniedActionIsListedAndRefused(t *testing.T) {
	z := startAzure(t, instant)
	const action = "Microsoft.Network/virtualNetworks/subnets/delete"
	check(z.DenyAzureAction(action))
	pager := must(armauthorization.NewPermissionsClient(subscriptionID, z.credential, z.options)).
		NewListForResourcePager("rg-network", "Microsoft.Network", "", "virtualNetworks", "vnet-shared", nil)
	z.want(must(pager.NextPage(t.Context())).Value[0].NotActions, []string{action})
	z.want(z.arm("DELETE", sharedVNet+"/subnets/workers", "").outcome(), "AuthorizationFailed")
	z.want(z.arm("GET", sharedVNet+"/subnets/workers", "").outcome(), "200")
}

func TestABareSubscriptionNeedsItsProvidersRegistered(t *testing.T) {
	z := connect(t, sandbox.Options{Dir: t.TempDir(), Speed: instant, Bare: true}).azure()
	const table = `{"location": "eastus"}`
	z.want(z.arm("PUT", networkGroup, table).outcome(), "201")
	z.want(z.arm("PUT", inNetwork+"/routeTables/rt", table).outcome(), "MissingSubscriptionRegistration")
	z.want(z.arm("GET", subscription+"/providers/Microsoft.Features/providers/Microsoft.Compute/features/EncryptionAtHost", "").
		at("properties.state"), "NotRegistered")
	z.want(z.graph("GET", providerFilter, "").at("value.#"), "0")

	providers := must(armresources.NewProvidersClient(subscriptionID, z.credential, z.options))
	for _, name := range []string{"Microsoft.Network", "microsoft.redhatopenshift"} {
		z.want(must(providers.Register(t.Context(), name, nil)).RegistrationState, "Registering")
		z.want(must(providers.Get(t.Context(), name, nil)).RegistrationState, "Registered")
	}
	z.want(z.arm("PUT", inNetwork+"/routeTables/rt", table).outcome(), "201")
	z.want(z.graph("GET", providerFilter, "").at("value.#"), "1")
}

func TestListsArePaged(t *testing.T) {
	z := startAzure(t, instant)
	first := z.arm("GET", subscription+"/providers/Microsoft.Compute/skus?$filter=location%20eq%20'eastus'", "")
	second := z.request(armAudience, "GET", first.at("nextLink"), "")
	z.want([]string{first.at("value.#"), second.at("value.0.resourceType"), second.at("nextLink")}, []string{"100", "virtualMachines", ""})
}

func TestDeletingAGroupDeletesItsResources(t *testing.T) {
	s := startAzure(t, instant).prepareARO()
	groups := must(armresources.NewResourceGroupsClient(subscriptionID, s.credential, s.options))
	remove := func(name string) error {
		return errOf(must(groups.BeginDelete(t.Context(), name, nil)).PollUntilDone(t.Context(), quickly))
	}
	must(groups.CreateOrUpdate(t.Context(), "Other", armresources.ResourceGroup{Location: new("East US")}, nil))
	s.want(s.ending(s.arm("PUT", subscription+"/resourcegroups/other"+aroProvider+"/openShiftClusters/demo", s.body(""))), "Succeeded")
	s.want(s.arm("GET", subscription+"/resourceGroups/OTHER/resources", "").at("value.0.name"), "demo")
	s.wantAzureCode(errOf(groups.BeginDelete(t.Context(), "aro-demo", nil)), "DenyAssignmentAuthorizationFailed")
	s.wantAzureCode(remove("rg-network"), "ResourceGroupDeletionBlocked")

	check(remove("other"))
	check(remove("rg-network"))
	s.want([]int{s.count("aro-cluster"), s.count("vnet-subnet"), s.count("resource-group"), s.count("role-assignment")}, []int{0, 0, 3, 2})
}
