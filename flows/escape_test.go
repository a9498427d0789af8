package flows

import (
	"context"
	"encoding/json"
	"strings"
	"testing"

	"github.com/shiftwiz/shiftwiz/flows/catalog"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
)

// serviceText clears the screen, sets the window title and starts a line of its own.
const serviceText = "one\x1b[2J\x1b]0;title\a\r\ntwo"

// noisyProduct returns serviceText in every place where a service's text can appear.
type noisyProduct struct{ Product }

func (noisyProduct) Lookup(context.Context, state.Home, catalog.Query) (catalog.Result, error) {
	return catalog.Result{Choices: []catalog.Choice{{Value: serviceText}}}, nil
}

func (noisyProduct) Outputs(*state.Run) provision.Outputs {
	return provision.Outputs{ConsoleURL: serviceText}
}

func (p noisyProduct) SignIn(ctx context.Context, req Request) PreflightResult {
	return p.Preflight(ctx, req)
}

func (noisyProduct) Preflight(_ context.Context, req Request) PreflightResult {
	graph, check := &provision.Graph{}, Check{Name: "Service", Found: serviceText}
	check.Warn(serviceText)
	provision.Add(graph, provision.Node{ID: "thing"}, noisyKind{}, provision.Given(provision.None{}))
	return PreflightResult{Checks: []Check{check}, Caller: "me", Resolved: req.Typed, Graph: graph,
		Kinds: provision.Registry{provision.MainScope: {provision.Drive(noisyKind{})}},
		Gates: []provision.UpgradeGate{{Description: serviceText}}}
}

// noisyKind is a resource that has drifted, and whose update the service refuses.
type noisyKind struct{}

type noisyOp = provision.Op[provision.None]

func (noisyKind) Name() string { return "noisy" }

func (noisyKind) Observe(context.Context, noisyOp, provision.None) (provision.Observation[provision.None], error) {
	return provision.Observation[provision.None]{Status: provision.Drifted, Owner: provision.Us, Detail: serviceText,
		Fields: []provision.Field{{Path: "label", From: serviceText}}}, nil
}

func (noisyKind) Update(context.Context, noisyOp, provision.None) error {
	return &provision.Fault{Class: provision.Permanent, Message: serviceText}
}

func TestServiceTextIsEscapedInLookupsPreviewsAndStatuses(t *testing.T) {
	r := &Runner{Home: state.InDirectory(t.TempDir()), Products: Products{spec.CloudAWS: noisyProduct{}}, Timing: provision.DefaultTiming(),
		Suggest: func(command string) string { return command }}
	lookup, err := r.Lookup(t.Context(), catalog.Query{Product: spec.OSD})
	wantEscaped(t, lookup, err, 1)

	preview, err := r.Preview(t.Context(), spec.Spec{Name: "c", Product: spec.OSD})
	wantEscaped(t, preview, err, 4) // The check's finding and warning, the changed field, and the gate.

	operation, err := r.Start(preview)
	if err != nil {
		t.Fatal(err)
	}
	events := provision.NewStream()
	wantEscaped(t, operation.Run(t.Context(), events), nil, 2) // The output, and the reason for the failure.
	var all []provision.Event
	for event := range events.Events() {
		all = append(all, event)
	}
	wantEscaped(t, all, nil, 3) // The same two, and the failed step.

	status, err := r.Status("c")
	wantEscaped(t, status, err, 2)
	status, err = r.Refresh(t.Context(), "c")
	wantEscaped(t, status, err, 3) // The same two, and the step's live detail.
}

// wantEscaped checks that serviceText occurs in the value so many times, and always in its escaped form.
func wantEscaped[T any](t *testing.T, value T, err error, times int) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	text, err := json.Marshal(value)
	if got := string(text); err != nil || strings.Count(got, "one  two") != times || strings.Contains(got, `\u001b`) {
		t.Errorf("want the escaped text %d times, got %s (%v)", times, got, err)
	}
}
