package cost_test

import (
	"log/slog"
	"math"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/aro"
	"github.com/shiftwiz/shiftwiz/flows/cost"
	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	ocmflow "github.com/shiftwiz/shiftwiz/flows/ocm"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/aws"
	"github.com/shiftwiz/shiftwiz/provision/azure"
	"github.com/shiftwiz/shiftwiz/provision/kube"
	"github.com/shiftwiz/shiftwiz/provision/ocm"
	"github.com/shiftwiz/shiftwiz/provision/sandbox"
	"github.com/shiftwiz/shiftwiz/state"
)

func TestMain(m *testing.M) {
	// With either variable set, the sign-in library may query the instance metadata service.
	flowtest.Must(0, os.Unsetenv("AZURE_REGIONAL_AUTHORITY_NAME"))
	flowtest.Must(0, os.Unsetenv("MSAL_FORCE_REGION"))
	os.Exit(m.Run())
}

// today is when every simulation starts. The sandbox's certificates are not yet valid at synctest's own start time.
const today = "2030-01-01"

// world is a runner whose real clients reach a sandbox in memory.
type world struct {
	*flowtest.World
	box     *sandbox.Sandbox
	network *sandbox.Connection
	// endpoint names the price lists to the cache.
	endpoint string
}

// simulate runs a test on a clock that advances whenever every goroutine is blocked.
func simulate(t *testing.T, latency time.Duration, test func(*world)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(time.Until(flowtest.Must(time.Parse(time.DateOnly, today))))
		dir := t.TempDir()
		options := sandbox.Options{Dir: filepath.Join(dir, "cloud"), Speed: flowtest.Must(sandbox.ParseSpeed("instant")), Latency: latency}
		w := &world{box: flowtest.Must(sandbox.Open(options))}
		w.network = w.box.InMemory()
		t.Cleanup(func() { flowtest.Must(0, w.network.Close()) })
		w.World = flowtest.New(t, flowtest.Over(w.box, nil))
		w.Runner = &flows.Runner{Home: state.InDirectory(filepath.Join(dir, "home")), Timing: provision.DefaultTiming(),
			Suggest: func(command string) string { return command }}
		w.restart()
		test(w)
	})
}

// restart discards everything that is not on disk, as a new process would.
func (w *world) restart() {
	if w.Prices != nil {
		flowtest.Must(0, w.Prices.Close())
	}
	log, transport := slog.New(slog.DiscardHandler), w.network.Transport()
	cluster := kube.Access{Dial: w.network.Dial, Roots: w.network.Roots()}
	onAWS := ocmflow.New(func() (ocmflow.Clouds, error) {
		return ocmflow.Clouds{AWS: aws.Static(sandbox.AWSEndpoint, sandbox.AccessKeyID, sandbox.SecretAccessKey, transport), Kube: cluster,
			OCM: ocm.Access{URL: sandbox.OCMURL, TokenURL: sandbox.OCMTokenURL, Tokens: []string{sandbox.OCMToken},
				Environment: "local", JumpAccount: ocm.LocalJumpAccount, Transport: transport}}, nil
	}, log)
	w.Products = flows.Products{spec.CloudAWS: onAWS, spec.CloudAzure: aro.New(func(cloud spec.AzureCloud) (aro.Clouds, error) {
		var at azure.Endpoints
		at.Login, at.ARM, at.Graph = sandbox.AzureEndpoints(string(cloud))
		login := azure.Login{Tenant: sandbox.AzureTenantID, ClientID: sandbox.AzureClientID,
			Secret: state.NewSecret(sandbox.AzureClientSecret)}
		return aro.Clouds{Azure: azure.Static(string(cloud), at, login, transport), Kube: cluster}, nil
	}, log)}
	endpoint := func() string { return w.endpoint }
	retail := aro.Prices(func() (azure.PriceList, error) {
		return azure.NewPriceList(sandbox.AzurePricesURL, transport, log), nil
	})
	book := cost.NewBook(w.Home.CacheDir(), map[spec.Cloud]cost.Source{
		spec.CloudAWS: {Endpoint: endpoint, Fetch: onAWS.FetchPrices}, spec.CloudAzure: {Endpoint: endpoint, Fetch: retail.Fetch}})
	w.Prices = book
	w.Cleanup(func() { flowtest.Must(0, book.Close()) })
}

func (w *world) estimate(s spec.Spec) cost.Estimate { return w.Cost(w.Context(), s) }

// failPrices injects a fault into both price lists.
func (w *world) failPrices(f sandbox.Fault, kind string) {
	f.Kinds, f.Service = []string{kind}, "pric*"
	flowtest.Must(0, w.box.AddFault(f))
}

// priceRequests counts the requests that both price lists have received.
func (w *world) priceRequests() int {
	other := func(r sandbox.Request) bool { return r.Service != "pricing" && r.Service != "prices" }
	return len(slices.DeleteFunc(flowtest.Must(w.box.Requests()), other))
}

// totals checks that an estimate is complete, and has the hourly total.
func (w *world) totals(got cost.Estimate, hourly float64) {
	w.Helper()
	if math.Abs(got.Hourly-hourly) > 0.00001 || math.Abs(got.Monthly-hourly*730) > 0.01 || len(got.Unknown) > 0 {
		w.Errorf("want $%.6f an hour and $%.2f a month, got %#v", hourly, hourly*730, got)
	}
}

func (w *world) failedRequests() []sandbox.Request {
	return slices.DeleteFunc(flowtest.Must(w.box.Requests()), func(r sandbox.Request) bool { return r.Status == http.StatusOK })
}
