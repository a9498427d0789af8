//go:build conformance

package conformance

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/shiftwiz/shiftwiz/flows"
	ocmflow "github.com/shiftwiz/shiftwiz/flows/ocm"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/internal/slice"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/aws"
	"github.com/shiftwiz/shiftwiz/provision/kube"
	"github.com/shiftwiz/shiftwiz/provision/ocm"
	"github.com/shiftwiz/shiftwiz/provision/sandbox"
	sandboxocm "github.com/shiftwiz/shiftwiz/provision/sandbox/ocm"
	"github.com/shiftwiz/shiftwiz/state"
)

// operationLimit stops an operation that hangs, early enough for the test to report which one.
const operationLimit = 3 * time.Minute

// loopback returns a transport that uses no proxy and connects only to 127.0.0.1.
func loopback(t *testing.T) *http.Transport {
	transport := &http.Transport{DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
		if !strings.HasPrefix(address, "127.0.0.1:") {
			return nil, fmt.Errorf("refusing to connect to %s: it is not loopback", address)
		}
		return new(net.Dialer).DialContext(ctx, network, address)
	}}
	t.Cleanup(transport.CloseIdleConnections)
	return transport
}

func serve(t *testing.T, handler http.Handler) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func openSandbox(t *testing.T, options sandbox.Options) *sandbox.Sandbox {
	t.Helper()
	box, err := sandbox.Open(options)
	must(t, err)
	return box
}

func instantSandbox(t *testing.T) *sandbox.Sandbox {
	t.Helper()
	speed, err := sandbox.ParseSpeed("instant")
	must(t, err)
	return openSandbox(t, sandbox.Options{Dir: t.TempDir(), Speed: speed})
}

func ocmAccess(t *testing.T, ocmURL string) ocm.Access {
	return ocm.Access{URL: ocmURL, TokenURL: ocmURL + sandboxocm.TokenPath, Tokens: []string{sandbox.OCMToken},
		Environment: "local", JumpAccount: ocm.LocalJumpAccount, Transport: loopback(t)}
}

// govAccess calls the handler without a connection, because the sandbox recognises GovCloud by its host names.
func govAccess(handler http.Handler) ocm.Access {
	return ocm.Access{URL: sandbox.OCMGovURL, TokenURL: sandbox.OCMGovTokenURL, Tokens: []string{sandbox.OCMToken},
		ClientID:    ocm.GovClientID,
		Environment: "production", JumpAccount: sandbox.GovJumpAccount,
		Transport: roundTripper(func(r *http.Request) (*http.Response, error) { return served(handler, r), nil })}
}

// product is the Runner that the commands use, with its own state directory.
type product struct {
	t      *testing.T
	runner *flows.Runner
	// watch, if set, receives the events of every operation.
	watch func(provision.Event)
	// team, if set, makes the changes that a run hands off. The run is then resumed.
	team func(context.Context, *state.Run)
}

var noLog = slog.New(slog.DiscardHandler)

func newROSA(t *testing.T, awsURL, ocmURL string) product {
	return newROSAWith(t, awsURL, ocmAccess(t, ocmURL))
}

func newROSAWith(t *testing.T, awsURL string, gateway ocm.Access) product {
	clouds := ocmflow.Clouds{AWS: aws.Static(awsURL, sandbox.AccessKeyID, sandbox.SecretAccessKey, loopback(t)), OCM: gateway,
		Kube: kube.Access{Dial: loopback(t).DialContext}}
	return newProduct(t, spec.CloudAWS, ocmflow.New(func() (ocmflow.Clouds, error) { return clouds, nil }, noLog))
}

func newProduct(t *testing.T, cloud spec.Cloud, offering flows.Product) product {
	timing := provision.DefaultTiming()
	// These simulators have no stale reads, so a short grace period is enough.
	timing.MinPoll, timing.GracePeriod = 50*time.Millisecond, time.Second
	return product{t: t, runner: &flows.Runner{Home: state.InDirectory(t.TempDir()), Products: flows.Products{cloud: offering},
		Timing: timing, Suggest: func(command string) string { return command }}}
}

func (p product) preview(yaml string) *flows.Preview {
	p.t.Helper()
	file, err := spec.Load("spec", strings.NewReader(yaml), "")
	must(p.t, err)
	preview, err := p.runner.Preview(p.t.Context(), file.Spec)
	must(p.t, err)
	return preview
}

