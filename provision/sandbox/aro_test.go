package sandbox_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/redhatopenshift/armredhatopenshift"
)

const privateARO = `"apiserverProfile": {"visibility": "Private"}, "ingressProfiles": [{"name": "default", "visibility": "Private"}]`

func TestAROFromCreationToDeletion(t *testing.T) {
	s := startAzure(t, instant).prepareARO()
	before := must(s.Inventory())
	clusters := must(armredhatopenshift.NewOpenShiftClustersClient(subscriptionID, s.credential, s.options))
	var wanted armredhatopenshift.OpenShiftCluster
	check(json.Unmarshal([]byte(s.body("")), &wanted))
	p := must(must(clusters.BeginCreateOrUpdate(t.Context(), "rg-network", "demo", wanted, nil)).
		PollUntilDone(t.Context(), quickly)).Properties
	s.want([]any{p.ProvisioningState, p.ClusterProfile.Version, p.ClusterProfile.ResourceGroupID, p.ApiserverProfile.URL,
		p.ServicePrincipalProfile.ClientSecret, len(p.WorkerProfilesStatus)},
		[]any{"Succeeded", "4.18.34", subscription + "/resourcegroups/aro-demo", "https://api.demo.eastus.aroapp.io:6443/", nil, 3})
	s.want(must(clusters.ListCredentials(t.Context(), "rg-network", "demo", nil)).KubeadminUsername, "kubeadmin")
	log := must(s.Requests())
	s.want(log[len(log)-1].Mutating, false)
	s.want(len(must(clusters.NewListPager(nil).NextPage(t.Context())).Value), 1)
	s.want(s.arm("GET", subscription+"/providers/Microsoft.Compute/locations/eastus/usages", "").at("value.0.currentValue"), "36")
	s.want(strings.HasSuffix(s.arm("GET", sharedVNet+"/subnets/workers", "").at("properties.networkSecurityGroup.id"), "-nsg"), true)
	s.want(s.arm("DELETE", sharedVNet+"/subnets/workers", "").outcome(), "InUseSubnetCannotBeDeleted")

	s.want(s.create("").outcome(), "PropertyChangeNotAllowed")
	for properties, target := range map[string]string{
		workers(`{"count": 4}`):                  "properties.workerProfiles['worker'].count",
		`"apiserverProfile": {"ip": "10.0.0.1"}`: "properties.apiserverProfile.ip",
		`"networkProfile": {"loadBalancerProfile": {"managedOutboundIps": {"count": 2}}}`: "",
	} {
		s.want(s.arm("PATCH", aroClusters+"demo", `{"properties": {`+properties+`}}`).at("error.target"), target)
	}
	update := armredhatopenshift.OpenShiftClusterUpdate{Tags: map[string]*string{"b": new("2")}}
	s.want(must(must(clusters.BeginUpdate(t.Context(), "rg-network", "demo", update, nil)).PollUntilDone(t.Context(), quickly)).Tags,
		update.Tags)

	must(must(clusters.BeginDelete(t.Context(), "rg-network", "demo", nil)).PollUntilDone(t.Context(), quickly))
	s.want(must(s.Inventory()), before)
	s.want(s.arm("GET", sharedVNet+"/subnets/workers", "").at("properties.networkSecurityGroup"), "")
	s.want(s.arm("DELETE", aroClusters+"demo", "").status, 204)
}

