package aro_test

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"log/slog"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/aro"
	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision/azure"
	"github.com/shiftwiz/shiftwiz/provision/kube"
	"github.com/shiftwiz/shiftwiz/provision/sandbox"
	"github.com/shiftwiz/shiftwiz/state"
)

const (
	subscription = "/subscriptions/00000000-0000-4000-8000-000000000001"
	sharedGroup  = subscription + "/resourceGroups/rg-network"
	sharedVnet   = sharedGroup + "/providers/Microsoft.Network/virtualNetworks/vnet-shared"
	sharedTable  = sharedGroup + "/providers/Microsoft.Network/routeTables/rt-egress"
	sharedSet    = sharedGroup + "/providers/Microsoft.Compute/diskEncryptionSets/des-shared"
	publicZone   = subscription + "/resourceGroups/rg-dns/providers/Microsoft.Network/dnsZones/example.org"

	inSharedVnet     = "controlPlaneSubnet: " + sharedVnet + "/subnets/control-plane, workerSubnet: " + sharedVnet + "/subnets/workers"
	alsoInSharedVnet = "controlPlaneSubnet: " + sharedVnet + "/subnets/control-plane-2, workerSubnet: " + sharedVnet + "/subnets/workers-2"
	inPublicZone     = "dnsZone: {name: example.org, resourceGroup: rg-dns}"
)

func TestMain(m *testing.M) {
	// With either of these, the sign-in library may ask the metadata address.
	flowtest.Must(0, os.Unsetenv("AZURE_REGIONAL_AUTHORITY_NAME"))
	flowtest.Must(0, os.Unsetenv("MSAL_FORCE_REGION"))
	os.Exit(m.Run())
}

type world struct {
	*flowtest.World
	box     *sandbox.Sandbox
	network *sandbox.Connection
}

func newWorld(t *testing.T) *world { return openWorld(t, "instant", false) }

func openWorld(t *testing.T, speed string, bare bool) *world {
	t.Helper()
	options := sandbox.Options{Dir: t.TempDir(), Speed: flowtest.Must(sandbox.ParseSpeed(speed)), Bare: bare}
	w := &world{box: flowtest.Must(sandbox.Open(options)), network: flowtest.Must(sandbox.Connect(options))}
	t.Cleanup(func() { flowtest.Must(0, w.network.Close()) })
	w.World = flowtest.New(t, flowtest.Over(w.box, writeName))
	w.Runner = w.newHome()
	return w
}

// newHome is signed in to the same subscriptions.
func (w *world) newHome() *flows.Runner {
	return w.NewHome(nil, aro.New(func(cloud spec.AzureCloud) (aro.Clouds, error) {
		var at azure.Endpoints
		at.Login, at.ARM, at.Graph = sandbox.AzureEndpoints(string(cloud))
		login := azure.Login{Tenant: sandbox.AzureTenantID, ClientID: sandbox.AzureClientID,
			Secret: state.NewSecret(sandbox.AzureClientSecret)}
		return aro.Clouds{Azure: azure.Static(string(cloud), at, login, w),
			Kube: kube.Access{Dial: w.network.Dial, Roots: w.network.Roots()}}, nil
	}, slog.New(slog.DiscardHandler)))
}

var (
	reading  = regexp.MustCompile(`(?i)^GET |/token$|/list\w*Credentials$`)
	randomID = regexp.MustCompile(`[0-9a-f]{8}-[-0-9a-f]{27}|shiftwiz-[0-9a-f]{16,}`)
)

func writeName(c flowtest.Call) string {
	if reading.MatchString(c.Name) {
		return ""
	}
	name := randomID.ReplaceAllString(c.Name, "ID")
	// The path before a resource's own provider would only lengthen a test's name.
	return c.Request.Method + " " + name[max(strings.LastIndex(name, "/providers/"), strings.Index(name, "/"))+1:]
}

// about matches the requests of a method whose path has the text, in any letter case.
func about(method, text string) func(flowtest.Call) bool {
	return func(c flowtest.Call) bool {
		return c.Request.Method == method && strings.Contains(strings.ToLower(c.Name), strings.ToLower(text))
	}
}

var (
	createsCluster = about(http.MethodPut, "/openShiftClusters/")
	pollsOperation = about(http.MethodGet, "/operationsstatus/")
)

// recordCreate stores the body of the request that creates a cluster.
func (w *world) recordCreate(body *string) {
	w.Inject(flowtest.When(createsCluster, func(c flowtest.Call, send func() *http.Response) (*http.Response, error) {
		*body = c.Body
		return send(), nil
	}))
}

func withPrincipal(clientID, secretFile string) string {
	return fmt.Sprintf("azure: {servicePrincipal: {clientID: %s, clientSecret: {file: %s}}}", clientID, secretFile)
}

func armError(status int, code, message string) flowtest.Fault {
	return flowtest.Answer(status, "application/json", fmt.Sprintf(`{"error":{"code":%q,"message":%q}}`, code, message))
}

