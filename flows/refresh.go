package flows

import (
	"context"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
)

// Refresh is Status with the steps and outputs as the services have them now. The phase stays the
// journal's, since it says where the last operation ended. It writes nothing, and works while another process does.
func (r *Runner) Refresh(ctx context.Context, name string) (Status, error) {
	status, err := r.Status(name)
	if err != nil || status.Phase == state.PhaseDraft {
		return status, err
	}
	req, err := r.stored(name)
	if err != nil || len(req.Run.LiveNodes()) == 0 {
		return status, err
	}
	p, err := r.signIn(ctx, req, req.Run.Operation)
	if err != nil {
		return status, err
	}
	run := *req.Run
	nodes, steps, err := p.engine.Refresh(ctx, req.Run)
	if err != nil {
		return status, err
	}
	run.Nodes = nodes
	status = r.status(&run, slices.Contains([]state.Phase{state.PhaseRunning, state.PhaseDestroying}, status.Phase))
	for i, step := range status.Steps {
		if live, differs := steps[step.ID]; differs {
			status.Steps[i].State, status.Steps[i].Detail = live.State, live.Detail
		}
	}
	return p.redactStatus(status), nil
}

// Verify is the status of a ready run as the services have it. If anything has vanished or changed, the phase is failed. It writes nothing.
func (r *Runner) Verify(ctx context.Context, name string) (Status, error) {
	status, err := r.Refresh(ctx, name)
	var vanished, changed []string
	for _, step := range status.Steps {
		switch line := step.ID + ": " + step.Detail; {
		case step.State == provision.StepFailed:
			vanished = append(vanished, line)
		case step.State == provision.StepPending && step.Detail != "":
			changed = append(changed, line)
		}
	}
	if err == nil && len(vanished)+len(changed) > 0 {
		status.Phase, status.Next = state.PhaseFailed, &state.Next{Command: r.Suggest("shiftwiz status " + name + " --refresh"),
			Reason: strings.Join(append(vanished, changed...), "\n") + "\nThe last apply finished, but the cloud does not match it any more. " +
				"To see how to correct that, run `shiftwiz plan -f` with the spec."}
	}
	return status, err
}
