package flows

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
)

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
