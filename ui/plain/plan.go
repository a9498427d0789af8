package plain

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/provision"
)

// Marks are the signs of the actions in every view of a plan.
var Marks = map[provision.Action]string{provision.Create: "+", provision.Update: "~", provision.Delete: "-"}

// ByAction returns the changes of each action, in their order in the plan.
func ByAction(changes []provision.Change) map[provision.Action][]provision.Change {
	byAction := map[provision.Action][]provision.Change{}
	for _, change := range changes {
		byAction[change.Action] = append(byAction[change.Action], change)
	}
	return byAction
}

// Plan writes the changes of a preview that passed, under their groups.
func Plan(w io.Writer, p *flows.Preview) {
	fmt.Fprintf(w, "%s in %s\n", p.Resolved.Name, Where(p.Target))
	for _, check := range p.Checks {
		if check.Found != "" {
			fmt.Fprintf(w, "%s: %s\n", check.Name, check.Found)
		}
	}
	if len(p.Changes) == 0 {
		fmt.Fprintln(w, "No changes.")
		unmanaged(w, p)
		return
	}
	details := map[string]string{}
	for _, u := range p.Unmanaged {
		details[u.Resource] = " (unmanaged: " + u.Detail + ")"
	}
	group := ""
	for _, change := range p.Changes {
		if change.Group != group {
			group = change.Group
			fmt.Fprintf(w, "\n%s\n", group)
		}
		fmt.Fprintf(w, "  %s %s%s\n", Marks[change.Action], change.Resource, details[change.Resource])
		if change.Action == provision.Update {
			for _, f := range change.Fields {
				fmt.Fprintf(w, "      %s: %s -> %s\n", f.Path, cmp.Or(f.From, "none"), cmp.Or(f.To, "none"))
			}
		}
	}
	unmanaged(w, p)
	for _, gate := range p.Gates {
		about := strings.TrimSpace(gate.Description + "\n  " + gate.URL)
		fmt.Fprintf(w, "\nThe upgrade needs an agreement (--agree %s):\n  %s\n", gate.ID, about)
	}
	to := ByAction(p.Changes)
	fmt.Fprintf(w, "\n%d to create, %d to update, %d to delete.\n",
		len(to[provision.Create]), len(to[provision.Update]), len(to[provision.Delete]))
}

// unmanaged writes what the spec does not describe, and the plan leaves alone.
func unmanaged(w io.Writer, p *flows.Preview) {
	for i, u := range p.LeftAlone() {
		if i == 0 {
			fmt.Fprintln(w, "\nUnmanaged: not in the spec, and deleted only with --prune")
		}
		fmt.Fprintf(w, "  ? %s (%s)\n", u.Resource, u.Detail)
	}
}

// Warnings writes what preflight could not check, and what the user should review.
func Warnings(w io.Writer, p *flows.Preview) {
	for _, check := range p.Checks {
		for line := range strings.Lines(check.Warning) {
			fmt.Fprintln(w, "warning:", strings.TrimSuffix(line, "\n"))
		}
	}
}
