package flows

import (
	"context"
	"errors"
	"slices"

	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
)

// DryRunDestroy is PreviewDestroy, but it also asks what else uses the run's resources, and lists those as kept. The runs
// in together would be destroyed by the same command, so they do not count as users. The preview cannot be started.
func (r *Runner) DryRunDestroy(ctx context.Context, name string, together []string) (*Preview, error) {
	req, err := r.request(name)
	if err != nil {
		return nil, err
	}
	req.Leaving = []*state.Run{req.Run}
	for _, other := range together {
		run, err := r.Home.Read(other)
		if errors.Is(err, state.ErrNotFound) {
			continue
		} else if err != nil {
			return nil, err
		}
		// A destroy refuses an imported run, so its cluster stays.
		if !run.Imported() {
			req.Leaving = append(req.Leaving, run)
		}
	}
	p, err := r.previewDestroy(ctx, req, false)
	if err != nil || p.Rejection() != nil {
		return p, err
	}
	defer p.redact()
	check := Check{Name: "Shared resources"}
	usedBy, err := p.engine.Users(ctx, p.request.Run, func(cloudID string) (string, error) {
		return req.OtherUser([]string{cloudID})
	})
	check.Fail("find out what else uses the resources", err)
	p.Checks, p.Kept = append(p.Checks, check), provision.Keeps(p.request.Run, usedBy)
	p.Changes = slices.DeleteFunc(p.Changes, func(c provision.Change) bool {
		return slices.ContainsFunc(p.Kept, func(k provision.Kept) bool { return k.Resource == c.Resource })
	})
	// No journal has this number, so Start refuses the preview.
	p.seq = -1
	return p, context.Cause(ctx)
}

// DryRun reports whether the request only asks what a destroy would do. Its cluster then still exists.
func (req Request) DryRun() bool { return len(req.Leaving) > 0 }

// Leaves reports whether a dry run assumes that the resource with this id, such as a cluster, is deleted.
func (req Request) Leaves(cloudID string) bool {
	return slices.ContainsFunc(req.Leaving, func(run *state.Run) bool {
		return slices.ContainsFunc(run.LiveNodes(), func(n state.Node) bool { return n.Deletable() && n.CloudID == cloudID })
	})
}
