package fleet

import (
	"context"
	"slices"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/internal/slice"
	"github.com/shiftwiz/shiftwiz/state"
)

// Plan previews the applies of specs that have different names. RoleConfigs come first. It writes nothing.
func Plan(ctx context.Context, runner *flows.Runner, files []*spec.File) *Fleet {
	var configs, clusters []*Run
	for _, file := range files {
		if r := (&Run{Name: file.Spec.Name, File: file, Runner: runner}); file.Spec.Kind == spec.KindRoleConfig {
			configs = append(configs, r)
		} else {
			clusters = append(clusters, r)
		}
	}
	for _, r := range clusters {
		r.After = slice.Filter(configs, func(config *Run) bool { return config.Name == r.roleConfig() })
	}
	f := newFleet(state.Apply, slices.Concat(configs, clusters))
	f.each(func(r *Run) {
		if r.Err = r.blocked(planned); r.Err == nil {
			r.Preview, r.Err = f.Replan(ctx, r)
		}
	})
	f.checkTogether()
	return f
}

// roleConfig names the RoleConfig that a cluster uses. A file may omit a key that an earlier apply has set.
func (r *Run) roleConfig() string {
	if ref := r.File.Spec.Roles.Ref; ref != "" || !r.File.Spec.Offering().STS {
		return ref
	}
	// The preview reports a journal that cannot be read.
	if stored, err := r.Runner.Status(r.Name); err == nil && stored.Exists() {
		return r.File.Spec.Inherit(stored.Resolved).Roles.Ref
	}
	return ""
}

// Replan previews a run's file again, such as after the user has agreed to a gate.
func (f *Fleet) Replan(ctx context.Context, r *Run) (*flows.Preview, error) {
	return f.preview(ctx, r, func() (*flows.Preview, error) {
		if len(r.After) > 0 && !r.After[0].upToDate() {
			return r.Runner.PreviewAfter(ctx, r.File.Spec, r.After[0].Preview)
		}
		return r.Runner.Preview(ctx, r.File.Spec)
	})
}

// upToDate reports whether a RoleConfig is ready, and its apply will change nothing.
func (r *Run) upToDate() bool {
	if len(r.Preview.Changes) > 0 {
		return false
	}
	stored, err := r.Runner.Status(r.Name)
	return err == nil && stored.Phase == state.PhaseReady
}

// PlanStored previews the stored specs of runs, so the changes are drift or unfinished work. The fleet is not for running.
func PlanStored(ctx context.Context, stored []Stored) *Fleet {
	f := newFleet(state.Apply, slice.Map(stored, func(s Stored) *Run { return &Run{Name: s.Status.Name, Runner: s.Runner} }))
	f.each(func(r *Run) {
		r.Preview, r.Err = f.preview(ctx, r, func() (*flows.Preview, error) { return r.Runner.PreviewStored(ctx, r.Name) })
	})
	f.checkTogether()
	return f
}
