package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/aro"
	ocmflow "github.com/shiftwiz/shiftwiz/flows/ocm"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/aws"
	"github.com/shiftwiz/shiftwiz/provision/azure"
	"github.com/shiftwiz/shiftwiz/provision/ocm"
	"github.com/shiftwiz/shiftwiz/state"
)

// site is the real clouds or the sandbox, with the runs that belong there.
// Choosing endpoints and credentials here is all that --sandbox does.
type site struct{ *flows.Runner }

func (a *app) runsHome(inSandbox bool) state.Home {
	if inSandbox {
		return state.Home(filepath.Join(a.home, "sandbox"))
	}
	return state.Home(a.home)
}

func (a *app) site(inSandbox bool) site {
	rosaClouds := func() (ocmflow.Clouds, error) {
		return ocmflow.Clouds{AWS: aws.Ambient(context.Background()), OCM: ocm.Ambient(), GovOCM: ocm.AmbientGov()}, nil
	}
	aroClouds := func(cloud spec.AzureCloud) (aro.Clouds, error) {
		return aro.Clouds{Azure: azure.Ambient(string(cloud))}, nil
	}
	if inSandbox {
		stand := standIns{sync.OnceValues(a.connectSandbox)}
		rosaClouds, aroClouds = stand.rosa, stand.aro
	}
	return site{&flows.Runner{
		Home: a.runsHome(inSandbox), Sandbox: inSandbox, Timing: provision.DefaultTiming(),
		Products: flows.Products{spec.CloudAWS: ocmflow.New(rosaClouds, a.log), spec.CloudAzure: aro.New(aroClouds, a.log)},
		Suggest:  func(command string) string { return a.suggest(command, inSandbox) },
	}}
}

// open reads a run, and returns it with its product.
func (s site) open(name string) (flows.Product, *state.Run, error) {
	run, err := s.Home.Read(name)
	if err != nil {
		return nil, nil, err
	}
	product, err := s.Products.For(spec.Product(run.Product))
	return product, run, err
}

// sites are those that the command line leaves open.
func (a *app) sites() []site {
	if a.sandboxGiven {
		return []site{a.site(a.sandbox)}
	}
	return []site{a.site(false), a.site(true)}
}

// find gives the one site that has a run or draft of the name.
func (a *app) find(name string) (site, flows.Status, error) {
	var found *site
	var status flows.Status
	for _, s := range a.sites() {
		switch here, err := s.Status(name); {
		case errors.Is(err, state.ErrNotFound):
		case err != nil:
			return s, here, err
		case found != nil:
			return s, here, usageError(name + " is both a real run and one in the sandbox; choose with --sandbox or --sandbox=false")
		default:
			found, status = &s, here
		}
	}
	if found == nil {
		return site{}, status, fmt.Errorf("%w: %q; see what there is with: %s", state.ErrNotFound, name, a.suggest("shiftwiz list", false))
	}
	return *found, status, nil
}

// findCluster is find, for a run that must have a cluster.
func (a *app) findCluster(name string) (site, flows.Status, error) {
	s, status, err := a.find(name)
	if err == nil && status.Outputs.ClusterID == "" {
		err = usageError(fmt.Sprintf("%s has no cluster; see where it stands with: %s", name, s.Suggest("shiftwiz status "+name)))
	}
	return s, status, err
}

// suggest completes "shiftwiz VERB [NAME ...]" so that it works as printed, from where the user is.
func (a *app) suggest(command string, inSandbox bool) string {
	words := strings.Fields(command)
	if program := os.Args[0]; !filepath.IsAbs(program) && filepath.Base(program) != program {
		words[0] = shellQuote(program)
	}
	if inSandbox {
		words = append(words, "--sandbox")
	} else if len(words) > 2 && words[1] != "sandbox" && a.runsHome(true).Has(words[2]) {
		words = append(words, "--sandbox=false")
	}
	if len(words) > 2 {
		words[2] = spec.ShellWord(words[2])
	}
	if (words[1] == "destroy" || words[1] == "forget") && !canPrompt() {
		words = append(words, "--yes")
	}
	if a.accessible && slices.Contains([]string{"resume", "edit"}, words[1]) {
		words = append(words, "--accessible")
	}
	if a.homeGiven {
		words = append(words, "--home", shellQuote(a.home))
	}
	return strings.Join(words, " ")
}
