package flows

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
)

const reinstallFlag = "--reinstall"

// InstallFailed reports whether the run stopped at a failed install, which only a reinstall can fix.
func (s Status) InstallFailed() bool {
	return s.Phase == state.PhaseFailed && s.Next != nil && slices.Contains(strings.Fields(s.Next.Command), reinstallFlag)
}

// afterFailure says how to recover from a resource that the service reports as failed.
func afterFailure(name string, failure *provision.Failure) (advice, command string) {
	switch command = "shiftwiz resume " + name; {
	case failure.Install:
		return "A failed install cannot be resumed. --reinstall deletes only the cluster and installs it again, " +
				"and keeps its roles, identity and network. To correct the spec as well, add that flag to `shiftwiz apply -f FILE`.",
			command + " " + reinstallFlag
	case failure.Cluster:
		return "shiftwiz cannot repair the cluster. If it is not being deleted, open a support case with Red Hat. " +
			"If it is, run `shiftwiz destroy` to delete its remaining resources.", command
	default:
		return "Correct the cause and delete the failed resource. The next resume creates it again.", command
	}
}

// FailureError describes the resources that the service reports as failed, and says what to do. It is nil if there are none.
func (r *Runner) FailureError(p *Preview) error {
	failures := p.Failures()
	if len(failures) == 0 {
		return nil
	}
	next := p.redactEnd(conclude(p.begin, failures)).Next
	return fmt.Errorf("%s\nNext: %s", next.Reason, r.Suggest(next.Command))
}

// withoutFailedInstall returns the request as it will be once a cluster whose install has failed is deleted.
// It does so if the user has asked for a reinstall, or if an apply has already begun to delete the cluster.
// The record is journalled when the operation begins, so that a resume continues the delete.
func (r *Runner) withoutFailedInstall(ctx context.Context, req Request) (_ Request, record []state.Node, _ error) {
	if req.RunID != req.Run.RunID || !r.Reinstall && !provision.ReinstallBegun(req.Run) {
		return req, nil, nil
	}
	p, err := r.signIn(ctx, req, state.Apply)
	if err != nil {
		return req, nil, err
	}
	failed, err := p.engine.FailedInstall(ctx, req.Run)
	if errors.Is(err, provision.ErrInstalled) {
		err = &Conflict{fmt.Sprintf("the cluster %s has been installed, and %s only replaces one whose install has failed. "+
			"Nothing was changed. Run the command without that flag.", req.Run.Name, reinstallFlag)}
	}
	if err != nil || failed.ID == "" {
		return req, nil, err
	}
	gone := failed
	gone.Stage = state.Gone
	if failed.Live() {
		failed.Stage = state.Deleting
		req.Reinstalling = failed
	}
	return req.with([]state.Node{gone}), []state.Node{failed}, nil
}
