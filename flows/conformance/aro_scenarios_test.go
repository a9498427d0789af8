//go:build conformance

package conformance

import (
	"errors"
	"strings"
	"testing"

	"github.com/shiftwiz/shiftwiz/flows/catalog"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/azure"
)

// aroScenarios together send every call of the ARO client, and also cause each call to be rejected.
var aroScenarios = []struct {
	name string
	bare bool
	play func(*testing.T, product, azureSandbox)
}{
	{"the examples", false, playAROExamples},
	{"a bare subscription", true, playBareSubscription},
	{"a cluster with uncommon settings", false, playUncommonSettings},
	{"a failed install", false, playFailedAROInstall},
	{"refused writes", false, playRefusedWrites},
	{"refused lists", false, playRefusedLists},
}

const sandboxSubscription = "00000000-0000-4000-8000-000000000001"

// credentials requests the password and the kubeconfig, as `shiftwiz credentials` does.
func (p product) credentials(name string) (passwordErr, kubeconfigErr error) {
	offering, run := p.runner.Products[spec.CloudAzure], p.journal(name)
	_, passwordErr = offering.Logins(p.t.Context(), p.runner.Home, run)
	_, kubeconfigErr = offering.Kubeconfig(p.t.Context(), p.runner.Home, run)
	return passwordErr, kubeconfigErr
}

func playAROExamples(t *testing.T, shiftwiz product, _ azureSandbox) {
	for _, file := range []string{"aro", "aro-two-ingresses", "aro-private"} {
		name := shiftwiz.apply(example(t, file)).Name
		must(t, errors.Join(shiftwiz.credentials(name)))
		shiftwiz.imported(name)
		shiftwiz.recovered(example(t, file)).destroy(name)
	}
}

func playBareSubscription(t *testing.T, shiftwiz product, _ azureSandbox) {
	shiftwiz.destroy(shiftwiz.apply(example(t, "aro")).Name)
}

const uncommonSettings = `
apiVersion: shiftwiz/v1
kind: Cluster
name: rare
product: aro
region: eastus
version: "4.19"
domain: rare.example.org
tags: {team: payments, stage: test}
network: {podCIDR: 10.64.0.0/14, serviceCIDR: 172.28.0.0/16}
pools: [{name: worker, machineType: Standard_E8s_v5, replicas: 4, diskGiB: 256}]
azure:
  resourceGroup: Rare_(Group)
  managedResourceGroup: rare-managed
  controlPlaneMachineType: Standard_D16s_v5
  preconfiguredNSG: true
  outboundIPs: 2
  diskEncryptionSet: ` + sharedGroup + `/providers/Microsoft.Compute/diskEncryptionSets/des-shared
  dnsZone: {name: example.org, resourceGroup: rg-dns}
  pullSecret: {file: "$DIR/pull-secret"}
  servicePrincipal: {clientID: $CLIENT, clientSecret: {file: "$DIR/client-secret"}}
`

func playUncommonSettings(t *testing.T, shiftwiz product, box azureSandbox) {
	dir, app := t.TempDir(), box.addToDirectory("/applications", `{"displayName": "rare"}`)
	box.addToDirectory("/servicePrincipals", `{"appId": "`+app.AppID+`"}`)
	renewSecret := func() {
		created := box.addToDirectory("/applications/"+app.ID+"/addPassword", `{"passwordCredential": {"displayName": "rare"}}`)
		writeFile(t, dir, "client-secret", created.SecretText)
	}
	renewSecret()
	writeFile(t, dir, "pull-secret", `{"auths": {"registry.example.org": {"auth": "YTpi"}}}`)
	must(t, errors.Join(box.SetAzureQuota("cores", 200), box.SetAzureQuota("standardDSv5Family", 200)))
	yaml := strings.NewReplacer("$DIR", dir, "$CLIENT", app.AppID).Replace(uncommonSettings)
	shiftwiz.apply(yaml)

	yaml = strings.NewReplacer("team: payments, stage: test", "team: billing", "outboundIPs: 2", "outboundIPs: 3").Replace(yaml)
	shiftwiz.apply(yaml)

	const reason = "the operators did not restart"
	renewSecret()
	must(t, box.FailNextOperation("InternalServerError", reason))
	shiftwiz.applyFailing(yaml, reason)
	shiftwiz.apply(yaml)
	shiftwiz.destroy("rare")
}

func playFailedAROInstall(t *testing.T, shiftwiz product, box azureSandbox) {
	const reason = "the control plane did not start"
	must(t, box.FailNextInstall("DeploymentFailed", reason))
	shiftwiz.applyFailing(example(t, "aro"), reason)
	if passwordErr, kubeconfigErr := shiftwiz.credentials("aro-demo"); passwordErr == nil || kubeconfigErr == nil {
		t.Errorf("a failed cluster has credentials: %v, %v", passwordErr, kubeconfigErr)
	}
	shiftwiz.destroy("aro-demo")
}

// playRefusedWrites removes a quota or a permission after each plan, because preflight would detect it earlier.
func playRefusedWrites(t *testing.T, shiftwiz product, box azureSandbox) {
	yaml := example(t, "aro")
	create := shiftwiz.plan(yaml)
	must(t, box.SetAzureQuota("cores", 4))
	shiftwiz.runFailing(create, "ResourceQuotaExceeded")
	must(t, box.SetAzureQuota("cores", 200))
	shiftwiz.apply(yaml)

	update := shiftwiz.plan(yaml + "tags: {team: payments}\n")
	must(t, box.DenyAzureAction(azure.AROProvider+"/openShiftClusters/write"))
	shiftwiz.runFailing(update, "AuthorizationFailed")

	destroy := shiftwiz.planDestroy("aro-demo")
	must(t, box.DenyAzureAction(azure.AROProvider+"/openShiftClusters/delete"))
	shiftwiz.runFailing(destroy, "AuthorizationFailed")
}

func playRefusedLists(t *testing.T, shiftwiz product, box azureSandbox) {
	withoutARO := catalog.Query{List: spec.ListVersions, Product: spec.ARO,
		Cloud: spec.AzurePublic, Subscription: sandboxSubscription, Region: "westindia"}
	if _, err := shiftwiz.runner.Lookup(t.Context(), withoutARO); !provision.Is(err, provision.Permanent) {
		t.Errorf("the versions of a region without ARO gave %v, want a refusal", err)
	}
	must(t, box.DenyAzureAction(azure.AROProvider+"/openShiftClusters/read"))
	shiftwiz.rejects(example(t, "aro"), "AuthorizationFailed")
}
