package reliability

import (
	"context"
	"flag"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/aro"
	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/flows/internal/teamtest"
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

var (
	full      = flag.Bool("full", false, "run every crash point and many seeds instead of a sample")
	firstSeed = flag.Uint64("seed", 0, "add this to every seed")
)

func TestMain(m *testing.M) {
	// With either variable set, the sign-in library may query the instance metadata service.
	flowtest.Must(0, os.Unsetenv("AZURE_REGIONAL_AUTHORITY_NAME"))
	flowtest.Must(0, os.Unsetenv("MSAL_FORCE_REGION"))
	os.Exit(m.Run())
}

// simulationStart is when every simulation starts. The sandbox's certificates are not yet valid at synctest's own start time.
var simulationStart = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

// generatedID matches ids and random names.
var generatedID = regexp.MustCompile(`[0-9a-f]{8}-[-0-9a-f]{27}|[a-z0-9]{26,}|AKIA\w{16}|oidc-[a-z0-9]{8}|` +
	`-[a-z0-9]{5}-nsg|shiftwiz-[0-9a-f]{16}|aro-[a-z0-9]{8}\b|\b[a-z]+-[0-9a-f]{17}`)

var instant = flowtest.Must(sandbox.ParseSpeed("instant"))

// simulate runs a test on a clock that advances whenever every goroutine is blocked.
func simulate(t *testing.T, test func(*testing.T)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(time.Until(simulationStart))
		test(t)
	})
}

// simulated runs a parallel subtest on the simulated clock.
func simulated(t *testing.T, name string, test func(*testing.T)) {
	t.Helper()
	t.Run(name, func(t *testing.T) {
		t.Parallel()
		simulate(t, test)
	})
}

// world is a state directory and a sandbox in one directory.
type world struct {
	*flowtest.World
	dir     string
	box     *sandbox.Sandbox
	network *sandbox.Connection
	log     *slog.Logger
	// transport is the network's transport, unless a test has wrapped it.
	transport http.RoundTripper
}

func newWorld(t *testing.T) *world { return openWorld(t, t.TempDir(), sandbox.Options{Speed: instant}) }

func openWorld(t *testing.T, dir string, options sandbox.Options) *world {
	options.Dir = filepath.Join(dir, "cloud")
	w := &world{dir: dir, box: flowtest.Must(sandbox.Open(options)), log: slog.New(slog.DiscardHandler)}
	w.network = w.box.InMemory()
	w.transport = w.network.Transport()
	t.Cleanup(func() { flowtest.Must(0, w.network.Close()) })
	w.World = flowtest.New(t, flowtest.Over(w.box, nil))
	w.Runner = &flows.Runner{Home: state.InDirectory(filepath.Join(dir, "home")), Timing: provision.DefaultTiming(),
		Suggest: func(command string) string { return command },
		Agree:   []string{"00000000-0000-4000-8000-000000000420"}}
	w.Team = teamtest.New(sandbox.AWSEndpoint, sandbox.AccessKeyID, sandbox.SecretAccessKey, w.network.Transport()).Act
	w.restart()
	return w
}

// editing changes the body of each request.
type editing struct {
	next http.RoundTripper
	edit func(body string) string
}

func (e editing) RoundTrip(r *http.Request) (*http.Response, error) {
	if r = r.Clone(r.Context()); r.Body != nil {
		body := e.edit(string(flowtest.Must(io.ReadAll(r.Body))))
		r.Body, r.ContentLength = io.NopCloser(strings.NewReader(body)), int64(len(body))
	}
	return e.next.RoundTrip(r)
}

// restart discards everything that is not on disk, as a new process would.
func (w *world) restart() { w.Products = w.productsOver(w.transport) }

func azureAccess(cloud spec.AzureCloud, transport http.RoundTripper) azure.Access {
	var at azure.Endpoints
	at.Login, at.ARM, at.Graph = sandbox.AzureEndpoints(string(cloud))
	login := azure.Login{Tenant: sandbox.AzureTenantID, ClientID: sandbox.AzureClientID, Secret: state.NewSecret(sandbox.AzureClientSecret)}
	return azure.Static(string(cloud), at, login, transport)
}

