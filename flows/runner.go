package flows

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/shiftwiz/shiftwiz/flows/cost"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
)

// Runner previews and starts the operations of one Home.
type Runner struct {
	Home     state.Home
	Products Products
	Timing   provision.Timing
	// Prices is nil if previews are to have no cost.
	Prices *cost.Book
	Pace   Pace
	// Sandbox is copied into every target, so that a simulated run is never mistaken for a real one.
	Sandbox bool
	// Suggest completes a command with the flags that it needs to work in the user's shell.
	Suggest func(command string) string
	// These are the flags of those names. Adopt has commas between its ids, and Prune is nil if it was not given.
	NoWait, Force     bool
	Reinstall         bool
	Prune             *bool
	Adopt, Kubeconfig string
	Agree             []string
	ClientSecretFile  string
	// OnlyExpired makes a destroy spare a run that is not past its expiry. SkipExpired makes an apply refuse to bring one back.
	OnlyExpired, SkipExpired bool
	// Peer is set if the runner serves one run of a fleet.
	Peer *provision.Peer
	// VaultReads is shared by the runs of a fleet. Without it, each preview reads its secrets again.
	VaultReads *VaultReads
	// Manual are areas that a destroy leaves to another team, besides those of the stored spec.
	Manual []string
}

// Conflict is a request that the run's state rules out. Nothing was changed.
type Conflict struct{ Reason string }

func (c *Conflict) Error() string { return c.Reason }

func (r *Runner) request(name string) (Request, error) {
	home := r.Home.Recent()
	err := home.CheckFree(name)
	if errors.Is(err, state.ErrBusy) {
		// The writer may have finished a moment ago.
		home = r.Home.Snapshot()
		err = home.CheckFree(name)
	}
	if errors.Is(err, state.ErrBusy) {
		err = r.busy(name, err)
	}
	if err != nil {
		return Request{}, err
	}
	return r.in(home).stored(name)
}

// in returns the runner for a snapshot of its Home.
func (r *Runner) in(home state.Home) *Runner {
	snapshot := *r
	snapshot.Home = home
	return &snapshot
}

func (r *Runner) busy(name string, why error) error {
	return fmt.Errorf("%w. To follow its progress, run: %s", why, r.Suggest("shiftwiz status "+name))
}

// isNew reports whether a read has found the name free. The name of a run that was moved away is not.
func isNew(err error) bool {
	return errors.Is(err, state.ErrNotFound) && !errors.Is(err, state.ErrMoved)
}

func (r *Runner) stored(name string) (Request, error) {
	req := Request{Home: r.Home.Recent(), Run: &state.Run{}}
	run, err := req.Home.Read(name)
	if err == nil {
		req, err = StoredRequest(req.Home, run)
	}
	req.Timing, req.Began, req.Prune, req.Kubeconfig, req.Agree = r.Timing, time.Now(), spec.On(r.Prune), r.Kubeconfig, r.Agree
	req.Peer = r.Peer
	req.Adopt = strings.FieldsFunc(r.Adopt, func(c rune) bool { return c == ',' })
	return req, err
}

// StoredSpecs returns a run's spec as it was typed, and as it was resolved.
func StoredSpecs(run *state.Run) (typed, resolved spec.Spec, err error) {
	if err = errors.Join(json.Unmarshal(run.Typed, &typed), json.Unmarshal(run.Resolved, &resolved)); err != nil {
		err = fmt.Errorf("read the stored spec of %s: %w", run.Name, err)
	}
	return typed, resolved, err
}

