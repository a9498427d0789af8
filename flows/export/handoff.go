package export

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
)

// ForTeam reports whether the format describes only what the key manual leaves to another team. Such an export hands nothing over.
func (s Subject) ForTeam(format Format) bool {
	return format == Script || format == HCL && !s.IsNew() && len(s.Spec.Manual) > 0 && !s.Whole
}

// Marker is a comment that identifies the run, so that its next export for another team can replace the file.
func Marker(run *state.Run) string {
	return "# Written by shiftwiz for the run " + regexp.MustCompile(`\W`).ReplaceAllString(run.RunID, "") +
		". Its next export replaces this file.\n"
}

// PendingList has a comment line for each request and each of its differences.
func PendingList(pending []provision.TeamRequest) string {
	var list strings.Builder
	for _, q := range pending {
		fmt.Fprintf(&list, "#   %s %s\n", q.Action, oneLine(q.Resource))
		for _, difference := range q.Differences {
			fmt.Fprintf(&list, "#     - %s\n", oneLine(difference))
		}
	}
	return list.String()
}

func oneLine(text string) string { return strings.Join(strings.Fields(provision.Printable(text)), " ") }

// NothingToHandOff says why a run with the key manual has no resources for another team.
func NothingToHandOff(run *state.Run) spec.Problems {
	switch {
	case run.Ended(state.PhaseDestroyed):
		return spec.Problems{{Message: run.Name + " is destroyed, so there is nothing to hand off"}}
	case run.Ended(state.PhaseReady):
		return spec.Problems{{Message: run.Name + " owns no resources in the areas under manual, so there is nothing to hand off"}}
	default:
		return spec.Problems{{Message: fmt.Sprintf("the %s of %s has not handed anything to another team yet", run.Operation, run.Name),
			Fix: "resume it, and export again if it waits for the team"}}
	}
}