func cluster(name, rest string) spec.Spec {
	if !strings.Contains(rest, "region:") {
		rest += "\nregion: eastus"
	}
	text := "apiVersion: shiftwiz/v1\nkind: Cluster\nproduct: aro\nname: " + name + "\n" + rest
	return flowtest.Must(spec.Load(name, strings.NewReader(text), "")).Spec
}

func clusterID(name string) string {
	return subscription + "/resourceGroups/rg-" + name + "/providers/Microsoft.RedHatOpenShift/openShiftClusters/" + name
}

// count returns the number of writes so far that contain all of the texts.
func (w *world) count(texts ...string) (n int) {
	for _, write := range w.Writes() {
		all := true
		for _, text := range texts {
			all = all && strings.Contains(strings.ToLower(write), strings.ToLower(text))
		}
		if all {
			n++
		}
	}
	return n
}

// call reaches ARM or Graph as someone other than shiftwiz would.
func (w *world) call(method, link, audience, body string) string {
	w.Helper()
	login, _, _ := sandbox.AzureEndpoints("AzurePublicCloud")
	form := url.Values{"grant_type": {"client_credentials"}, "client_id": {sandbox.AzureClientID},
		"client_secret": {sandbox.AzureClientSecret}, "scope": {audience + "/.default"}}
	return w.Outsider(login+"/"+sandbox.AzureTenantID+"/oauth2/v2.0/token", form, method, link, body)
}

func (w *world) arm(method, id, version, body string) string {
	w.Helper()
	_, arm, _ := sandbox.AzureEndpoints("AzurePublicCloud")
	return w.call(method, arm+id+"?api-version="+version, "https://management.core.windows.net/", body)
}

func (w *world) graph(method, path, body string) string {
	w.Helper()
	_, _, graph := sandbox.AzureEndpoints("AzurePublicCloud")
	return w.call(method, graph+"/v1.0"+path, graph, body)
}

// ownPrincipal creates an application as a user would. It returns the client id and a function that creates secrets.
func (w *world) ownPrincipal() (clientID string, newSecret func() string) {
	var app struct{ ID, AppID string }
	flowtest.Must(0, json.Unmarshal([]byte(w.graph(http.MethodPost, "/applications", `{"displayName":"theirs"}`)), &app))
	w.graph(http.MethodPost, "/servicePrincipals", `{"appId":"`+app.AppID+`"}`)
	return app.AppID, func() string {
		return flowtest.Field(w.graph(http.MethodPost, "/applications/"+app.ID+"/addPassword", `{"passwordCredential":{}}`), "secretText")
	}
}

func (w *world) file(name, text string) string {
	path := filepath.Join(filepath.Dir(w.Home.Dir()), name)
	flowtest.Must(0, os.WriteFile(path, []byte(text), 0o600))
	return path
}

// kubeconfig returns the path of a kubeconfig that reaches and trusts the cluster.
func (w *world) kubeconfig(name string) string {
	return w.file(name+".kubeconfig", string(flowtest.Must(w.box.Kubeconfig(name))))
}

// controllers returns the IngressControllers of the cluster named c.
func (w *world) controllers() dynamic.ResourceInterface {
	config := flowtest.Must(clientcmd.RESTConfigFromKubeConfig(flowtest.Must(w.box.Kubeconfig("c"))))
	config.Dial, config.Proxy = w.network.Dial, func(*http.Request) (*url.URL, error) { return nil, nil }
	return flowtest.Must(dynamic.NewForConfig(config)).
		Resource(schema.GroupVersionResource{Group: "operator.openshift.io", Version: "v1", Resource: "ingresscontrollers"}).
		Namespace("openshift-ingress-operator")
}

// addController applies an IngressController as someone other than shiftwiz would.
func (w *world) addController(name, controllerSpec string) {
	manifest := fmt.Sprintf(`{"apiVersion":"operator.openshift.io/v1","kind":"IngressController","metadata":{"name":%q},"spec":%s}`, name,
		controllerSpec)
	flowtest.Must(w.controllers().Patch(w.Context(), name, types.ApplyPatchType, []byte(manifest),
		metav1.PatchOptions{FieldManager: "oc", Force: new(true)}))
}

func (w *world) controller(name string) *unstructured.Unstructured {
	return flowtest.Must(w.controllers().Get(w.Context(), name, metav1.GetOptions{}))
}

func (w *world) controllerSpec(name string) string {
	return string(flowtest.Must(json.Marshal(w.controller(name).Object["spec"])))
}

// filesWith lists the files in the state directory that contain the text.
func (w *world) filesWith(text string) (paths []string) {
	home := os.DirFS(w.Home.Dir())
	flowtest.Must(0, fs.WalkDir(home, ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && strings.Contains(string(flowtest.Must(fs.ReadFile(home, path))), text) {
			paths = append(paths, path)
		}
		return err
	}))
	return paths
}

func (w *world) warnings(p *flows.Preview) (all string) {
	for _, check := range p.Checks {
		all += check.Warning
	}
	return all
}
