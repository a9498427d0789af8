package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/internal/slice"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/aws"
	"github.com/shiftwiz/shiftwiz/provision/sandbox"
	"github.com/shiftwiz/shiftwiz/state"
	"github.com/shiftwiz/shiftwiz/ui/plain"
)

// workspace is either the real clouds or the sandbox, with the runs that belong there.
// The only effect of --sandbox is to choose another state directory or storage, endpoints and credentials.
type workspace struct {
	*flows.Runner
	app *app
}

func (a *app) workspace(inSandbox bool) workspace {
	return a.newWorkspace(a.ctx, inSandbox, aws.Ambient)
}

// unattendedWorkspace is for requests that are sent behind a screen, so its sign-ins never prompt.
func (a *app) unattendedWorkspace() workspace {
	return a.newWorkspace(a.ctx, a.sandbox, aws.Unattended)
}

func (a *app) newWorkspace(ctx context.Context, inSandbox bool, awsSignIn aws.SignIn) workspace {
	runner := a.runner
	runner.Home, runner.Sandbox = a.openHome(ctx, a.state.location, inSandbox, awsSignIn), inSandbox
	runner.Products, runner.Prices = newProducts(a, inSandbox, awsSignIn)
	runner.Timing = provision.DefaultTiming()
	if options, err := a.sandboxOptions(); inSandbox && err == nil {
		// Connecting to the sandbox reports a speed that is not valid.
		runner.Pace = flows.Pace{Speed: options.Speed.Factor(), LongestInstall: sandbox.LongestInstall}
	}
	runner.Suggest = func(command string) string { return a.suggest(command, inSandbox) }
	return workspace{&runner, a}
}

// open reads a run, and returns it with its product.
func (w workspace) open(name string) (flows.Product, *state.Run, error) {
	run, err := w.Home.Read(name)
	if err != nil {
		return nil, nil, err
	}
	product, err := w.Products.For(spec.Product(run.Product))
	return product, run, err
}

// sides returns the value of --sandbox, or both values if the flag was omitted. A state URL always names only one storage.
func (a *app) sides() []bool {
	if a.sandboxGiven || a.state.shared() {
		return []bool{a.sandbox}
	}
	return []bool{false, true}
}

// workspaces returns those in which to look for runs.
func (a *app) workspaces() []workspace { return slice.Map(a.sides(), a.workspace) }

// find returns the only workspace that has a run or draft of the name. With ErrMoved, it is the one that the run has left.
func (a *app) find(name string) (workspace, flows.Status, error) {
	var found *workspace
	var moved error
	var movedFrom workspace
	var status flows.Status
	for _, w := range a.workspaces() {
		switch here, err := w.Status(name); {
		case errors.Is(err, state.ErrNotFound):
			if errors.Is(err, state.ErrMoved) {
				moved, movedFrom = err, w
			}
		case err != nil:
			return w, here, err
		case found != nil:
			return w, here, usageError(name + " exists both in a real cloud and in the sandbox; choose with --sandbox or --sandbox=false")
		default:
			found, status = &w, here
		}
	}
	if found == nil && moved != nil {
		return movedFrom, status, moved
	} else if found == nil {
		list := a.suggest("shiftwiz list", false)
		if a.state.shared() {
			return workspace{}, status, fmt.Errorf("%w in %s: %q. To list what exists, run: %s", state.ErrNotFound, a.state, name, list)
		}
		return workspace{}, status, fmt.Errorf("%w: %q. To list what exists, run: %s", state.ErrNotFound, name, list)
	}
	return *found, status, nil
}

// findCluster is find, for a run that must have a cluster.
func (a *app) findCluster(name string) (workspace, flows.Status, error) {
	w, status, err := a.find(name)
	if err == nil && status.Outputs.ClusterID == "" {
		err = usagef("%s has no cluster. To see its status, run: %s", name, w.Suggest("shiftwiz status "+name))
	}
	return w, status, err
}

// suggest completes "shiftwiz VERB [NAME ...]" with the flags that it needs to work as printed.
func (a *app) suggest(command string, inSandbox bool) string {
	// A URL without --sandbox would name the real storage.
	return a.suggestIn(a.state, command, inSandbox || a.sandbox && a.state.shared())
}

func (a *app) suggestIn(where stateChoice, command string, inSandbox bool) string {
	words := strings.Fields(command)
	if len(words) > 1 && words[1] == "sandbox" {
		where, inSandbox = stateChoice{}, false
	}
	if program := os.Args[0]; !filepath.IsAbs(program) && filepath.Base(program) != program {
		words[0] = plain.ShellQuote(program)
	}
	if inSandbox {
		words = append(words, "--sandbox")
	} else if len(words) > 2 && words[1] != "sandbox" && words[1] != "state" && !where.shared() && a.stateDir(true).Has(words[2]) {
		words = append(words, "--sandbox=false")
	}
	if len(words) > 2 {
		words[2] = plain.ShellQuote(words[2])
	}
	if len(words) > 3 && words[1] == "state" {
		words[3] = plain.ShellQuote(words[3])
	}
	if (words[1] == "destroy" || words[1] == "forget") && !canPrompt() && !slices.Contains(words, "--dry-run") {
		words = append(words, "--yes")
	}
	if a.accessible && (words[1] == "resume" || words[1] == "edit") {
		words = append(words, "--accessible")
	}
	if where.explicit {
		words = append(words, "--state", where.String())
	}
	if a.homeGiven {
		words = append(words, "--home", plain.ShellQuote(a.home))
	}
	return strings.Join(words, " ")
}

// nameInUse reports whether a run has that name and is not destroyed. If the storage is unavailable, the preview reports that.
func (w workspace) nameInUse(name string) bool {
	run, err := w.Home.Read(name)
	return !errors.Is(err, state.ErrNotFound) && !state.FromStorage(err) && w.app.ctx.Err() == nil && (err != nil || flows.Active(run))
}