func TestARORejectsInvalidRequestsImmediately(t *testing.T) {
	s := startAzure(t, instant).prepareARO()
	check(s.SetAzureQuota("standardDSv5Family", 44))
	const worker = "InvalidParameter workerProfiles['worker']."
	for _, row := range [][2]string{
		{`"colour": "red"`, "InvalidRequestContent "},
		{`"clusterProfile": {"pullSecret": "{"}`, "InvalidParameter clusterProfile.pullSecret"},
		{`"clusterProfile": {"domain": "1a"}`, "InvalidParameter clusterProfile.domain"},
		{`"clusterProfile": {"domain": "demo.westus.aroapp.io"}`, "InvalidParameter clusterProfile.domain"},
		{`"clusterProfile": {"resourceGroupId": "` + networkGroup + `"}`, "InvalidParameter clusterProfile.resourceGroupId"},
		{`"clusterProfile": {"fipsValidatedModules": null}`, "InvalidParameter clusterProfile.fipsValidatedModules"},
		{`"clusterProfile": {"version": "4.19"}`, "InvalidParameter clusterProfile.version"},
		{`"servicePrincipalProfile": {"clientId": "x"}`, "InvalidParameter servicePrincipalProfile.clientId"},
		{`"networkProfile": {"podCidr": "10.128.0.0/19"}`, "InvalidParameter networkProfile.podCidr"},
		{`"networkProfile": {"podCidr": "10.129.0.0/14"}`, "InvalidNetworkAddress networkProfile.podCidr"},
		{`"networkProfile": {"serviceCidr": "100.64.0.0/20"}`, "InvalidCIDRRange networkProfile"},
		{`"networkProfile": {"outboundType": "UserDefinedRouting"}`, "InvalidParameter networkProfile.outboundType"},
		{privateARO + `, "networkProfile": {"outboundType": "UserDefinedRouting", "loadBalancerProfile": {}}`,
			"InvalidParameter networkProfile.loadBalancerProfile"},
		{`"masterProfile": {"vmSize": "Standard_D4s_v5"}`, "InvalidParameter masterProfile.vmSize"},
		{`"masterProfile": {"vmSize": "Standard_D8s_v6"}`, "InvalidParameter masterProfile.vmSize"},
		{`"masterProfile": {"vmSize": "Standard_M128ms"}`, "InvalidParameter masterProfile.VMSize"},
		{`"masterProfile": {"vmSize": "Standard_E64is_v3", "encryptionAtHost": "Enabled"}`,
			"InvalidParameter masterProfile.encryptionAtHost"},
		{`"apiserverProfile": {"visibility": "public"}`, "InvalidParameter apiserverProfile.visibility"},
		{`"ingressProfiles": [{"name": "x", "visibility": "Public"}]`, "InvalidParameter ingressProfiles['x'].name"},
		{`"workerProfiles": []`, "InvalidParameter workerProfiles"},
		{workers(`{"diskSizeGB": 127}`), worker + "diskSizeGB"},
		{workers(`{"count": 51}`), worker + "count"},
		{workers(`{"subnetId": "` + sharedVNet + `/subnets/control-plane"}`), worker + "subnetId"},
		{workers(`{"diskEncryptionSetId": "x"}`), worker + "subnetId"},
		{workers(`{"vmSize": "Standard_F72s_v2"}`), "InvalidParameter workerProfiles[0].VMSize"},
		{workers(`{"count": 4}`), "ResourceQuotaExceeded "},
	} {
		reply := s.create(row[0])
		s.want(reply.outcome()+" "+strings.TrimPrefix(reply.at("error.target"), "properties."), row[1])
	}
	s.want(s.ending(s.create("")), "Succeeded")
	check(s.SetAzureQuota("standardDSv5Family", 100))
	s.want(s.arm("PUT", aroClusters+"duplicate", s.body("")).outcome(), "DuplicateClientID")
	s.want(s.arm("PUT", aroClusters+"duplicate", s.prepareARO().body("")).outcome(), "DuplicateResourceGroup")
	second := `"clusterProfile": {"resourceGroupId": "` + subscription + `/resourceGroups/duplicate"},
		"masterProfile": {"subnetId": "` + sharedVNet + `/subnets/control-plane-2"}, ` +
		workers(`{"subnetId": "`+sharedVNet+`/subnets/workers-2"}`)
	s.want(s.ending(s.arm("PUT", aroClusters+"duplicate", s.prepareARO().body(second))), "DuplicateDomain")
}