func (w *world) productsOver(transport http.RoundTripper) flows.Products {
	cluster := kube.Access{Dial: w.network.Dial, Roots: w.network.Roots()}
	onAWS := ocmflow.New(func() (ocmflow.Clouds, error) {
		return ocmflow.Clouds{AWS: aws.Static(sandbox.AWSEndpoint, sandbox.AccessKeyID, sandbox.SecretAccessKey, transport), Kube: cluster,
			OCM: ocm.Access{URL: sandbox.OCMURL, TokenURL: sandbox.OCMTokenURL, Tokens: []string{sandbox.OCMToken},
				Environment: "local", JumpAccount: ocm.LocalJumpAccount, Transport: transport}}, nil
	}, w.log)
	onAzure := aro.New(func(cloud spec.AzureCloud) (aro.Clouds, error) {
		return aro.Clouds{Azure: azureAccess(cloud, transport), Kube: cluster}, nil
	}, w.log)
	return flows.Products{spec.CloudAWS: onAWS, spec.CloudAzure: onAzure}
}

func (w *world) fault(f sandbox.Fault, kinds ...string) {
	f.Kinds = kinds
	flowtest.Must(0, w.box.AddFault(f))
}

func (w *world) clearFaults() { flowtest.Must(0, w.box.ClearFaults()) }

// requests lists the requests that match.
func (w *world) requests(test func(sandbox.Request) bool) []sandbox.Request {
	return slices.DeleteFunc(flowtest.Must(w.box.Requests()), func(r sandbox.Request) bool { return !test(r) })
}

func faulted(r sandbox.Request) bool { return r.Fault != "" }

// within runs a preview with a limit, as --timeout does.
func (w *world) within(timeout time.Duration, p *flows.Preview) flows.Status {
	ctx, cancel := context.WithTimeoutCause(w.Context(), timeout, fmt.Errorf("still not done after %s", timeout))
	defer cancel()
	events := provision.NewStream()
	status := flowtest.Must(w.Start(p)).Run(ctx, events)
	for event := range events.Events() {
		w.log.Debug("event", "line", event.Line, "step", event.Step)
	}
	return status
}

// adoptCandidate matches a resource id in a question about ownership.
var adoptCandidate = regexp.MustCompile(`(\w+) \(created at`)

// answering runs a preview, and resumes with --adopt whenever the run asks. There is no second actor,
// so the run created every resource that it asks about.
func (w *world) answering(p *flows.Preview) flows.Status {
	defer func() { w.Adopt = "" }()
	// An answer expires if a stale listing makes the run send another create, so the same question may be asked again.
	for repeats := 0; ; {
		status := w.WithTeam(p, func(p *flows.Preview) flows.Status { return w.within(2*time.Hour, p) })
		var ids []string
		if status.Phase == state.PhaseWaiting {
			for _, match := range adoptCandidate.FindAllStringSubmatch(status.Next.Reason, -1) {
				ids = append(ids, match[1])
			}
		}
		answer := strings.Join(ids, ",")
		if answer == w.Adopt {
			repeats++
		}
		if answer == "" || repeats > 2 {
			return status
		}
		w.Adopt = answer
		for p = nil; p == nil || p.Rejection() != nil && p.Rejection().Outage; {
			w.restart()
			p = flowtest.Must(w.PreviewResume(w.Context(), status.Name))
		}
	}
}

// shape returns the inventory with generated ids masked, so that two runs of one spec have the same shape.
func (w *world) shape() []string {
	var lines []string
	for _, r := range w.Resources("") {
		lines = append(lines, generatedID.ReplaceAllString(fmt.Sprint(r.Type, " ", r.Name, " ", r.Tags), "*"))
	}
	slices.Sort(lines)
	return lines
}

// surplus lists the lines that have contains more often than want does.
func surplus(have, want []string) []string {
	more := slices.Clone(have)
	for _, line := range want {
		if i := slices.Index(more, line); i >= 0 {
			more = slices.Delete(more, i, i+1)
		}
	}
	return more
}

// differences is empty if two inventories are the same.
func differences(have, want []string) (all []string) {
	if more := surplus(have, want); len(more) > 0 {
		all = append(all, "too many: "+strings.Join(more, "; "))
	}
	if fewer := surplus(want, have); len(fewer) > 0 {
		all = append(all, "missing: "+strings.Join(fewer, "; "))
	}
	return all
}

// sampleOrFull returns the size of the sample or, with -full, of the full test.
func sampleOrFull(sample, all int) int {
	if *full {
		return all
	}
	return sample
}

// printFigure prints a figure that the test measured.
func printFigure(t *testing.T, figure string) {
	if *full {
		fmt.Printf("%s: %s\n", t.Name(), figure)
	}
}
