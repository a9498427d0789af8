package main

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
	"github.com/shiftwiz/shiftwiz/ui/plain"
)

// askGates puts each gate of an upgrade to a person at a terminal, even with --yes, and previews again with
// what was agreed to. One that is not agreed to leaves the upgrade waiting.
func askGates(ctx context.Context, w workspace, preview func() (*flows.Preview, error)) (*flows.Preview, error) {
	p, err := preview()
	if err != nil {
		return nil, err
	}
	given := len(w.Agree)
	for _, gate := range p.Gates {
		if !canPrompt() || slices.Contains(w.Agree, gate.ID) {
			continue
		}
		yes, err := plain.Confirm(ctx, os.Stdin, os.Stderr, "The upgrade to "+p.Resolved.Version+" needs your agreement to "+gate.String())
		if err != nil {
			return nil, err
		}
		if !yes {
			break
		}
		w.Agree = append(w.Agree, gate.ID)
	}
	if len(w.Agree) == given {
		return p, nil
	}
	return preview()
}

// mayAsk fails early, before any request, if there will be a question and nobody to answer it.
func (w workspace) requirePrompt(verb string) error {
	if w.app.yes || canPrompt() {
		return nil
	}
	return usageError("there is no terminal to ask on; add --yes to " + verb + " without asking")
}

// goAhead asks, and fails unless the answer is yes.
func (w workspace) confirm(ctx context.Context, verb, question string) error {
	if err := w.requirePrompt(verb); err != nil || w.app.yes {
		return err
	}
	yes, err := plain.Confirm(ctx, os.Stdin, os.Stderr, question)
	if err == nil && !yes {
		err = usageError("Nothing was changed.")
	}
	return err
}

// confirm shows the plan, and asks unless --yes was given or there is nothing to do. The plan of a destroy is shown only with the question.
func confirmAndRun(ctx context.Context, w workspace, p *flows.Preview) error {
	if p.Protected != nil {
		return p.Protected
	}
	if w.app.yes || len(p.Changes) == 0 || p.Undecided() {
		announce(w, p)
		return operate(ctx, w, p)
	}
	if err := w.requirePrompt(string(p.Operation())); err != nil {
		return err
	}
	plain.Plan(os.Stderr, p)
	if err := w.confirm(ctx, string(p.Operation()), consequence(p)); err != nil {
		return err
	}
	return operate(ctx, w, p)
}

// consequence describes what the user accepts by confirming a plan.
func consequence(p *flows.Preview) string {
	has := func(action provision.Action) bool {
		return slices.ContainsFunc(p.Changes, func(c provision.Change) bool { return c.Action == action })
	}
	question := "What is made in " + plain.Where(p.Target) + " costs money until it is destroyed."
	switch {
	case p.Operation() == state.Destroy:
		question = "This deletes " + p.Resolved.Name + " from " + plain.Where(p.Target) + ", for good."
	case has(provision.Delete):
		question = "This permanently deletes the resources marked - from " + p.Resolved.Name + ", in " + plain.Where(p.Target) + "."
	case !has(provision.Create):
		question = "This changes " + p.Resolved.Name + " in " + plain.Where(p.Target) + ", in place."
	case p.Target.Sandbox:
		question = "The SANDBOX costs nothing."
	}
	return question
}

// announce prints the plan of an apply that asks no question.
func announce(w workspace, p *flows.Preview) {
	if p.Operation() != state.Apply {
		return
	}
	// A reader that has gone must not end the apply.
	ignoreClosedPipe()
	if w.app.json() {
		plain.Plan(os.Stderr, p)
	} else {
		plain.Plan(os.Stdout, p)
		fmt.Println()
	}
}
