package aro_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/state"
)

const pullSecret = `{"auths":{"images.example.org":{"auth":"cHVsbC1zZWNyZXQtdmFsdWU="}}}`

func TestTheExamplesApplyPlanEmptyAndDestroyClean(t *testing.T) {
	t.Parallel()
	for name, sent := range map[string][]string{
		"aro":               {`"location":"eastus"`, `"count":3`, `"diskSizeGB":128`, `"fipsValidatedModules":"Disabled"`},
		"aro-two-ingresses": {`"ingressProfiles":[{"name":"default","visibility":"Public"}]`},
		"aro-private": {`"fipsValidatedModules":"Enabled"`, `"encryptionAtHost":"Enabled"`, `"outboundType":"UserDefinedRouting"`,
			`"apiserverProfile":{"visibility":"Private"}`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w, s, body := newWorld(t), flowtest.Example(name), ""
			w.recordCreate(&body)
			out := w.Ready(s).Outputs
			w.Mentions(body, sent...)
			if !strings.HasPrefix(out.APIURL, "https://api.") || out.Ingress["default"].Address == "" {
				t.Errorf("the outputs are %+v", out)
			}
			secret := flowtest.Field(body, "clientSecret")
			files := w.filesWith(secret)
			if len(files) != 1 || flowtest.Must(os.Stat(filepath.Join(w.Home.Dir(), files[0]))).Mode().Perm() != 0o600 {
				t.Errorf("the client secret is in %v", files)
			}
			writes := len(w.Writes())
			if w.Ready(s); len(w.Writes()) != writes {
				t.Errorf("a second apply wrote %v", w.Writes()[writes:])
			}
			if w.Clean(s.Name); len(w.filesWith(secret)) > 0 {
				t.Error("the client secret outlives the run")
			}
		})
	}
}

func TestAnEmptySubscriptionGetsItsProvidersAndKeepsThem(t *testing.T) {
	t.Parallel()
	w, s := openWorld(t, "instant", true), cluster("c", "version: 4.19")
	w.Inject(flowtest.When(func(c flowtest.Call) bool {
		return about(http.MethodGet, "/openshiftversions")(c) && w.count("/register") == 0
	},
		armError(http.StatusBadRequest, "InvalidSubscriptionState", "Request is not allowed in unregistered subscription.")))
	w.Mentions(w.warnings(w.Plan(s)), "the version cannot be checked until")
	if p := w.Plan(s); strings.Contains(fmt.Sprint(p.Changes), "aro-provider") {
		t.Errorf("the plan would make the provider's principal: %v", p.Changes)
	}
	w.Ready(s)
	w.Mentions(w.arm(http.MethodGet, clusterID("c"), "2023-11-22", ""), `"version":"4.19.24"`)
	if n := w.count("/register"); n != 4 {
		t.Errorf("%d providers were registered", n)
	}
	w.Expect(w.Destroy("c"), state.PhaseDestroyed)
	left := flowtest.Without(w.Inventory(), w.Before)
	if len(left) != 1 || w.Resources("service-principal")[0].Name != "Azure Red Hat OpenShift RP" {
		t.Errorf("left over: %v", left)
	}
}

func TestLessCommonSettingsApplyAndDestroy(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		rest   string
		counts []string
	}{
		"all created by shiftwiz": {"azure: {routeTable: egress, preconfiguredNSG: true, diskEncryptionSet: " + sharedSet +
			", managedResourceGroup: ARO-Managed}",
			[]string{"8 role-assignment", "3 azure-route-table", "1 network-security-group", "2 security-rule"}},
		"an existing route table": {"azure: {routeTable: " + sharedTable + "}", []string{"4 role-assignment", "2 azure-route-table"}},
		"existing subnets": {"azure: {resourceGroup: rg-network, " + inSharedVnet + "}",
			[]string{"1 virtual-network", "4 vnet-subnet"}},
		"one of each":     {workersIn("10.30.8.0/24"), []string{"1 virtual-network", "5 vnet-subnet"}},
		"a custom domain": {"domain: aro.example.org\nazure: {" + inPublicZone + "}", []string{"2 record-set"}},
		"a private zone": {"domain: aro.corp.example.org\napi: {visibility: Private}\nazure: {" + inPrivateZone + "}",
			[]string{"2 record-set", "1 vnet-link"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			w.Ready(cluster("c", c.rest))
			w.Mentions(w.Counts(), c.counts...)
			w.Clean("c")
		})
	}
}

