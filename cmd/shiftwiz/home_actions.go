package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/state"
	"github.com/shiftwiz/shiftwiz/ui/home"
	"github.com/shiftwiz/shiftwiz/ui/wizard"
)

// perform runs an action as its command would, and describes the outcome. The home screen will cover the action's messages,
// so the outcome repeats the warnings, and those that explain a failure.
func perform(ctx context.Context, w workspace, action home.Action) home.Outcome {
	var said strings.Builder
	messages = io.MultiWriter(os.Stderr, &said)
	defer func() { messages = os.Stderr }()
	name, err := dispatch(ctx, w, action)
	code := report(err)
	if w.app.accessible {
		return home.Outcome{Name: name}
	}
	// The other actions change a run only in an operation, which ends in an exit code. Another process may have changed it too.
	acted := is[exitCode](err) || action.Verb == home.Import && err == nil
	status, err := w.Status(name)
	changed := acted && err == nil && status.Seq != action.Run.Seq
	switch {
	case action.Verb == home.Discard && code == exitDone:
		return home.Outcome{Text: "The draft " + name + " is discarded."}
	case changed && status.Phase != state.PhaseDraft && (code == exitDone || status.Unfinished()):
		// The details of an unfinished run say why it has stopped.
		return home.Outcome{Name: name, Text: describeChange(action.Verb, status), Warnings: warningsIn(said.String())}
	default:
		// The command line that opened the home screen does not repeat the action.
		text := strings.ReplaceAll(said.String(), "\nNext: "+commandLine()+"\n", "\n")
		return home.Outcome{Name: name, Text: text, Failed: code != exitDone && code != exitInterrupted}
	}
}

func warningsIn(messages string) (warnings string) {
	for line := range strings.Lines(messages) {
		if strings.HasPrefix(line, "warning: ") && !strings.Contains(warnings, line) {
			warnings += line
		}
	}
	return warnings
}

func describeChange(verb home.Verb, status flows.Status) string {
	switch name := status.Name; {
	case verb == home.Import:
		return name + " is imported. Nothing in the cloud was changed."
	case status.Unfinished():
		return "The " + string(status.Operation) + " of " + name + " has not finished."
	case status.Phase == state.PhaseDestroyed && status.Next != nil:
		return name + " is destroyed, but some of its resources may remain."
	case verb == home.Edit, verb == home.Scale, verb == home.Upgrade:
		return name + " is changed. If you keep its spec in a file, press x to export the new one."
	default:
		return name + " is " + string(status.Phase) + "."
	}
}

var editTasks = map[home.Verb]wizard.Task{home.Scale: wizard.Scale, home.Upgrade: wizard.Upgrade}

// dispatch returns the name of the run that the action was about, if there is one.
func dispatch(ctx context.Context, w workspace, action home.Action) (string, error) {
	switch action.Verb {
	case home.Create:
		return runWizard(ctx, w, wizard.Options{Nested: true})
	case home.Import:
		fmt.Fprintf(os.Stderr, "Reading %s.\n", action.Cluster.Name)
		return action.Cluster.Name, runImport(ctx, w, action.Cluster.ImportSpec())
	case home.Destroy:
		return action.Run.Name, operate(ctx, w, action.Plan)
	}
	// Another process may have changed the run since the screen read it.
	status, err := w.Status(action.Run.Name)
	if err != nil {
		return "", err
	} else if status.Seq != action.Run.Seq {
		return status.Name, usagef("Another shiftwiz process has just changed %s, so nothing was done.", status.Name)
	}
	switch name := status.Name; {
	case action.Verb == home.Resume && status.Phase == state.PhaseDraft:
		return runWizard(ctx, w, wizard.Options{Draft: name, Nested: true})
	case action.Verb == home.Resume && status.InstallFailed():
		// A resume would only fail again.
		fmt.Fprintf(os.Stderr, "The install of %s has failed.\n", name)
		return name, finish(ctx, w, name, exitInterrupted)
	case action.Verb == home.Resume:
		fmt.Fprintf(os.Stderr, "Checking %s.\n", name)
		return name, finish(ctx, w, name, runResume(ctx, w, status))
	case action.Verb == home.Discard:
		_, err := dropDraft(w, status)
		return name, err
	case action.Verb == home.Export:
		return name, exportRun(w, status, exportOptions{format: string(action.Format), out: action.Folder, whole: action.Whole})
	default:
		return name, runEdit(ctx, w, status, wizard.Options{Task: editTasks[action.Verb], Nested: true})
	}
}
