package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/shiftwiz/shiftwiz/provision/sandbox"
)

func newSandboxCommand(a *app) *cobra.Command {
	c := &cobra.Command{
		Use:     "sandbox",
		Short:   "Serve, inspect, inject faults into or reset the cloud simulators",
		Example: "  shiftwiz sandbox inventory\n  shiftwiz sandbox reset",
		Args:    cobra.NoArgs,
		RunE:    func(c *cobra.Command, _ []string) error { return c.Help() },
	}
	var chosen sandbox.Options
	add := func(use, short, example string, run sandboxAction) *cobra.Command {
		sub := &cobra.Command{Use: use, Short: short, Example: "  " + example, Args: cobra.NoArgs, RunE: onSandbox(a, &chosen, run)}
		c.AddCommand(sub)
		return sub
	}
	add("serve", "Serve the sandbox until stopped, for shiftwiz and other clients", "shiftwiz sandbox serve --latency 100ms", serveSandbox).
		Flags().DurationVar(&chosen.Latency, "latency", 0, "delay every reply by this long")
	add("env", "Print the environment variables that point other clients at the served sandbox",
		`eval "$(shiftwiz sandbox env)" && aws iam list-roles`, printSandboxEnv)
	add("inventory", "Print every live resource as a JSON list", "shiftwiz sandbox inventory | jq -r '.[].type'", printInventory)
	add("requests", "Print the requests received, as JSON lines", "shiftwiz sandbox requests | tail", printRequests)
	kubeconfig := add("kubeconfig CLUSTER", "Print a kubeconfig that reaches a cluster as if from inside its network",
		"shiftwiz sandbox kubeconfig demo > demo.kubeconfig", printKubeconfig)
	kubeconfig.Args = cobra.ExactArgs(1)
	add("reset", "Delete the sandbox's resources and state", "shiftwiz sandbox reset --bare", resetSandbox).
		Flags().BoolVar(&chosen.Bare, "bare", false, "start with empty accounts")
	c.AddCommand(newFaultCommand(a))
	return c
}

// sandboxAction is the body of a sandbox subcommand.
type sandboxAction func(*app, *cobra.Command, *sandbox.Sandbox) error

// onSandbox runs an action on the state directory's sandbox, with any options that the command's flags have set.
func onSandbox(a *app, chosen *sandbox.Options, run sandboxAction) func(*cobra.Command, []string) error {
	return func(c *cobra.Command, _ []string) error {
		options, err := a.sandboxOptions()
		if err != nil {
			return err
		}
		if chosen != nil {
			options.Latency, options.Bare = chosen.Latency, chosen.Bare
		}
		box, err := sandbox.Open(options)
		if err != nil {
			return err
		}
		return run(a, c, box)
	}
}

func serveSandbox(a *app, c *cobra.Command, box *sandbox.Sandbox) error {
	return box.Serve(c.Context(), func(url string) {
		if a.json() {
			fmt.Printf("{\"url\":%q}\n", url)
		} else {
			fmt.Println("SANDBOX is ready at", url)
		}
	})
}

func printSandboxEnv(a *app, _ *cobra.Command, _ *sandbox.Sandbox) error {
	options, err := a.sandboxOptions()
	if err != nil {
		return err
	}
	pairs, err := sandbox.Env(options.Dir)
	if errors.Is(err, sandbox.ErrNotServed) {
		return usageError(err.Error())
	} else if err != nil {
		return err
	}
	variables := map[string]string{}
	for _, pair := range pairs {
		name, value, _ := strings.Cut(pair, "=")
		if variables[name] = value; !a.json() {
			fmt.Printf("export %s=%s\n", name, shellQuote(value))
		}
	}
	if a.json() {
		return printJSON(variables)
	}
	return nil
}

func printInventory(_ *app, _ *cobra.Command, box *sandbox.Sandbox) error {
	return printJSONList(box.Inventory())
}

func printRequests(_ *app, _ *cobra.Command, box *sandbox.Sandbox) error {
	requests, err := box.Requests()
	for encoder := json.NewEncoder(os.Stdout); len(requests) > 0 && err == nil; requests = requests[1:] {
		err = encoder.Encode(requests[0])
	}
	return err
}

func printKubeconfig(_ *app, c *cobra.Command, box *sandbox.Sandbox) error {
	text, err := box.Kubeconfig(c.Flags().Arg(0))
	if err != nil {
		return usageError(err.Error())
	}
	_, err = os.Stdout.Write(text)
	return err
}

func resetSandbox(a *app, _ *cobra.Command, box *sandbox.Sandbox) error {
	if err := a.stateDir(true).Clear(); err != nil {
		return err
	}
	if err := box.Reset(); err != nil {
		return err
	}
	fmt.Fprintln(os.Stderr, "The SANDBOX has been reset.")
	return nil
}

// printJSONList prints an empty list as [], not as null.
func printJSONList[T any](items []T, err error) error {
	if err != nil {
		return err
	}
	return printJSON(append([]T{}, items...))
}
