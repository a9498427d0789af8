package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/aws"
	"github.com/shiftwiz/shiftwiz/provision/sandbox"
	"github.com/shiftwiz/shiftwiz/state"
	"github.com/shiftwiz/shiftwiz/ui/plain"
)

// workspace is either the real clouds or the sandbox, with the runs that belong there.
// The only effect of --sandbox is to choose another state directory, endpoints and credentials.
type workspace struct {
	*flows.Runner
	app *app
}

func (a *app) stateDir(inSandbox bool) state.Home {
	if inSandbox {
		return state.InDirectory(filepath.Join(a.home, "sandbox"))
	}
	return state.InDirectory(a.home)
}

func (a *app) workspace(inSandbox bool) workspace { return a.newWorkspace(inSandbox, aws.Ambient) }

// unattendedWorkspace is for requests that are sent behind a screen, so its sign-ins never prompt.
func (a *app) unattendedWorkspace() workspace { return a.newWorkspace(a.sandbox, aws.Unattended) }

func (a *app) newWorkspace(inSandbox bool, awsSignIn aws.SignIn) workspace {
	runner := a.runner
	runner.Home, runner.Sandbox = a.stateDir(inSandbox), inSandbox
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

// workspaces returns the workspace that --sandbox selects, or both if the flag was omitted.
func (a *app) workspaces() []workspace {
	if a.sandboxGiven {
		return []workspace{a.workspace(a.sandbox)}
	}
	return []workspace{a.workspace(false), a.workspace(true)}
}

// find returns the only workspace that has a run or draft of the name.
func (a *app) find(name string) (workspace, flows.Status, error) {
	var found *workspace
	var status flows.Status
	for _, w := range a.workspaces() {
		switch here, err := w.Status(name); {
		case errors.Is(err, state.ErrNotFound):
		case err != nil:
			return w, here, err
		case found != nil:
			return w, here, usageError(name + " exists both in a real cloud and in the sandbox; choose with --sandbox or --sandbox=false")
		default:
			found, status = &w, here
		}
	}
	if found == nil {
		list := a.suggest("shiftwiz list", false)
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
	words := strings.Fields(command)
	if program := os.Args[0]; !filepath.IsAbs(program) && filepath.Base(program) != program {
		words[0] = plain.ShellQuote(program)
	}
	if inSandbox {
		words = append(words, "--sandbox")
	} else if len(words) > 2 && words[1] != "sandbox" && a.stateDir(true).Has(words[2]) {
		words = append(words, "--sandbox=false")
	}
	if len(words) > 2 {
		words[2] = plain.ShellQuote(words[2])
	}
	if (words[1] == "destroy" || words[1] == "forget") && !canPrompt() && !slices.Contains(words, "--dry-run") {
		words = append(words, "--yes")
	}
	if a.accessible && (words[1] == "resume" || words[1] == "edit") {
		words = append(words, "--accessible")
	}
	if a.homeGiven {
		words = append(words, "--home", plain.ShellQuote(a.home))
	}
	return strings.Join(words, " ")
}

// nameInUse reports whether a run has that name and is not destroyed.
func (w workspace) nameInUse(name string) bool {
	run, err := w.Home.Read(name)
	return !errors.Is(err, state.ErrNotFound) && (err != nil || flows.Active(run))
}
