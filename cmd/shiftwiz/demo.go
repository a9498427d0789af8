package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/shiftwiz/shiftwiz/assets"
	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
	"github.com/shiftwiz/shiftwiz/ui/wizard"
)

func newDemoCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "demo",
		Short:   "Try the wizard in the sandbox; without a terminal, apply an example instead",
		Example: "  shiftwiz demo\n  SHIFTWIZ_SANDBOX_SPEED=instant shiftwiz demo -o json",
		Args:    cobra.NoArgs,
		RunE: func(c *cobra.Command, _ []string) error {
			a.yes = true
			w := a.workspace(true)
			if a.state.shared() && !a.state.explicit {
				// SHIFTWIZ_STATE usually names a team's real storage, which the sandbox does not have.
				if _, err := w.Home.Names(); errors.Is(err, state.ErrNoStorage) {
					tell("The sandbox has no storage at %s, so the demo uses the state directory.", a.state)
					a.useState(state.Location{})
					w = a.workspace(true)
				}
			}
			if a.canInterview() {
				_, err := runWizard(c.Context(), w, wizard.Options{})
				return err
			}
			file, err := spec.Load("demo", strings.NewReader(assets.DemoSpec), "")
			if err != nil {
				return err
			}
			example := &file.Spec
			for n := 2; w.nameInUse(example.Name) && !continuesApply(w, *example); n++ {
				example.Name = fmt.Sprintf("demo-%d", n)
				example.Roles.AccountPrefix, example.Roles.OperatorPrefix = example.Name, example.Name
			}
			return runApply(c.Context(), w, file)
		},
	}
}

// continuesApply reports whether applying the spec would continue an earlier apply of the same spec.
func continuesApply(w workspace, example spec.Spec) bool {
	run, err := w.Home.Read(example.Name)
	if err != nil || run.Operation != state.Apply || run.Ended(state.PhaseFailed) || w.Home.Busy(example.Name) {
		return false
	}
	typed, _, err := flows.StoredSpecs(run)
	return err == nil && len(provision.Diff(typed, example)) == 0
}
