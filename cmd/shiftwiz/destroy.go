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
		Long: "Remove what runs made, and nothing else. It is safe to repeat.\n" +
			"A draft is dropped, and an imported run is refused.",
		Example: "  shiftwiz destroy payments\n  shiftwiz destroy lab-1 lab-2 lab-roles --yes",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(c *cobra.Command, names []string) error {
			if len(names) == 1 {
				return a.destroy(c.Context(), names[0], o)
			}
			return a.destroyAll(c.Context(), names, o)
		},
	}
	o.register(c)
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
	// A destroyed run has a next step only while something is kept.
	if status.Phase == state.PhaseDestroyed && status.Next == nil {
		return a.settled(s, status)
	}
	if err := s.warnIfExported(name); err != nil {
		return err
	}
	if err := o.mayAsk("destroy"); err != nil {
		return err
	}
	p, err := s.PreviewDestroy(ctx, name)
	if err != nil {
		return err
	}
	if err := passed(s, p, "shiftwiz destroy "+name); err != nil {
		return err
	}
	if err := o.confirm(ctx, p); err != nil {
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
