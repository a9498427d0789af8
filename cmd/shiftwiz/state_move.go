package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/provision/aws"
	"github.com/shiftwiz/shiftwiz/state"
)

func newStateMoveCommand(a *app) *cobra.Command {
	c := &cobra.Command{
		Use:   "move NAME --to URL",
		Short: "Move a cluster or RoleConfig, with its secrets, to other state",
		Long: "Move a cluster or RoleConfig and its secrets from the current state to the URL, or with --to local to the state\n" +
			"directory. Nothing in the cloud changes. The command is safe to interrupt and repeat.",
		Example: "  shiftwiz state move payments --state local --to s3://acme-shiftwiz/prod\n" +
			"  shiftwiz state move payments --state s3://acme-shiftwiz/prod --to local",
		Args: cobra.ExactArgs(1),
		ValidArgsFunction: func(c *cobra.Command, given []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
			return completeNames(a, c, given), cobra.ShellCompDirectiveNoFileComp
		},
	}
	to := c.Flags().String("to", "", "the `URL` of the shared state to move to, or local")
	cobra.CheckErr(c.MarkFlagRequired("to"))
	c.RunE = func(c *cobra.Command, args []string) error {
		target, err := parseState("--to", *to)
		if err != nil {
			return err
		}
		return moveRun(c.Context(), a, args[0], target)
	}
	return c
}

// moveRun does not search both the real and the sandbox's runs, because the same choice decides which storage a URL names.
func moveRun(ctx context.Context, a *app, name string, target state.Location) error {
	source, destination := a.state, stateChoice{location: target}
	if source.location == target {
		return usagef("--to %s is already the current state; name the state to move %s from with --state URL or --state %s",
			destination, name, localState)
	}
	from, to := a.workspace(a.sandbox), a.openHome(ctx, target, a.sandbox, aws.Ambient)
	if !source.shared() && !a.sandboxGiven && !from.Home.Has(name) && a.stateDir(true).Has(name) {
		return usagef("%s is in the sandbox. To move it to the sandbox's storage, run: %s --sandbox", name, commandLine())
	}
	if err := state.Move(ctx, name, from.Home, to); errors.Is(err, state.ErrNotFound) && !errors.Is(err, state.ErrMoved) {
		return fmt.Errorf("%w. Drafts cannot be moved. To list what exists, run: %s", err, from.Suggest("shiftwiz list"))
	} else if err != nil {
		return err
	}
	warnOfSplitRoles(from, to, name, destination)
	if a.json() {
		return printJSON(struct {
			Name string `json:"name"`
			From string `json:"from"`
			To   string `json:"to"`
		}{name, source.String(), destination.String()})
	}
	fmt.Printf("Moved %s to %s. Nothing in the cloud was changed.\n", name, to)
	a.useState(target)
	tell("To see it, run: %s", a.suggest("shiftwiz status "+name, a.sandbox))
	return nil
}

// warnOfSplitRoles names the runs that stay behind although they are tied to the moved one by roles.ref.
func warnOfSplitRoles(from workspace, to state.Home, name string, destination stateChoice) {
	// The move has succeeded, and `list` reports what cannot be read.
	left, _ := from.List(flows.Summary)
	usedByMoved := roleConfigOf(to, name)
	for _, other := range left {
		if other.Exists() && (strings.EqualFold(other.Name, usedByMoved) || strings.EqualFold(other.Resolved.Roles.Ref, name)) {
			tell("warning: a cluster and its RoleConfig belong in the same state. To move %s too, run: %s",
				other.Name, from.Suggest("shiftwiz state move "+other.Name+" --to "+destination.String()))
		}
	}
}

func roleConfigOf(home state.Home, name string) string {
	run, err := home.ReadSummary(name)
	if err != nil {
		return ""
	}
	typed, _, _ := flows.StoredSpecs(run)
	return typed.Roles.Ref
}
