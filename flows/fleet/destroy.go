package fleet

import (
	"context"
	"errors"
	"slices"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/internal/slice"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
)

// PlanDestroy previews the destroys of different runs. RoleConfigs come last. A name that only a draft has gets no Preview and no Err.
func PlanDestroy(ctx context.Context, stored []Stored) (*Fleet, error) {
	f, err := newTeardown(stored)
	if err != nil {
		return nil, err
	}
	f.each(func(r *Run) {
		if r.Err = r.blocked(planned); r.Err != nil {
			return
		}
		r.Preview, r.Err = f.preview(ctx, r, func() (*flows.Preview, error) {
			if len(r.After) > 0 {
				// Its users still exist, so a plain preview would refuse it.
				return r.Runner.DryRunDestroy(ctx, r.Name, r.earlier())
			}
			return r.Runner.PreviewDestroy(ctx, r.Name)
		})
		r.checkDestroy()
		r.finished = r.finished && r.Err == nil && (r.Preview == nil || r.Preview.Clean())
	})
	return f, nil
}

// DryRunDestroy is PlanDestroy, but each preview also lists what other clusters and runs would keep. The fleet is not for running.
func DryRunDestroy(ctx context.Context, stored []Stored) (*Fleet, error) {
	f, err := newTeardown(stored)
	// A run that would be refused stays, so the others are previewed again with it as a user.
	for leaving := 0; err == nil && len(f.Planned()) != leaving; {
		together := f.Planned()
		leaving = len(together)
		f.each(func(r *Run) {
			if r.Err != nil {
				return
			}
			beside := slice.Filter(together, func(other *Run) bool { return other.Runner.Sandbox == r.Runner.Sandbox })
			r.Preview, r.Err = f.preview(ctx, r, func() (*flows.Preview, error) {
				return r.Runner.DryRunDestroy(ctx, r.Name, names(beside))
			})
			r.checkDestroy()
		})
	}
	return f, err
}

// checkDestroy refuses a run that was exported, and accepts a name that has only a draft.
func (r *Run) checkDestroy() {
	if r.finished && errors.Is(r.Err, state.ErrNotFound) {
		r.Err = nil
	} else if r.Err == nil {
		r.Err = r.Preview.Protected
	}
}

func names(runs []*Run) []string { return slice.Map(runs, func(r *Run) string { return r.Name }) }

// earlier names the runs that end before this one starts.
func (r *Run) earlier() (all []string) {
	for queue := slices.Clone(r.After); len(queue) > 0; queue = queue[1:] {
		if next := queue[0]; !slices.Contains(all, next.Name) {
			all, queue = append(all, next.Name), append(queue, next.After...)
		}
	}
	return all
}

// newTeardown makes each RoleConfig wait for the runs that use it. Clusters need no order, because each keeps what it shares
// until the others are gone.
func newTeardown(stored []Stored) (*Fleet, error) {
	var clusters, configs []*Run
	journals := map[*Run]*state.Run{}
	for _, s := range stored {
		r := &Run{Name: s.Status.Name, Runner: s.Runner}
		journal, err := s.Runner.Home.Recent().Read(r.Name)
		if s.Status.Phase == state.PhaseDraft && errors.Is(err, state.ErrNotFound) {
			journal = &state.Run{}
		} else if err != nil {
			return nil, err
		}
		// A destroyed run has a next step only while something is kept.
		if r.finished = s.Status.Phase == state.PhaseDraft || s.Status.Phase == state.PhaseDestroyed && s.Status.Next == nil; r.finished {
			r.stored = s.Status
			r.stored.Operation, r.stored.Phase, r.stored.Next = state.Destroy, state.PhaseDestroyed, nil
		}
		if journals[r] = journal; s.Status.Resolved.Kind == spec.KindRoleConfig {
			configs = append(configs, r)
		} else {
			clusters = append(clusters, r)
		}
	}
	all := slices.Concat(clusters, configs)
	for _, config := range configs {
		owned := map[string]bool{}
		for _, n := range journals[config].LiveNodes() {
			owned[n.CloudID] = n.Deletable() && n.CloudID != ""
		}
		for _, r := range all {
			uses := r != config && r.Runner.Sandbox == config.Runner.Sandbox && flows.Active(journals[r]) &&
				slices.ContainsFunc(journals[r].LiveNodes(), func(n state.Node) bool { return owned[n.CloudID] })
			// Two RoleConfigs can each use a role that the other created.
			if uses && !slices.Contains(r.earlier(), config.Name) {
				config.After = append(config.After, r)
			}
		}
	}
	return newFleet(state.Destroy, all), nil
}

// deleteKept destroys again the runs that kept resources, which the other runs may have freed since. It stops once a round
// deletes nothing.
func (f *Fleet) deleteKept(ctx context.Context, start func(*Run, *flows.Preview) error) {
	freed := slice.Filter(f.Runs, deletedSomething)
	for len(freed) > 0 {
		again := slice.Filter(f.Runs, func(r *Run) bool {
			return r.Succeeded() && r.Status.Next != nil && slices.ContainsFunc(freed, func(other *Run) bool { return other != r })
		})
		f.each(func(r *Run) {
			if slices.Contains(again, r) {
				p, err := f.previewAgain(ctx, r)
				if r.Err = err; err == nil {
					r.Err = start(r, p)
				}
			}
		})
		freed = slice.Filter(again, func(r *Run) bool { return r.Err == nil && deletedSomething(r) })
	}
}

func deletedSomething(r *Run) bool {
	return !r.finished && slices.ContainsFunc(r.Status.Steps, provision.Step.Changed)
}
