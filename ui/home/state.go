package home

import (
	"fmt"
	"time"

	"charm.land/lipgloss/v2"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/state"
	"github.com/shiftwiz/shiftwiz/ui/theme"
	"github.com/shiftwiz/shiftwiz/ui/widget"
)

// readyUnchecked is the state of a run that only its journal calls ready.
const readyUnchecked = "ready · checking"

// alert is something about a run that needs attention.
type alert struct {
	// brief is the state in the table, and text is for the details.
	brief, text string
	style       lipgloss.Style
}

// alerts has the most serious first.
func (e *entry) alerts(now time.Time) []alert {
	failed := func(err error) alert { return alert{"check failed", "Could not check it: " + err.Error(), theme.Warn} }
	all := e.healthAlerts(now)
	if e.drift != nil && e.drift.changes > 0 && e.plannable() {
		changes := widget.Count(e.drift.changes, "change")
		all = append(all, alert{"ready · " + changes, "The cloud differs from the spec: a plan has " + changes, theme.Warn})
	}
	if err := e.results[checkHealth].err; err != nil {
		for i := range all {
			all[i].text = "When last checked: " + all[i].text
		}
		all = append([]alert{failed(err)}, all...)
	} else if err := e.otherCheckError(); err != nil {
		all = append(all, failed(err))
	}
	return all
}

func (e *entry) healthAlerts(now time.Time) (all []alert) {
	switch reported := e.serviceState(); {
	case e.Phase != state.PhaseReady:
	case e.gone() && e.Imported:
		all = append(all, alert{reported, "The cluster no longer exists. To remove its record, run: " + e.forget, theme.Bad})
	case e.gone():
		all = append(all, alert{reported, "The cluster no longer exists. Destroy it to delete its remaining resources.", theme.Bad})
	case reported != "":
		all = append(all, alert{reported, "The service reports it as " + reported + ".", theme.Warn})
	}
	for _, reason := range e.health().LimitedSupport {
		all = append(all, alert{"limited support", "In limited support: " + reason, theme.Bad})
	}
	switch end := e.health().EndOfLife; {
	case !e.health().EndsSoon(now):
	case end.Before(now):
		all = append(all, alert{"end of life", "Its version reached its end of life on " + end.Format(time.DateOnly), theme.Bad})
	default:
		all = append(all, alert{"end of life soon", "Its version reaches its end of life on " + end.Format(time.DateOnly), theme.Warn})
	}
	return all
}

// state is the text of the last column.
func (e *entry) state(now time.Time) (string, lipgloss.Style) {
	switch phase := string(e.Phase); {
	case e.Busy() && e.progress.Doing != "":
		return fmt.Sprintf("%s %d%%", e.progress.Doing, e.progress.Percent), theme.Accent
	case e.Busy():
		return phase, theme.Accent
	case e.Phase == state.PhaseWaiting && len(e.Awaiting) > 0:
		return "waiting for team", theme.Warn
	case e.Unfinished() && e.Operation == state.Destroy:
		return "partly destroyed", theme.Bad
	case e.InstallFailed():
		return "install failed", theme.Bad
	case e.Phase == state.PhaseFailed, e.Phase == phaseUnreadable:
		return phase, theme.Bad
	case e.Unfinished():
		return phase, theme.Warn
	case e.Phase == state.PhaseDestroyed && !e.vanished():
		return "resources kept", theme.Warn
	case e.Phase != state.PhaseReady:
		return phase, theme.Muted
	}
	switch alerts := e.alerts(now); {
	case e.expired(now):
		return "expired", theme.Bad
	case len(alerts) > 0:
		return alerts[0].brief, alerts[0].style
	case !e.confirmed(now):
		return readyUnchecked, theme.Muted
	case e.Exported != "":
		return "ready · exported", theme.Muted
	case !e.ExpiresAt.IsZero():
		return "expires " + flows.TimeLeft(e.ExpiresAt, now), theme.Good
	default:
		return "ready", theme.Good
	}
}

// expired uses the current time, because the screen can stay open for long after the status was read.
func (e *entry) expired(now time.Time) bool {
	return e.Exists() && e.Operation == state.Apply && state.Expiry{At: e.ExpiresAt}.Passed(now)
}

// concerns are what the user should know first: why a run has stopped, its alerts, and who manages it.
func (e *entry) concerns(now time.Time) (all []alert) {
	switch {
	case e.unmanaged != nil:
		text := "shiftwiz does not manage this cluster. An import changes nothing in the cloud, and lets you edit it."
		return []alert{{text: text, style: theme.Plain}}
	case e.Busy():
		return []alert{{text: "Another shiftwiz process is working on it" + e.HeldBy() + ".", style: theme.Plain}}
	case e.Next != nil:
		_, style := e.state(now)
		all = append(all, alert{text: e.Next.Reason, style: style})
	}
	if e.expired(now) {
		text := "It has expired, so the next destroy --expired deletes it. To keep it, raise or remove expiresAfter."
		all = append(all, alert{text: text, style: theme.Bad})
	}
	if all = append(all, e.alerts(now)...); e.Exported != "" {
		text := "It was exported as " + e.Exported + ". Once the other tool manages it, run: " + e.forget
		all = append(all, alert{text: text, style: theme.Plain})
	}
	return all
}
