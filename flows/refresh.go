package flows

import (
	"context"
	"strings"

	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
)

// Refresh is Status with live steps and outputs. The phase still comes from the journal, because it describes
// how the last operation ended. Refresh writes nothing, and works while another process writes.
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
	stored := status
	status = r.status(&run, stored.Busy())
	status.Holder = stored.Holder
	for i, step := range status.Steps {
		if live, differs := steps[step.ID]; differs {
			status.Steps[i].State, status.Steps[i].Detail = live.State, live.Detail
		}
	}
	return p.redactStatus(status), nil
}

// Verify returns the live status of a ready run. If a resource is missing or has changed, the phase is failed. It writes nothing.
func (r *Runner) Verify(ctx context.Context, name string) (Status, error) {
	status, err := r.Refresh(ctx, name)
	var missing, changed []string
	for _, step := range status.Steps {
		switch line := step.ID + ": " + step.Detail; {
		case step.State == provision.StepFailed:
			missing = append(missing, line)
		case step.State == provision.StepPending && step.Detail != "":
			changed = append(changed, line)
		}
	}
	if err == nil && len(missing)+len(changed) > 0 {
		reason := strings.Join(append(missing, changed...), "\n") +
			"\nThe last apply finished, but the cloud no longer matches the spec. To see how to correct that, run `shiftwiz plan -f FILE`."
		status.Phase = state.PhaseFailed
		status.Next = &state.Next{Reason: reason, Command: r.Suggest("shiftwiz status " + name + " --refresh")}
	}
	return status, err
}
