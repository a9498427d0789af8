package main

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/state"
	"github.com/shiftwiz/shiftwiz/ui/plain"
)

// previewWithGates returns a preview that includes the user's answers to its gates.
func previewWithGates(ctx context.Context, w workspace, preview func() (*flows.Preview, error)) (*flows.Preview, error) {
	p, err := preview()
	if err != nil {
		return nil, err
	}
	return askGates(ctx, w, p, preview)
}

// askGates asks a user at a terminal to agree to each upgrade gate, even with --yes, and then previews again if necessary.
// If the user declines a gate, the upgrade waits.
func askGates(ctx context.Context, w workspace, p *flows.Preview, preview func() (*flows.Preview, error)) (*flows.Preview, error) {
	given := len(w.Agree)
	for _, gate := range p.Gates {
		if !canPrompt() || slices.Contains(w.Agree, gate.ID) {
			continue
		}
		upgrade := "The upgrade of " + p.Resolved.Name + " to " + p.Resolved.Version
		yes, err := console.Confirm(ctx, upgrade+" needs your agreement to "+gate.String())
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

// requirePrompt fails if a confirmation will be needed and there is no terminal. Commands call it before any request.
func (w workspace) requirePrompt(verb string) error {
	if w.app.yes || canPrompt() {
		return nil
	}
	return usageError("cannot prompt without a terminal; add --yes to " + verb + " without asking")
}

// confirm asks the question unless --yes is set, and fails unless the answer is yes.
func (w workspace) confirm(ctx context.Context, verb, question string) error {
	if err := w.requirePrompt(verb); err != nil || w.app.yes {
		return err
	}
	yes, err := console.Confirm(ctx, question)
	if err == nil && !yes {
		err = usageError("Nothing was changed.")
	}
	return err
}

// confirmAndRun shows the plan, asks for confirmation unless --yes is set or nothing changes, and runs the operation.
// The plan of a destroy is shown only with the prompt, or with --full.
func confirmAndRun(ctx context.Context, w workspace, p *flows.Preview) error {
	if p.Protected != nil {
		return p.Protected
	}
	if w.app.yes || len(p.Changes) == 0 || p.Undecided() {
		return announceAndRun(ctx, w, p)
	}
	if err := w.requirePrompt(string(p.Operation)); err != nil {
		return err
	}
	plain.Plan(os.Stderr, p, w.app.full)
	if err := w.confirm(ctx, string(p.Operation), plain.Consequence(p)); err != nil {
		return err
	}
	return operate(ctx, w, p)
}

// announceAndRun runs an operation that asks no question. It first prints the plan of an apply.
func announceAndRun(ctx context.Context, w workspace, p *flows.Preview) error {
	// A closed pipe must not stop the apply.
	ignoreClosedPipe()
	switch {
	case p.Operation != state.Apply && !w.app.full:
	case w.app.json():
		plain.Plan(os.Stderr, p, w.app.full)
	default:
		plain.Plan(os.Stdout, p, w.app.full)
		fmt.Println()
	}
	return operate(ctx, w, p)
}
