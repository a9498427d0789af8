package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/rosa"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/aws"
	"github.com/shiftwiz/shiftwiz/provision/ocm"
	"github.com/shiftwiz/shiftwiz/provision/sandbox"
	"github.com/shiftwiz/shiftwiz/state"
)

// site is the real clouds or the sandbox, with the runs that belong there.
// Choosing endpoints and credentials here is all that --sandbox does.
type site struct {
	*flows.Runner
	product *rosa.Product
}

func (a *app) runsHome(inSandbox bool) state.Home {
	if inSandbox {
		return state.Home(filepath.Join(a.home, "sandbox"))
	}
	return state.Home(a.home)
}

func (a *app) site(inSandbox bool) site {
	clouds := func() (rosa.Clouds, error) {
		return rosa.Clouds{AWS: aws.Ambient(context.Background()), OCM: ocm.Ambient()}, nil
	}
	if inSandbox {
		clouds = a.sandboxClouds
	}
	product := rosa.New(clouds, a.log)
	return site{product: product, Runner: &flows.Runner{
		Home: a.runsHome(inSandbox), Sandbox: inSandbox, Product: product, Timing: provision.DefaultTiming(),
		Suggest: func(command string) string { return a.suggest(command, inSandbox) },
	}}
}

func (a *app) sandboxOptions() (sandbox.Options, error) {
	speed, err := sandbox.ParseSpeed(os.Getenv("SHIFTWIZ_SANDBOX_SPEED"))
	if err != nil {
		return sandbox.Options{}, usageError("SHIFTWIZ_SANDBOX_SPEED: " + err.Error())
	}
	return sandbox.Options{Dir: filepath.Join(a.home, "sandbox", "cloud"), Speed: speed}, nil
}

func (a *app) sandboxClouds() (rosa.Clouds, error) {
	options, err := a.sandboxOptions()
	if err != nil {
		return rosa.Clouds{}, err
	}
	connection, err := sandbox.Connect(options)
	if err != nil {
		return rosa.Clouds{}, err
	}
	a.closers = append(a.closers, connection.Close)
	return rosa.Clouds{
		AWS: aws.Static(sandbox.AWSEndpoint, sandbox.AccessKeyID, sandbox.SecretAccessKey, connection.Transport()),
		OCM: ocm.Access{URL: sandbox.OCMURL, TokenURL: sandbox.OCMTokenURL, Tokens: []string{sandbox.OCMToken},
			Environment: "local", JumpAccount: ocm.LocalJumpAccount, Transport: connection.Transport()},
	}, nil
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

// suggest completes "shiftwiz VERB [NAME ...]" so that it works as printed, from where the user is.
func (a *app) suggest(command string, inSandbox bool) string {
	words := strings.Fields(command)
	if program := os.Args[0]; !filepath.IsAbs(program) && filepath.Base(program) != program {
		words[0] = shellQuote(program)
	}
	if inSandbox {
		words = append(words, "--sandbox")
	} else if len(words) > 2 && a.runsHome(true).Has(words[2]) {
		words = append(words, "--sandbox=false")
	}
	if words[1] == "destroy" && !canPrompt() {
		words = append(words, "--yes")
	}
	if a.homeGiven {
		words = append(words, "--home", shellQuote(a.home))
	}
	return strings.Join(words, " ")
}
