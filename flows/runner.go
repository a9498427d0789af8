package flows

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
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

// Preview runs preflight and plans an apply. Problems with the spec are in the Preview, not the error.
func (r *Runner) Preview(ctx context.Context, typed spec.Spec) (*Preview, error) {
	return r.previewSpec(ctx, typed, nil)
}

func (r *Runner) previewSpec(ctx context.Context, typed spec.Spec, roleConfig *PlannedRun) (*Preview, error) {
	req, err := r.request(typed.Name)
	if err != nil && !isNew(err) {
		return nil, err
	}
	switch run := req.Run; {
	case r.SkipExpired && lapsed(run, typed):
		return nil, &Conflict{typed.Name + " has expired and was destroyed in the meantime, so it is not created again"}
	case run.Seq == 0 || run.Ended(state.PhaseDestroyed):
		req.RunID, req.Before = strings.ToLower(rand.Text()), Specs{}
	case run.Operation == state.Destroy:
		return nil, &Conflict{fmt.Sprintf("%s is partly destroyed. To finish the destroy first, run: %s",
			typed.Name, r.Suggest("shiftwiz resume "+typed.Name))}
	case req.Before.Typed.Kind != typed.Kind || req.Before.Typed.Product != typed.Product:
		return nil, &Conflict{fmt.Sprintf("%s is already a %s %s in %s; choose another name, or destroy it first",
			typed.Name, req.Before.Typed.Product, req.Before.Typed.Kind, r.Home.Noun())}
	default:
		// An ARO cluster's name in another letter case is the same name.
		typed.Name = req.Before.Typed.Name
	}
	req.Typed, req.RoleConfig = typed, roleConfig
	return r.unlessOvertaken(r.previewApply(ctx, req, false))
}

// PreviewResume previews the stored operation with the stored spec.
func (r *Runner) PreviewResume(ctx context.Context, name string) (*Preview, error) {
	req, err := r.request(name)
	if err != nil {
		return nil, err
	}
	if req.Run.Operation == state.Destroy {
		return r.unlessOvertaken(r.previewDestroy(ctx, req, true))
	}
	return r.unlessOvertaken(r.previewApply(ctx, req, true))
}

func (r *Runner) previewApply(ctx context.Context, req Request, resuming bool) (*Preview, error) {
	req, err := r.withClientSecret(req)
	if err != nil {
		return nil, err
	}
	req.Expiry = req.wantedExpiry()
	addCost := r.startPricing(req, state.Apply)
	req, failed, err := r.withoutFailedInstall(ctx, req)
	if err != nil {
		return nil, err
	}
	req = r.withVaults(ctx, req)
	p := r.planApply(ctx, req, resuming)
	if p.plan != nil && p.plan.Unrecorded && req.Run.Seq > 0 && req.RunID == req.Run.RunID {
		// The journal is an out-of-date or truncated copy. Without a search, unnamed resources would be created a second time.
		tagged, checks := r.sweep(ctx, req)
		nodes, more := r.discover(ctx, req, tagged)
		p = r.planApply(ctx, req.with(nodes), resuming)
		p.discovered, p.Checks = nodes, append(p.Checks, blocking(append(checks, more...))...)
	}
	p.discovered, p.Checks = append(failed, p.discovered...), append(p.Checks, checkExpiry(req)...)
	defer p.redact()
	if len(p.Problems()) > 0 || p.plan == nil {
		return p, context.Cause(ctx)
	}
	addCost(ctx, p)
	before, sameRun := req.Run.Begin, req.RunID == req.Run.RunID
	p.begin.Prune = p.plan.Prune(r.prunes(req, resuming))
	p.Changes, p.Unmanaged, p.begin.Steps = p.plan.Changes, p.plan.Unmanaged, p.plan.Steps()
	p.begin.Undecided = sameRun && before.Undecided && r.Prune == nil && len(p.Unmanaged) > 0
	if p.begin.Undecided {
		// Such an apply is not confirmed, and stops before it changes anything.
		p.begin.Expiry = before.Expiry
	}
	p.begin.AfterRecovery, p.resuming = req.Undecided() && len(p.begin.Prune) > 0, resuming
	return p, cmp.Or(context.Cause(ctx), r.in(req.Home).protect(p, req.Run))
}

// prunes chooses the unmanaged resources that an apply deletes.
func (r *Runner) prunes(req Request, resuming bool) func(resource string) bool {
	// Once an apply has finished pruning, a resource with a pruned name is new, and the earlier --prune does not cover it.
	unfinished := resuming && r.Prune == nil && !req.Run.Ended(state.PhaseReady)
	return func(resource string) bool { return req.Prune || unfinished && slices.Contains(req.Run.Prune, resource) }
}

func (r *Runner) planApply(ctx context.Context, req Request, resuming bool) *Preview {
	ctx, stop := provision.WithSharedReads(ctx)
	defer stop()
	found := r.call(ctx, req, Product.Preflight)
	defer found.Simulation.stop()
	p, onTarget := r.preview(req, state.Apply, found)
	if onTarget && found.Graph != nil {
		var locks sync.WaitGroup
		locks.Go(req.Home.PrefetchLocks)
		defer locks.Wait()
		p.engine.PlanNotShown = resuming
		found.Simulation.Start(p.engine.LikelyPermissions(found.Graph, req.Run))
		p.plan = p.engine.Plan(ctx, found.Graph, req.Run)
		p.Checks = append(p.Checks, planCheck(p.plan, spec.FixedChanges(req.Before.Resolved, req.Typed, found.Resolved)))
		if found.Headroom != nil {
			p.Checks = append(p.Checks, found.Headroom(p.plan))
		}
		found.Simulation.warn(p, p.engine.PlanPermissions(p.plan, r.prunes(req, resuming)))
		if len(p.Problems()) == 0 {
			p.Gates = found.Gates
		}
	}
	return p
}

// protect stops an operation from changing resources that were exported to another tool, unless it is forced.
func (r *Runner) protect(p *Preview, run *state.Run) error {
	if run.RunID != p.begin.RunID {
		return nil
	}
	format, err := r.Home.Exported(run)
	if p.begin.Forced = format != "" && (r.Force || p.resuming && run.Forced); err != nil || format == "" || p.begin.Forced {
		return err
	}
	// A run may be exported while it lacks its ingress profiles, which the other tool does not take over.
	finishing := p.resuming && !slices.ContainsFunc(p.Changes, func(c provision.Change) bool { return c.Action != provision.Create })
	if len(p.Changes) > 0 && !finishing {
		p.Protected = r.ExportedError(run.Name, format)
	}
	return nil
}

// ExportedError is the refusal to change a run that was exported in the format.
func (r *Runner) ExportedError(name, format string) error {
	return &Conflict{fmt.Sprintf("%s was exported as %s, so another tool may manage its resources now. Nothing was changed.\n"+
		"If shiftwiz still manages them, add --force to the command apply, edit or destroy.\nTo leave them to the other tool, run: %s",
		name, format, r.Suggest("shiftwiz forget "+name))}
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
