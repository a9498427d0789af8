package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/shiftwiz/shiftwiz/assets"
	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
)

func (a *app) demoCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "demo",
		Short:   "Try the wizard in the sandbox; without a terminal, apply an example there",
		Example: "  shiftwiz demo\n  SHIFTWIZ_SANDBOX_SPEED=instant shiftwiz demo -o json",
		Args:    cobra.NoArgs,
		RunE: func(c *cobra.Command, _ []string) error {
			s := a.site(true)
			if a.canInterview() {
				return a.wizard(c.Context(), s, "")
			}
			file, err := spec.Load("demo", strings.NewReader(assets.DemoSpec), "")
			if err != nil {
				return err
			}
			example := &file.Spec
			for n := 2; s.taken(example.Name) && !s.goesOnWith(*example); n++ {
				example.Name = fmt.Sprintf("demo-%d", n)
				example.Roles.AccountPrefix, example.Roles.OperatorPrefix = example.Name, example.Name
			}
			return a.apply(c.Context(), s, file, operating{yes: true, timeout: defaultTimeout})
		},
	}
}

// goesOnWith reports whether applying the spec would go on with an earlier apply of that very spec.
func (s site) goesOnWith(example spec.Spec) bool {
	run, err := s.Home.Read(example.Name)
	if err != nil || run.Operation != state.Apply || run.Ended(state.PhaseFailed) || s.Home.Busy(example.Name) {
		return false
	}
	typed, _, err := flows.StoredSpecs(run)
	return err == nil && len(provision.Diff(typed, example)) == 0
}
