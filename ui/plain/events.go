// Package plain writes events, plans and statuses as lines or JSON, for pipes, logs and
// scripts, and asks for a yes on one line. It imports no cloud SDK.
package plain

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"time"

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

// Lines writes one event to a line, with the time since the start. It leaves the end to Summary.
func Lines(w io.Writer, events <-chan provision.Event) {
	var began time.Time
	var total int
	settled := map[string]bool{}
	for event := range events {
		elapsed := event.Time.Sub(began).Round(time.Second)
		switch event.Type {
		case provision.Started:
			began, total = event.Time, len(event.Steps)
			verb := "Applying"
			if event.Operation == state.Destroy {
				verb = "Destroying"
			}
			fmt.Fprintf(w, "%s %s in %s\n", verb, event.Name, Where(*event.Target))
		case provision.StepChanged:
			step := event.Step
			if step.State.Settled() {
				settled[step.ID] = true
			}
			action := cmp.Or(step.Action, "check")
			line := fmt.Sprintf("%7s %3d/%d %-8s %-6s %s", elapsed, len(settled), total, step.State.Label(), action, step.ID)
			if step.Detail != "" {
				line += ": " + step.Detail
			}
			fmt.Fprintln(w, line)
		case provision.Logged:
			fmt.Fprintf(w, "%7s log: %s\n", elapsed, event.Line)
		}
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