func TestAROFailsAfterAcceptingTheRequest(t *testing.T) {
	const diskSet = `{"diskEncryptionSetId": "` + networkGroup + `/providers/Microsoft.Compute/diskEncryptionSets/des-shared"}`
	for _, row := range []struct {
		code, properties string
		spoil            func(aroScene)
	}{
		{"InvalidServicePrincipalCredentials", `"servicePrincipalProfile": {"clientSecret": "wrong"}`, nil},
		{"InvalidServicePrincipalCredentials", "", func(s aroScene) {
			s.graph("POST", "/servicePrincipals/"+s.principalID+"/appRoleAssignments",
				`{"appRoleId": "18a4783c-866b-4cc7-a460-3d5e5662c884"}`)
		}},
		{"InvalidServicePrincipalClaims", "", func(s aroScene) { s.graph("DELETE", "/servicePrincipals/"+s.principalID, "") }},
		{"InvalidServicePrincipalPermissions", "", func(s aroScene) { s.arm("DELETE", s.clusterGrant, "") }},
		{"InvalidServicePrincipalPermissions", `"masterProfile": ` + diskSet + ", " + workers(diskSet), nil},
		{"InvalidResourceProviderPermissions", "", func(s aroScene) { s.arm("DELETE", s.providerGrant, "") }},
		{"InvalidLinkedVNet", workers(`{"subnetId": "` + sharedVNet + `/subnets/none"}`), nil},
		{"InvalidLinkedVNet", `"networkProfile": {"podCidr": "10.28.0.0/14"}`, nil},
		{"InvalidLinkedVNet", `"networkProfile": {"preconfiguredNSG": "Enabled"}`, nil},
		{"ClusterResourceGroupAlreadyExists", `"clusterProfile": {"resourceGroupId": "` + subscription + `/resourceGroups/rg-dns"}`, nil},
		{"InternalServerError", workers(`{"vmSize": "Standard_E20s_v5"}`), nil},
		{"InternalServerError", workers(`{"vmSize": "Standard_E104ids_v5"}`), nil},
		{"InternalServerError", workers(`{"vmSize": "Standard_NC24rs_v3"}`), nil},
		{"DeploymentFailed", `"networkProfile": {"podCidr": "10.128.0.0/18"}, ` + workers(`{"count": 30}`), nil},
		{"DeploymentFailed", workers(`{"count": 28}`), func(s aroScene) {
			s.arm("PUT", sharedVNet+"/subnets/workers", `{"properties": {"addressPrefix": "10.30.2.0/27"}}`)
		}},
		{"DeploymentFailed", "", func(s aroScene) {
			s.arm("PUT", sharedVNet+"/subnets/workers",
				`{"properties": {"addressPrefix": "10.30.2.0/23", "delegations": [{"name": "web"}]}}`)
		}},
		{"Doomed", "", func(s aroScene) { check(s.FailNextInstall("Doomed", "as asked")) }},
	} {
		s := startAzure(t, instant).prepareARO()
		if row.spoil != nil {
			row.spoil(s)
		}
		s.want(s.ending(s.create(row.properties)), row.code)
		s.want(s.arm("PATCH", aroClusters+"demo", "{}").outcome(), "RequestNotAllowed")
		s.want(s.ending(s.arm("DELETE", aroClusters+"demo", "")), "Succeeded")
		s.want(s.count("resource-group"), 4)
	}
}

func TestOneInjectedFailureFailsOneInstall(t *testing.T) {
	s := startAzure(t, instant).prepareARO()
	check(s.FailNextInstall("Doomed", "as asked"))
	s.want(s.status(s.createCluster(s.prepare(), "{}")).State(), "error")
	s.want(s.ending(s.create("")), "Succeeded")
}

func TestAROAllowsOneOperationAtATime(t *testing.T) {
	s := startAzure(t, instant).prepareARO()
	s.tenant = s.at(frozen).azure()
	s.want(s.ending(s.create("")), "Creating")
	for _, reply := range []answer{s.create(""), s.arm("DELETE", aroClusters+"demo", ""),
		s.arm("POST", aroClusters+"demo/listAdminCredentials", "")} {
		s.want(reply.outcome(), "RequestNotAllowed")
	}
	if _, err := s.Kubeconfig("demo"); err == nil || !strings.Contains(err.Error(), "not ready") {
		t.Errorf("got %v", err)
	}
}

func TestAROUpdatesAndDeletionsCanFailAndBeRepeated(t *testing.T) {
	s := startAzure(t, instant).prepareARO()
	s.create("")
	update := func() string { return s.ending(s.arm("PATCH", aroClusters+"demo", "{}")) }
	remove := func() string { return s.ending(s.arm("DELETE", aroClusters+"demo", "")) }
	check(s.FailNextOperation("Doomed", "as asked"))
	s.want([]string{update(), update()}, []string{"Doomed", "Succeeded"})

	check(s.RemoveProviderPrincipal())
	s.want([]string{remove(), update()}, []string{"InternalServerError", "at once: RequestNotAllowed"})
	s.want(s.arm("PUT", aroClusters+"other", s.body("")).status, 500)
	s.arm("POST", subscription+aroProvider+"/register", "")
	s.want(remove(), "InvalidLinkedSubnet")
	s.prepareARO()
	s.want(remove(), "Succeeded")
}
