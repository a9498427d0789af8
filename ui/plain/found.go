package plain

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/provision"
)

// Found writes the resources that a recovery found, and what an apply would change afterwards.
func Found(w io.Writer, a *flows.Adoption) {
	fmt.Fprintf(w, "Found %s (run id %s) in %s\n", a.Resolved.Name, provision.Printable(a.RunID), Where(a.Target))
	group, owned := "", 0
	for _, n := range a.Nodes {
		if n.Group != group {
			group = n.Group
			fmt.Fprintf(w, "\n%s\n", group)
		}
		claim := "existing"
		if n.Deletable() {
			claim = "owned"
			owned++
		}
		fmt.Fprintf(w, "  %-8s  %s\n", claim, provision.Printable(n.ID))
	}
	fmt.Fprintf(w, "\n%d owned (created by shiftwiz), %d existing.\n", owned, len(a.Nodes)-owned)
	if len(a.Changes) > 0 {
		fmt.Fprint(w, "\nA recovery changes nothing. An apply of the file would then change ")
		Plan(w, a.Preview, false)
	}
}

// Diagnosis writes the doctor's checks, and the unknown resources grouped by run. recoverCommand recovers such a run.
func Diagnosis(w io.Writer, d flows.Diagnosis, stateNoun, recoverCommand string) {
	for _, check := range d.Checks {
		if len(check.Problems) == 0 {
			fmt.Fprintf(w, "ok      %s\n", strings.TrimSuffix(check.Name+": "+check.Found, ": "))
		} else {
			fmt.Fprintf(w, "failed  %s\n", check.Name)
		}
		for _, problem := range check.Problems {
			fmt.Fprintf(w, "          %s\n", strings.TrimSuffix(problem.Message+"; "+problem.Fix, "; "))
		}
		for line := range strings.Lines(check.Warning) {
			fmt.Fprintf(w, "          warning: %s\n", strings.TrimSuffix(line, "\n"))
		}
	}
	var usable []string
	for _, product := range d.Usable {
		usable = append(usable, product.Title())
	}
	fmt.Fprintf(w, "\nSigned in for: %s\n", cmp.Or(strings.Join(usable, ", "), "no product"))
	if len(d.Unknown) == 0 {
		fmt.Fprintf(w, "The search found no tagged resources that are missing from %s.\n", stateNoun)
		return
	}
	for i, t := range d.Unknown {
		if i == 0 || t.Run != d.Unknown[i-1].Run {
			fmt.Fprintf(w, "\nNot in %s: %s (run id %s)\n", stateNoun, t.Name, t.Run)
		}
		fmt.Fprintln(w, strings.TrimSuffix(fmt.Sprintf("  %s %s in %s", t.Type, t.ID, t.Region), " in "))
	}
	fmt.Fprintln(w, "\nThese resources may belong to a colleague. To manage them from here, pass their spec to:", recoverCommand)
}