// preview builds a Preview from a product's result. It also reports whether the user is signed in to the run's target.
func (r *Runner) preview(req Request, operation state.Operation, found PreflightResult) (*Preview, bool) {
	// A spec is plain data, which always encodes.
	typed, _ := json.Marshal(req.Typed)
	resolved, _ := json.Marshal(found.Resolved)
	found.Target.Sandbox = r.Sandbox
	p := &Preview{Operation: operation, Target: found.Target, Checks: found.Checks,
		Typed: req.Typed, Resolved: found.Resolved, Before: req.Before.Resolved,
		Changes: []provision.Change{}, Unmanaged: []provision.Unmanaged{},
		NewCaller: found.Caller != req.Run.Caller, seq: req.Run.Seq, secrets: found.Secrets, spent: found.Spent, known: found.Known}
	p.engine = &provision.Engine{RunID: req.RunID, Name: req.Typed.Name, Timing: r.Timing, NoWait: r.NoWait, Reinstall: req.Reinstalling.ID,
		Undecided: req.Undecided(), Answers: req.Adopt, Began: req.Began, Kinds: found.Kinds, Guard: found.Guard, Peer: r.Peer,
		Manual: manualAreas(req.Typed)}
	p.begin = state.Begin{Operation: operation, RunID: req.RunID, Name: req.Typed.Name, Product: string(req.Typed.Product),
		Target: p.Target, Caller: found.Caller, Typed: typed, Resolved: resolved,
		RunningVersion: found.RunningVersion, Expiry: req.Expiry,
		Format: max(req.Typed.StateFormat(), found.Resolved.StateFormat(), req.Expiry.Format())}
	p.ExpiresAt, p.Expired = req.Expiry.At, req.Expiry.Passed(req.Began)
	if operation == state.Destroy {
		p.begin.RunningVersion = req.Run.RunningVersion
	}
	if found.Caller == "" {
		return p, false
	}
	run := req.Run
	fresh := run.Seq == 0 || run.Ended(state.PhaseDestroyed) && len(run.LiveNodes()) == 0
	if !fresh && run.Target != p.Target {
		// The product's checks ran against the wrong target, so they are dropped.
		p.Checks = []Check{targetCheck(run, p.Target)}
		return p, false
	}
	if found.Known != nil && found.Known.record.unloaded != nil {
		// A secret that only looks absent would be generated again.
		check := Check{Name: "Stored secrets"}
		check.Fail("read the secrets of "+req.Typed.Name, found.Known.record.unloaded)
		p.Checks = []Check{check}
		return p, false
	}
	if err := checkKnownFormat(p.engine, run); err != nil {
		p.Checks = failedCheck("Stored run", "", err)
		return p, false
	}
	return p, true
}

// targetCheck reports each difference between the target that a run was created in and the current one.
func targetCheck(run *state.Run, target state.Target) Check {
	moved := Check{Name: "Target"}
	for _, f := range provision.Diff(run.Target, target) {
		key, fix := "", "sign in to the original account, or choose another name"
		switch f.Path {
		case "region":
			key, fix = "region", "put the region back, or choose another name"
		case "awsAccount", "awsEndpoint":
			if run.Target.AWSAccount == "" || target.AWSAccount == "" {
				key, fix = "aws.ccs", "put the value back, or choose another name"
			}
		case "azureSubscription":
			key, fix = "azure.subscription", "put the subscription back, or choose another name"
		}
		moved.Problems.Add(key, fmt.Sprintf("%s was created with %s %q, not %q", run.Name, f.Path, f.From, f.To), fix)
	}
	return moved
}

// checkKnownFormat fails if changing the run would lose something that a newer build has stored.
func checkKnownFormat(engine *provision.Engine, run *state.Run) error {
	if run.Seq > 0 {
		if err := cmp.Or(provision.DecodeKnown[spec.Spec](run.Typed), provision.DecodeKnown[spec.Spec](run.Resolved)); err != nil {
			return fmt.Errorf("the spec of %s is from a newer shiftwiz (%w); upgrade shiftwiz to continue", run.Name, err)
		}
	}
	return engine.CheckKnown(run)
}

// StoredRequest returns the request for a stored run, without any flags.
func StoredRequest(home state.Home, run *state.Run) (req Request, err error) {
	req = Request{Home: home.Recent(), Run: run, RunID: run.RunID, Expiry: run.Expiry}
	req.Before.Typed, req.Before.Resolved, err = StoredSpecs(run)
	req.Typed = req.Before.Typed
	return req, err
}
