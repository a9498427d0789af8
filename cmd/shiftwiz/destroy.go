package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/state"
)

func (a *app) destroyCommand() *cobra.Command {
	var o operating
	c := &cobra.Command{
		Use:   "destroy NAME...",
		Short: "Remove what runs made, and nothing else; safe to repeat",
		Long: "Remove what runs made, and nothing else. It is safe to repeat, and then looks again.\n" +
			"A draft is dropped, and an imported run is refused.",
		Example: "  shiftwiz destroy payments\n  shiftwiz destroy lab-1 lab-2 lab-roles --yes",
		Args:    cobra.MinimumNArgs(1),
	}
	o.register(c)
	adopt := adoptFlag(c)
	c.RunE = func(c *cobra.Command, names []string) error {
		if o.adopt = *adopt; len(names) == 1 {
			return a.destroy(c.Context(), names[0], o)
		}
		return a.destroyAll(c.Context(), names, o)
	}
	return c
}

func (a *app) destroy(ctx context.Context, name string, o operating) error {
	s, status, err := a.find(name)
	if err != nil {
		return err
	}
	if status.Phase == state.PhaseDraft {
		if status, err = dropDraft(s, status); err != nil {
			return err
		}
	}
	return a.destroyRun(ctx, s, status, o)
}

// destroyRun looks again for the resources of a run that is destroyed already, and asks only if it finds any.
func (a *app) destroyRun(ctx context.Context, s site, status flows.Status, o operating) error {
	// A destroyed run has a next step only while something is kept.
	finished := status.Phase == state.PhaseDestroyed && status.Next == nil
	if !finished {
		if err := o.mayAsk("destroy"); err != nil {
			return err
		}
	}
	s.Force, s.Adopt = o.force, o.adopt
	p, err := s.PreviewDestroy(ctx, status.Name)
	if finished && errors.Is(err, state.ErrNotFound) {
		// It was only ever a draft.
		return a.settled(s, status)
	} else if err != nil {
		return err
	}
	if err := passed(s, p, "shiftwiz destroy "+status.Name); err != nil {
		return err
	}
	if finished && p.Clean() {
		return a.settled(s, status)
	}
	if err := a.confirm(ctx, p, o); err != nil {
		return err
	}
	return a.operate(ctx, s, p, o.timeout)
}

// dropDraft gives the status of the destroyed run that the draft was hiding, or of a run that never began.
func dropDraft(s site, draft flows.Status) (flows.Status, error) {
	if err := s.Home.DropDraft(draft.Name); err != nil {
		return draft, err
	}
	if !s.taken(draft.Name) {
		if err := s.Home.DropSecrets(draft.Name); err != nil {
			return draft, err
		}
	}
	if status, err := s.Status(draft.Name); !errors.Is(err, state.ErrNotFound) {
		return status, err
	}
	draft.Operation, draft.Phase, draft.Next = state.Destroy, state.PhaseDestroyed, nil
	return draft, nil
}
