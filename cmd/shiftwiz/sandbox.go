package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/shiftwiz/shiftwiz/provision/sandbox"
	"github.com/shiftwiz/shiftwiz/ui/plain"
)

func newSandboxCommand(a *app) *cobra.Command {
	c := &cobra.Command{
		Use:     "sandbox",
		Short:   "Serve, inspect, inject faults into or reset the cloud simulators",
		Example: "  shiftwiz sandbox inventory\n  shiftwiz sandbox reset",
		Args:    cobra.NoArgs,
		RunE:    func(c *cobra.Command, _ []string) error { return c.Help() },
	}
	s := &sandboxCommands{app: a}
	s.add(c, "serve", "Serve the sandbox until stopped, for shiftwiz and other clients", "shiftwiz sandbox serve --latency 100ms", s.serve).
		Flags().DurationVar(&s.latency, "latency", 0, "delay every reply by this long")
	s.add(c, "env", "Print the environment variables that point other clients at the served sandbox",
		`eval "$(shiftwiz sandbox env)" && aws iam list-roles`, s.printEnv)
	s.add(c, "inventory", "Print every live resource as a JSON list", "shiftwiz sandbox inventory | jq -r '.[].type'",
		func(*cobra.Command) error { return printJSONList(s.box.Inventory()) })
	s.add(c, "requests", "Print the requests received, as JSON lines", "shiftwiz sandbox requests | tail", s.printRequests)
	kubeconfig := s.add(c, "kubeconfig CLUSTER", "Print a kubeconfig that reaches a cluster as if from inside its network",
		"shiftwiz sandbox kubeconfig demo > demo.kubeconfig", s.printKubeconfig)
	kubeconfig.Args = cobra.ExactArgs(1)
	s.add(c, "reset", "Delete the sandbox's resources and state", "shiftwiz sandbox reset --bare", s.reset).
		Flags().BoolVar(&s.bare, "bare", false, "start with empty accounts")
	s.addFault(c)
	s.addSecret(c)
	s.addRestrict(c)
	return c
}

// sandboxCommands has what the subcommands of sandbox share: their flags, and the sandbox once it is open.
type sandboxCommands struct {
	*app
	latency time.Duration
	bare    bool
	box     *sandbox.Sandbox
}

// add adds a subcommand that opens the state directory's sandbox before it runs.
func (s *sandboxCommands) add(parent *cobra.Command, use, short, example string, run func(*cobra.Command) error) *cobra.Command {
	c := &cobra.Command{Use: use, Short: short, Example: "  " + example, Args: cobra.NoArgs}
	c.RunE = func(c *cobra.Command, _ []string) error {
		options, err := s.sandboxOptions()
		if err != nil {
			return err
		}
		options.Latency, options.Bare = s.latency, s.bare
		if s.box, err = sandbox.Open(options); err != nil {
			return err
		}
		return run(c)
	}
	parent.AddCommand(c)
	return c
}

func (s *sandboxCommands) serve(c *cobra.Command) error {
	return s.box.Serve(c.Context(), func(url string) {
		if s.json() {
			fmt.Printf("{\"url\":%q}\n", url)
		} else {
			fmt.Println("SANDBOX is ready at", url)
		}
	})
}

func (s *sandboxCommands) printEnv(*cobra.Command) error {
	pairs, err := sandbox.Env(s.sandboxDir())
	if errors.Is(err, sandbox.ErrNotServed) {
		return usageError(err.Error())
	} else if err != nil {
		return err
	}
	variables := map[string]string{}
	for _, pair := range pairs {
		name, value, _ := strings.Cut(pair, "=")
		if variables[name] = value; !s.json() {
			fmt.Printf("export %s=%s\n", name, plain.ShellQuote(value))
		}
	}
	if s.json() {
		return printJSON(variables)
	}
	return nil
}

func (s *sandboxCommands) printRequests(*cobra.Command) error {
	requests, err := s.box.Requests()
	for encoder := json.NewEncoder(os.Stdout); len(requests) > 0 && err == nil; requests = requests[1:] {
		err = encoder.Encode(requests[0])
	}
	return err
}

func (s *sandboxCommands) printKubeconfig(c *cobra.Command) error {
	text, err := s.box.Kubeconfig(c.Flags().Arg(0))
	if err != nil {
		return usageError(err.Error())
	}
	_, err = os.Stdout.Write(text)
	return err
}

func (s *sandboxCommands) reset(*cobra.Command) error {
	if err := s.stateDir(true).Clear(); err != nil {
		return err
	}
	if err := s.box.Reset(); err != nil {
		return err
	}
	tell("The SANDBOX has been reset.")
	return nil
}