func TestAPullSecretInAnyEncodingIsSentOnceAndNeverStored(t *testing.T) {
	t.Parallel()
	w, sent := newWorld(t), ""
	w.recordCreate(&sent)
	path := w.file("pull.txt", flowtest.Must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(pullSecret+"\r\n")))
	s := cluster("c", "azure: {pullSecret: {file: "+path+"}}")
	w.Ready(s)
	w.Mentions(sent, fmt.Sprintf(`"pullSecret":%q`, pullSecret))
	if files := w.filesWith("cHVsbC1zZWNyZXQ"); len(files) > 0 {
		t.Errorf("it is in %v", files)
	}
	w.file("pull.txt", "\ufeff"+strings.ReplaceAll(pullSecret, ":{", ": {\n  "))
	if warnings := w.warnings(w.Plans(s)); warnings != "" {
		t.Errorf("another layout gives %s", warnings)
	}
	w.file("pull.txt", strings.Replace(pullSecret, "images", "other", 1))
	w.Refused(s, "ARO's API cannot change it; set it with `oc set data")
	w.Plans(cluster("c", ""))
	flowtest.Must(0, os.Remove(path))
	w.Plans(s)
	w.Refused(cluster("c", "azure: {pullSecret: {file: "+path+"-new}}"), "the last apply did not use that variable or file")
}

func TestTagsChangeInPlaceAndOthersStay(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Ready(cluster("c", "tags: {team: a, Stage: dev}"))
	// Like az aro update --tags, this drops shiftwiz's tags.
	w.arm(http.MethodPatch, clusterID("c"), "2023-11-22", `{"tags":{"audit":"theirs","stage":"dev","team":"a"}}`)
	s := cluster("c", "tags: {team: b}")
	w.Plans(s, "update resource-group/rg-c tags.stage tags.team", "update vnet/c-vnet tags.stage tags.team",
		"update cluster/c tags.shiftwiz-name tags.shiftwiz-run tags.stage tags.team")
	w.Ready(s)
	want := fmt.Sprintf("map[audit:theirs shiftwiz-name:c shiftwiz-run:%s team:b]", flowtest.Must(w.Home.Read("c")).RunID)
	if got := fmt.Sprint(w.Resources("aro-cluster")[0].Tags); got != want || w.count("PUT", "openShiftClusters") != 1 {
		t.Errorf("got %s after %v", got, w.Writes())
	}
	w.Clean("c")
}

func TestANewSecurityGroupOpensOnlyPublicEndpoints(t *testing.T) {
	t.Parallel()
	const private = "azure: {routeTable: egress, preconfiguredNSG: true}\ningress:\n  - {name: default, visibility: Private}\n"
	w := newWorld(t)
	w.Ready(cluster("c", private))
	w.Mentions(w.Counts(), "1 security-rule")
	s := cluster("c", private+"  - {name: shop, domain: shop.example.org, routeSelector: shop}")
	w.Plans(s, "create security-rule/ingress", "create ingress/shop")
	w.Ready(s)
	w.Ready(cluster("c", private+"tags: {team: a}"))
	if w.Mentions(w.Counts(), "1 security-rule"); w.Resources("network-security-group")[0].Tags["team"] != "a" {
		t.Errorf("the group is %v", w.Resources("network-security-group"))
	}
	w.Clean("c")
}

func TestTheUsersOwnSecretChangesInPlace(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	id, newSecret := w.ownPrincipal()
	first, second := newSecret(), newSecret()
	w.Before = w.Inventory()
	path := w.file("secret", "wrong-secret-value")
	s := cluster("c", withPrincipal(strings.ToUpper(id), path))
	w.Refused(s, "azure.servicePrincipal.clientSecret: the service principal cannot sign in: AADSTS7000215")
	w.file("secret", first+"\n")
	w.Ready(s)
	w.Refused(cluster("d", withPrincipal(id, path)), "cluster c has this service principal")

	w.file("secret", second)
	w.Plans(s, "update cluster/c servicePrincipal.clientSecret")
	flowtest.Must(0, w.box.FailNextOperation("InvalidServicePrincipalCredentials", "No good: "+second))
	status := w.Expect(w.Apply(s), state.PhaseFailed, "InvalidServicePrincipalCredentials: No good: [redacted]", "shiftwiz resume c")
	if files := append(w.filesWith(first), w.filesWith(second)...); len(files) > 0 {
		t.Errorf("a secret is in %v; %+v", files, status.Next)
	}
	w.Expect(w.Resume("c"), state.PhaseReady)
	w.Plans(s)

	flowtest.Must(0, os.Remove(path))
	w.Mentions(w.warnings(w.Plans(s)), "assumes that the secret is unchanged")
	s.Azure.ServicePrincipal.ClientSecret.File += "-new"
	w.Refused(s, "clientSecret: its file does not exist, and the last apply did not use that variable or file")
	w.Clean("c")
}