// plan returns a preview, and requires that preflight passed.
func (p product) plan(yaml string) *flows.Preview {
	p.t.Helper()
	preview := p.preview(yaml)
	if rejection := preview.Rejection(); rejection != nil {
		p.t.Fatalf("preflight: %v", rejection)
	}
	return preview
}

// rejects requires that preflight fails for the given reason.
func (p product) rejects(yaml, reason string) {
	p.t.Helper()
	if rejection := p.preview(yaml).Rejection(); rejection == nil || !strings.Contains(rejection.Error(), reason) {
		p.t.Errorf("preflight returned %v, want %q", rejection, reason)
	}
}

func (p product) finish(preview *flows.Preview) flows.Status {
	p.t.Helper()
	operation, err := p.runner.Start(preview)
	must(p.t, err)
	ctx, cancel := context.WithTimeout(p.t.Context(), operationLimit)
	defer cancel()
	events := provision.NewStream()
	status := operation.Run(ctx, events)
	for event := range events.Events() {
		if p.watch != nil {
			p.watch(event)
		}
	}
	return status
}

func (p product) run(preview *flows.Preview, want state.Phase) flows.Status {
	p.t.Helper()
	status := p.finish(preview)
	if p.team != nil && len(status.Awaiting) > 0 {
		p.team(p.t.Context(), p.journal(status.Name))
		status = p.finish(p.planResume(status.Name))
	}
	// A destroy that keeps a resource succeeds but reports a next step, which is unexpected here.
	if status.Phase != want || want != state.PhaseFailed && want != state.PhaseWaiting && status.Next != nil {
		p.t.Fatalf("the %s of %s ended %s, want %s: %+v", status.Operation, status.Name, status.Phase, want, status.Next)
	}
	return status
}

// apply also requires that a second plan is empty.
func (p product) apply(yaml string) flows.Status {
	p.t.Helper()
	status := p.run(p.plan(yaml), state.PhaseReady)
	if changes := p.plan(yaml).Changes; len(changes) > 0 {
		p.t.Errorf("a second plan is not empty: %+v", changes)
	}
	return status
}

// applyFailing requires the apply to stop for the given reason.
func (p product) applyFailing(yaml, reason string) {
	p.t.Helper()
	p.runFailing(p.plan(yaml), reason)
}

func (p product) runFailing(preview *flows.Preview, reason string) {
	p.t.Helper()
	status := p.run(preview, state.PhaseFailed)
	failed := slice.Filter(status.Steps, func(s provision.Step) bool { return s.State == provision.StepFailed })
	if !strings.Contains(status.Next.Reason, reason) || len(failed) != 1 {
		p.t.Fatalf("%d steps failed with %q, want one with %q", len(failed), status.Next.Reason, reason)
	}
}

// applyWaiting requires the apply to stop for the user, which is exit code 3, and returns why.
func (p product) applyWaiting(yaml string) (reason string) {
	p.t.Helper()
	reason = p.run(p.plan(yaml), state.PhaseWaiting).Next.Reason
	if reason == provision.ErrAccepted.Error() {
		p.t.Fatal("the run waits for the service, and not for the user")
	}
	return reason
}

func (p product) destroy(name string) {
	p.t.Helper()
	p.run(p.planDestroy(name), state.PhaseDestroyed)
}

// destroyKeeping requires a destroy that keeps some resources, and returns the next step that it reports.
func (p product) destroyKeeping(name string) state.Next {
	p.t.Helper()
	status := p.finish(p.planDestroy(name))
	if status.Phase != state.PhaseDestroyed || status.Next == nil {
		p.t.Fatalf("the destroy of %s ended %s, want it to keep something: %+v", name, status.Phase, status.Next)
	}
	return *status.Next
}

func (p product) planDestroy(name string) *flows.Preview {
	p.t.Helper()
	preview, err := p.runner.PreviewDestroy(p.t.Context(), name)
	must(p.t, err)
	return preview
}

func (p product) journal(name string) *state.Run {
	p.t.Helper()
	run, err := p.runner.Home.Read(name)
	must(p.t, err)
	return run
}

func (p product) planResume(name string) *flows.Preview {
	p.t.Helper()
	preview, err := p.runner.PreviewResume(p.t.Context(), name)
	must(p.t, err)
	return preview
}
