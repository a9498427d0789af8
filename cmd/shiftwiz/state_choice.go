package main

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/shiftwiz/shiftwiz/provision/aws"
	"github.com/shiftwiz/shiftwiz/state"
)

const (
	stateVariable = "SHIFTWIZ_STATE"
	// localState stands for the state directory wherever a URL is accepted.
	localState = "local"
)

// stateChoice says where a command keeps runs. The zero location is the state directory.
type stateChoice struct {
	location state.Location
	// explicit is set if a suggested command needs --state to find the same runs.
	explicit bool
}

func (s stateChoice) shared() bool { return s.location != state.Location{} }

// String is the value of --state.
func (s stateChoice) String() string {
	if s.shared() {
		return s.location.String()
	}
	return localState
}

// parseState reads a URL or "local". The source names the flag or variable in an error.
func parseState(source, value string) (state.Location, error) {
	// A value from a CI secret or a file often ends in a line break.
	switch value = strings.TrimSpace(value); value {
	case localState:
		return state.Location{}, nil
	case "":
		// An unset shell variable must not make the command act on other runs than the user meant.
		return state.Location{}, usagef("%s is empty; specify a URL or %s", source, localState)
	}
	location, err := state.ParseLocation(value)
	if err != nil {
		return location, usagef("%s: %v", source, err)
	}
	return location, nil
}

// stateInEnvironment is the state of a command without --state.
func stateInEnvironment() (state.Location, error) {
	if value := os.Getenv(stateVariable); strings.TrimSpace(value) != "" {
		return parseState(stateVariable, value)
	}
	return state.Location{}, nil
}

// stateless are the commands that work whatever SHIFTWIZ_STATE contains.
var stateless = []string{"validate", "schema", "version", "help", "completion", cobra.ShellCompRequestCmd, "cloud-config", "sandbox",
	"state init"}

func (a *app) chooseState(c *cobra.Command) (err error) {
	if a.state.explicit = c.Flags().Changed("state"); a.state.explicit {
		a.state.location, err = parseState("--state", a.stateFlag)
		return err
	}
	path := strings.TrimPrefix(c.CommandPath(), c.Root().Name()) + " "
	a.state.location, err = stateInEnvironment()
	if slices.ContainsFunc(stateless, func(name string) bool { return strings.HasPrefix(path, " "+name+" ") }) {
		return nil
	}
	return err
}

// useState replaces the state that the user chose, for the rest of the command and in the commands that it suggests.
func (a *app) useState(location state.Location) {
	usual, err := stateInEnvironment()
	a.state = stateChoice{location, a.state.explicit && location != state.Location{} || err != nil || location != usual}
}

// dirOf is the local directory of the real clouds or of the sandbox.
func (a *app) dirOf(inSandbox bool) string {
	if inSandbox {
		return filepath.Join(a.home, "sandbox")
	}
	return a.home
}

func (a *app) stateDir(inSandbox bool) state.Home { return state.InDirectory(a.dirOf(inSandbox)) }

// openHome sends no request. In the sandbox, a location names the sandbox's own storage.
func (a *app) openHome(ctx context.Context, at state.Location, inSandbox bool, awsSignIn aws.SignIn) state.Home {
	if at == (state.Location{}) {
		return a.stateDir(inSandbox)
	}
	return state.Shared(ctx, a.dirOf(inSandbox), at, a.openStorage(storageRequest{at: at, inSandbox: inSandbox, awsSignIn: awsSignIn}))
}

// glancePatience limits how long a command that can do without the state waits for shared storage.
const glancePatience = 2 * time.Second

// glance calls look for each workspace. Shared storage has only a moment to answer, and its sign-in never prompts.
func (a *app) glance(look func(workspace)) {
	ctx, cancel := context.WithTimeout(a.ctx, glancePatience)
	defer cancel()
	for _, inSandbox := range a.sides() {
		look(a.newWorkspace(ctx, inSandbox, aws.Unattended))
	}
}

// storageExit returns the exit code for an error of the shared storage, which is exitFailed if a retry may succeed.
func storageExit(err error) exitCode {
	if errors.Is(err, state.ErrUnreachable) {
		return exitFailed
	}
	return exitBadInput
}

// starting are the commands from which missing credentials exit 2, because no run has started that could wait for a sign-in.
var starting = []string{"shiftwiz", "new", "demo", "plan", "apply"}

// waitForStorageSignIn makes the other commands exit 3 if the storage's credentials are missing, as they do for other sign-ins.
func waitForStorageSignIn(c *cobra.Command, err error) error {
	if state.FromStorage(err) && !slices.Contains(starting, c.Name()) {
		return waitIfSignedOut(err)
	}
	return err
}