func TestSwitchingToTheUsersPrincipalDeletesTheGeneratedOne(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	id, newSecret := w.ownPrincipal()
	path := w.file("secret", newSecret())
	w.Before = w.Inventory()
	w.Ready(cluster("c", ""))
	w.Ready(cluster("c", withPrincipal(id, path)))
	w.Mentions(w.arm(http.MethodGet, clusterID("c"), "2023-11-22", ""), id)
	w.Mentions(w.Counts(), "1 application", "2 role-assignment")
	w.Clean("c")
}

func TestAnExpiringSecretIsRenewedAndADeletedApplicationIsRecreated(t *testing.T) {
	t.Parallel()
	w, s := newWorld(t), cluster("c", "")
	w.Ready(s)
	old := w.Resources("password-credential")[0].ID
	w.Inject(flowtest.When(about(http.MethodGet, "/applications/"), flowtest.Rewrite(`"endDateTime":"20`, `"endDateTime":"19`)))
	p := w.Plans(s, "create client-secret/shiftwiz-c", "update cluster/c servicePrincipal.clientSecret")
	w.Expect(w.Operate(p), state.PhaseReady)
	w.Inject(nil)
	w.Plans(s)
	w.Mentions(fmt.Sprint(w.Resources("password-credential")), old)

	w.Later()
	w.graph(http.MethodDelete, "/applications/"+w.Resources("application")[0].ID, "")
	w.Ready(s)
	w.Mentions(w.Counts(), "1 application", "2 role-assignment")
	w.Clean("c")
}

func TestWhatAROCannotChangeIsRefusedByField(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Ready(cluster("c", "version: 4.19.20\nfips: true"))
	for rest, want := range map[string]string{
		"pools: [{name: w, replicas: 4}]":                 "pools[0].replicas: cannot change from 3 to 4: ARO's API changes only",
		"fips: false":                                     "fips: cannot change from true to false",
		"ingress: [{name: default, visibility: Private}]": "ingress[0].visibility: cannot change from Public to Private",
		"domain: other":                                   "domain: cannot change",
		"network: {podCIDR: 10.132.0.0/14}":               "podCIDR: cannot change",
		"version: 4.20":                                   "the cluster runs version 4.19.20, and ARO's API cannot upgrade it to 4.20",
		"region: westus2":                                 `c was created with region "eastus", not "westus2"`,
	} {
		w.Refused(cluster("c", rest), want)
	}
	for _, rest := range []string{"", "version: 4.19", "version: 4.18.26", "pools: [{name: other}]"} {
		w.Plans(cluster("c", rest))
	}
}

// Azure returns ids in any letter case, and people type them in any case too.
func TestLetterCaseAndDisplayNamesAreNoDiff(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Inject(flowtest.Edit(func(body []byte) []byte {
		return []byte(strings.NewReplacer("/resourceGroups/rg-network/", "/resourcegroups/RG-NETWORK/", "/resourceGroups/Net-RG",
			"/resourcegroups/net-rg",
			`"location":"eastus"`, `"location":"EastUS"`).Replace(string(body)))
	}))
	typed := cluster("c", "region: East US\nazure: {resourceGroup: Net-RG, controlPlaneMachineType: standard_d8s_V5, "+
		strings.ReplaceAll(inSharedVnet, "resourceGroups/rg-network/providers/Microsoft.Network",
			"resourcegroups/rg-network/providers/microsoft.network")+"}")
	w.Ready(typed)
	resolved := w.Plans(cluster("c", "azure: {resourceGroup: net-rg, "+strings.ReplaceAll(inSharedVnet, "rg-network",
		"RG-Network")+"}")).Resolved
	a := resolved.Azure
	if resolved.Region != "eastus" || a.ResourceGroup != "Net-RG" || a.WorkerSubnet != sharedVnet+"/subnets/workers" ||
		a.ControlPlaneMachineType != "Standard_D8s_v5" {
		t.Errorf("the resolved spec has %s, %+v", resolved.Region, a)
	}
	w.Clean("c")
}
