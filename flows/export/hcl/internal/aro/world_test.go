package aro_test

import (
	"encoding/json"
	"log/slog"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/shiftwiz/shiftwiz/flows"
	product "github.com/shiftwiz/shiftwiz/flows/aro"
	"github.com/shiftwiz/shiftwiz/flows/export"
	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision/azure"
	"github.com/shiftwiz/shiftwiz/provision/kube"
	"github.com/shiftwiz/shiftwiz/provision/sandbox"
	"github.com/shiftwiz/shiftwiz/state"
)

const (
	guid        = "00000000-0000-4000-8000-000000000001"
	otherGUID   = "00000000-0000-4000-8000-000000000002"
	sharedGroup = "/subscriptions/" + guid + "/resourceGroups/rg-network"
	sharedVnet  = sharedGroup + "/providers/Microsoft.Network/virtualNetworks/vnet-shared"
	sharedTable = sharedGroup + "/providers/Microsoft.Network/routeTables/rt-egress"
	sharedSet   = sharedGroup + "/providers/Microsoft.Compute/diskEncryptionSets/des-shared"

	inSharedVnet     = "controlPlaneSubnet: " + sharedVnet + "/subnets/control-plane, workerSubnet: " + sharedVnet + "/subnets/workers"
	alsoInSharedVnet = "controlPlaneSubnet: " + sharedVnet + "/subnets/control-plane-2, workerSubnet: " + sharedVnet + "/subnets/workers-2"
	inPublicZone     = "dnsZone: {name: example.org, resourceGroup: rg-dns}"
	inPrivateZone    = "dnsZone: {name: corp.example.org, resourceGroup: rg-dns, private: true}"
)

func TestMain(m *testing.M) {
	// With either of these, the sign-in library may ask the metadata address.
	flowtest.Must(0, os.Unsetenv("AZURE_REGIONAL_AUTHORITY_NAME"))
	flowtest.Must(0, os.Unsetenv("MSAL_FORCE_REGION"))
	os.Exit(m.Run())
}

type world struct {
	*flowtest.World
	box *sandbox.Sandbox
}

func newWorld(t *testing.T) *world {
	t.Helper()
	options := sandbox.Options{Dir: t.TempDir(), Speed: flowtest.Must(sandbox.ParseSpeed("instant"))}
	w, network := &world{box: flowtest.Must(sandbox.Open(options))}, flowtest.Must(sandbox.Connect(options))
	t.Cleanup(func() { flowtest.Must(0, network.Close()) })
	w.World = flowtest.New(t, flowtest.Over(w.box, func(flowtest.Call) string { return "" }))
	w.Runner = w.NewHome(nil, product.New(func(cloud spec.AzureCloud) (product.Clouds, error) {
		var at azure.Endpoints
		at.Login, at.ARM, at.Graph = sandbox.AzureEndpoints(string(cloud))
		login := azure.Login{Tenant: sandbox.AzureTenantID, ClientID: sandbox.AzureClientID,
			Secret: state.NewSecret(sandbox.AzureClientSecret)}
		return product.Clouds{Azure: azure.Static(string(cloud), at, login, w),
			Kube: kube.Access{Dial: network.Dial, Roots: network.Roots()}}, nil
	}, slog.New(slog.DiscardHandler)))
	return w
}

func cluster(name, rest string) spec.Spec {
	if !strings.Contains(rest, "region:") {
		rest += "\nregion: eastus"
	}
	text := "apiVersion: shiftwiz/v1\nkind: Cluster\nproduct: aro\nname: " + name + "\n" + rest
	return flowtest.Must(spec.Load(name, strings.NewReader(text), "")).Spec
}

// existing applies a spec, and describes what that created.
func (w *world) existing(s spec.Spec) export.Subject {
	w.Helper()
	status := w.Apply(s)
	if status.Phase == state.PhaseWaiting {
		// With a custom domain, the cluster's certificate is its own.
		w.Kubeconfig = w.file(string(flowtest.Must(w.box.Kubeconfig(s.Name))))
		status = w.Resume(s.Name)
	}
	w.Expect(status, state.PhaseReady)
	return flowtest.Must(export.Existing(flowtest.Must(w.Home.Read(s.Name))))
}

func fromScratch(s export.Subject) export.Subject {
	typed, resolved, err := flows.StoredSpecs(s.Run)
	return flowtest.Must(export.FromScratch(typed, resolved), err)
}

// call reaches ARM or Graph as someone other than shiftwiz would.
func (w *world) call(method, link, audience, body string) string {
	w.Helper()
	login, _, _ := sandbox.AzureEndpoints(string(spec.AzurePublic))
	form := url.Values{"grant_type": {"client_credentials"}, "client_id": {sandbox.AzureClientID},
		"client_secret": {sandbox.AzureClientSecret}, "scope": {audience + "/.default"}}
	return w.Outsider(login+"/"+sandbox.AzureTenantID+"/oauth2/v2.0/token", form, method, link, body)
}

func (w *world) put(id, version, body string) {
	w.Helper()
	_, arm, _ := sandbox.AzureEndpoints(string(spec.AzurePublic))
	w.call(http.MethodPut, arm+id+"?api-version="+version, "https://management.core.windows.net/", body)
}

// ownPrincipal creates an application as a user would.
func (w *world) ownPrincipal() (clientID, secret string) {
	_, _, graph := sandbox.AzureEndpoints(string(spec.AzurePublic))
	post := func(path, body string) string { return w.call(http.MethodPost, graph+"/v1.0"+path, graph, body) }
	var app struct{ ID, AppID string }
	flowtest.Must(0, json.Unmarshal([]byte(post("/applications", `{"displayName":"theirs"}`)), &app))
	post("/servicePrincipals", `{"appId":"`+app.AppID+`"}`)
	return app.AppID, flowtest.Field(post("/applications/"+app.ID+"/addPassword", `{"passwordCredential":{}}`), "secretText")
}

func (w *world) file(text string) string {
	path := filepath.Join(w.TempDir(), "file")
	flowtest.Must(0, os.WriteFile(path, []byte(text), 0o600))
	return path
}

// secret saves a secret in a file, and returns the spec's reference to it.
func (w *world) secret(text string) string { return "{file: '" + w.file(text) + "'}" }
