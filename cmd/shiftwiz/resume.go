package main

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/state"
)

func (a *app) resumeCommand() *cobra.Command {
	var o operating
	c := &cobra.Command{
		Use:   "resume [NAME]",
		Short: "Go on with a run's stored spec and operation",
		Long: "Go on with a run's stored spec and operation, or open a draft. Without a name, take the only\n" +
			"unfinished run. It asks only about a destroy that another caller began.",
		Example: "  shiftwiz resume   # the only unfinished run\n  shiftwiz resume payments",
		Args:    cobra.MaximumNArgs(1),
	}
	o.register(c)
	kubeconfig, agree := kubeconfigFlag(c), agreeFlag(c)
	adopt, prune, reinstall := adoptFlag(c), pruneFlag(c), reinstallFlag(c)
	c.RunE = func(c *cobra.Command, args []string) error {
		find := a.onlyUnfinished
		if len(args) == 1 {
			find = func() (site, flows.Status, error) { return a.find(args[0]) }
		}
		s, status, err := find()
		if err != nil {
			return err
		}
		s.Adopt, s.Kubeconfig, s.Agree = *adopt, *kubeconfig, *agree
		s.Prune, s.Force, o.adopt = prune(), o.force, *adopt
		if s.Reinstall = *reinstall; s.Reinstall && (!status.Unfinished() || status.Operation != state.Apply) {
			return usageError(fmt.Sprintf("--reinstall only replaces a cluster whose install has failed, and the %s of %s is in the phase %s. Nothing was changed.",
				status.Operation, status.Name, status.Phase))
		}
		return a.resume(c.Context(), s, status, o)
	}
	return c
}

func (a *app) onlyUnfinished() (site, flows.Status, error) {
	var found site
	var status flows.Status
	var commands []string
	for _, s := range a.sites() {
		all, err := s.List(flows.Summary)
		if err != nil {
			return s, status, err
		}
		for _, run := range all {
			if run.Unfinished() {
				found, status, commands = s, run, append(commands, s.Suggest("shiftwiz resume "+run.Name))
			}
		}
	}
	switch len(commands) {
	case 0:
		return found, status, usageError("no run is unfinished; see what there is with: " + a.suggest("shiftwiz list", false))
	case 1:
		return found, status, nil
	default:
		return found, status, usageError("several runs are unfinished; choose one:\n  " + strings.Join(commands, "\n  "))
	}
}

func (a *app) resume(ctx context.Context, s site, status flows.Status, o operating) error {
	switch status.Phase {
	case state.PhaseDraft:
		return a.wizard(ctx, s, status.Name)
	case state.PhaseReady:
		status, err := s.Verify(ctx, status.Name)
		if err != nil {
			return orSignIn(err)
		} else if status.Phase == state.PhaseReady {
			fmt.Fprintf(os.Stderr, "The apply of %s has finished, so there is nothing to resume.\n", status.Name)
		}
		s.warnOfExposure(status)
		return a.settled(s, status)
	case state.PhaseDestroyed:
		if status.Next != nil {
			// What was kept goes only with a destroy.
			return a.settled(s, status)
		}
		fmt.Fprintf(os.Stderr, "The destroy of %s has finished, so there is nothing to resume.\n", status.Name)
		return a.destroyRun(ctx, s, status, o)
	}
	preview := func() (*flows.Preview, error) {
		p, err := s.PreviewResume(ctx, status.Name)
		if err != nil {
			return nil, orSignIn(err)
		}
		return p, passed(s, p, "shiftwiz resume "+status.Name)
	}
	p, err := preview()
	if err == nil {
		p, err = askGates(ctx, s, p, preview)
	}
	if err != nil {
		return err
	}
	fmt.Fprintf(os.Stderr, "Resuming the %s of %s.\n", p.Operation(), status.Name)
	asks := p.Operation() == state.Destroy && p.NewCaller
	if asks {
		fmt.Fprintln(os.Stderr, "Another caller began it.")
	}
	o.yes = o.yes || !asks
	if err := a.confirm(ctx, p, o); err != nil {
		return err
	}
	return a.operate(ctx, s, p, o.timeout)
}
