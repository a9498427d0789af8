// Package wizard asks the questions on a terminal, a page or a line at a time, keeps the answers
// as a draft, and ends in a review, or after a run in the finished screen. It also edits a run,
// and then ends in the diff. It imports flows, state, the engine's types, the preview, the plain prompts and the theme,
// but no cloud SDK and no product's flow.
package wizard

import (
	"context"
	"fmt"

	tea "charm.land/bubbletea/v2"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/catalog"
	"github.com/shiftwiz/shiftwiz/flows/questions"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/state"
	"github.com/shiftwiz/shiftwiz/ui/preview"
)

// Options are all that the wizard knows of the world.
type Options struct {
	// Lookup reads the lists that the questions offer.
	Lookup catalog.Lookup
	// Home holds the drafts, and the file of a secret that is typed.
	Home state.Home
	// Sandbox labels every screen, and lets Enter alone create.
	Sandbox bool
	// Unfinished are offered first, with the home's drafts.
	Unfinished []Unfinished
	// Draft, if set, is opened at once.
	Draft string
	// Taken reports whether the home has a live run of that name.
	Taken func(name string) bool
	// Preview runs preflight and plans, and writes nothing. A call that is no longer
	// wanted has its context cancelled, and may overlap with the next.
	Preview func(context.Context, spec.Spec) (*flows.Preview, error)
	// Render writes an export, which is not offered without it. Saved is told of each that the user saves.
	Render preview.Render
	Saved  func(preview.Saved) error
	// ExportOnly offers every product, and calls neither a catalog nor Preview.
	ExportOnly bool
	// Edit, if set, is the run to change. The wizard then keeps no draft, and needs only the catalogs, Home and Preview.
	Edit *questions.Stored
}

// Unfinished is a run that can be resumed.
type Unfinished struct {
	Name      string
	Operation state.Operation
	Phase     state.Phase
	// InstallFailed says that only a reinstall gets it past its cluster.
	InstallFailed bool
}

// Result has at most one field set, and none if the user left before any answer.
type Result struct {
	// Create is what Options.Preview returned for the answers that were confirmed.
	// Their draft, if they have one, is stored under the resolved name.
	Create *flows.Preview
	// Draft is the name under which the answers were saved when the user quit.
	Draft string
	// Resume is the unfinished run that the user chose.
	Resume string
	// Unchanged says that an edit ended in a review that found nothing to do.
	Unchanged bool
}

// Run shows the wizard on the process's terminal. A failed sign-in at which the user
// quits with nothing exported is returned as it is. When ctx ends, the draft is saved as if the user had quit.
func Run(ctx context.Context, o Options) (Result, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	m := newModel(ctx, o)
	if m.done {
		return Result{}, m.err
	}
	program := tea.NewProgram(m, tea.WithoutSignalHandler())
	stop := context.AfterFunc(ctx, program.Quit)
	defer stop()
	_, err := program.Run()
	if !m.done {
		m.quit()
	}
	// A terminal that has hung up ends ctx too, and then the saved draft is the news.
	if err != nil && ctx.Err() == nil {
		return Result{}, fmt.Errorf("show the wizard: %w", err)
	}
	return m.result, m.err
}
