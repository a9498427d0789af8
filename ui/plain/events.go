// Package plain writes events, plans and statuses as lines or JSON, for pipes, logs and
// scripts, and asks for a yes on one line. It imports no cloud SDK.
package plain

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"time"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
)

// JSON writes one event to a line. It drains the events even if it cannot write.
func JSON(w io.Writer, events <-chan provision.Event) error {
	var err error
	encoder := json.NewEncoder(w)
	for event := range events {
		if err == nil {
			err = encoder.Encode(event)
		}
	}
	return err
}

// Lines writes one event to a line, with the time since the start, and the progress now and then. It leaves the end to Summary.
func Lines(w io.Writer, events <-chan provision.Event, measure func() flows.Progress) {
	out, second := lineWriter{Writer: w}, time.NewTicker(time.Second)
	defer second.Stop()
	for {
		select {
		case event, open := <-events:
			if !open {
				return
			}
			out.event(event)
		case now := <-second.C:
			if !out.began.IsZero() {
				out.report(measure(), now)
			}
		}
	}
}

type lineWriter struct {
	io.Writer
	began    time.Time
	tally    flows.Tally
	reporter reporter
}

func (w *lineWriter) line(at time.Time, text string) {
	fmt.Fprintf(w, "%7s %s\n", at.Sub(w.began).Round(time.Second), text)
}

func (w *lineWriter) report(p flows.Progress, now time.Time) {
	if line, due := w.reporter.line(p, now); due {
		w.line(now, "progress: "+line)
	}
}

func (w *lineWriter) event(event provision.Event) {
	w.tally.Add(event)
	switch event.Type {
	case provision.Started:
		w.began, w.reporter.last = event.Time, event.Time
		verb := "Applying"
		if event.Operation == state.Destroy {
			verb = "Destroying"
		}
		fmt.Fprintf(w, "%s %s in %s\n", verb, event.Name, Where(*event.Target))
	case provision.StepChanged:
		step := event.Step
		finished, planned := w.tally.Count()
		line := fmt.Sprintf("%3d/%d %-8s %-6s %s", finished, planned, step.State.Label(), cmp.Or(step.Action, "check"), step.ID)
		if step.Detail != "" {
			line += ": " + step.Detail
		}
		w.line(event.Time, line)
	case provision.Logged:
		w.line(event.Time, "log: "+event.Line)
	}
}

// Where names a target, and says so if it is the sandbox.
func Where(target state.Target) string {
	cloud, account := "AWS", " account "+target.AWSAccount
	if target.AzureSubscription != "" {
		cloud, account = "Azure", " subscription "+target.AzureSubscription
	}
	if target.OCMURL != "" && target.AWSAccount == "" {
		if target.Sandbox {
			return provision.Printable("SANDBOX, Red Hat's account, " + target.Region)
		}
		cloud, account = "Red Hat's AWS", " account"
	}
	if target.Sandbox {
		cloud = "SANDBOX"
	}
	return provision.Printable(cloud + account + ", " + target.Region)
}
