package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/state"
)

func (a *app) editCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "edit NAME",
		Short:   "Change a run in the wizard, and see the diff before it is applied",
		Example: "  shiftwiz edit payments",
		Args:    cobra.ExactArgs(1),
		RunE:    func(c *cobra.Command, args []string) error { return a.edit(c.Context(), args[0]) },
	}
}

func (a *app) edit(_ context.Context, name string) error {
	s, status, err := a.find(name)
	if err != nil {
		return err
	}
	if err := s.editable(status); err != nil {
		return err
	}
	return usageError(fmt.Sprintf("change the spec in a file:\n  %s > %s.yaml\n  %s",
		s.Suggest("shiftwiz export "+name+" --format spec"), name, s.Suggest("shiftwiz apply -f "+name+".yaml")))
}

// editable says why a run is not.
func (s site) editable(status flows.Status) error {
	var why, command string
	switch name := status.Name; {
	case status.Phase == state.PhaseDraft:
		why, command = "is a draft, so nothing of it exists yet; go on with it", "resume "+name
	case status.Phase == state.PhaseRunning, status.Phase == state.PhaseDestroying, s.Home.Busy(name):
		why, command = "is in use by another shiftwiz; follow it", "status "+name
	case status.Phase == state.PhaseDestroyed:
		why, command = "is destroyed, so there is nothing to change; get its spec", "export "+name+" --format spec --fresh"
	case status.Operation == state.Destroy:
		why, command = "is partly destroyed; finish that", "resume "+name
	default:
		return nil
	}
	return usageError(fmt.Sprintf("%s %s with: %s", status.Name, why, s.Suggest("shiftwiz "+command)))
}
