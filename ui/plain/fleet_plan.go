package plain

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/cost"
	"github.com/shiftwiz/shiftwiz/flows/fleet"
	"github.com/shiftwiz/shiftwiz/flows/outline"
	"github.com/shiftwiz/shiftwiz/internal/slice"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
	"github.com/shiftwiz/shiftwiz/ui/theme"
)

// FleetPlan writes each plan that has something to show, and then the overview.
func FleetPlan(w io.Writer, f *fleet.Fleet, full bool) {
	for _, r := range f.Planned() {
		if p := r.Preview; p != nil && (full || len(p.Changes)+len(p.Unmanaged)+len(p.Gates) > 0) {
			Plan(w, p, full)
			fmt.Fprintln(w)
		}
	}
	overview(w, f)
}

// overview writes a line for each run, and the totals. It repeats the deletes, risks and gates, because the plans that have them
// may have scrolled away.
func overview(w io.Writer, f *fleet.Fleet) {
	fmt.Fprintln(w, "Overview")
	nameWidth, to := 0, map[provision.Action]int{}
	for _, r := range f.Runs {
		nameWidth = max(nameWidth, len(r.Name))
	}
	var notes []string
	for _, r := range f.Runs {
		name, text := provision.Printable(r.Name), "not planned: "+firstLine(r.Err)
		switch {
		case r.Err != nil:
		case r.Preview == nil:
			text = "a draft, which is discarded"
		default:
			o := outline.Of(r.Preview)
			text, notes = overviewLine(r, o), append(notes, cautions(f, name, o)...)
			for _, change := range r.Preview.Changes {
				to[change.Action]++
			}
		}
		lead := "  " + theme.Pad(name, nameWidth) + "  "
		fmt.Fprintln(w, strings.Join(theme.Hang(lead, text, theme.Plain, columns(w)), "\n"))
	}
	if len(notes) > 0 {
		fmt.Fprintln(w)
	}
	for _, note := range notes {
		fmt.Fprintln(w, strings.Join(theme.Hang(note[:2], note[2:], theme.Plain, columns(w)), "\n"))
	}
	total := "Total"
	if planned := len(f.Planned()); planned < len(f.Runs) {
		total = fmt.Sprintf("Total of %d of the %d plans", planned, len(f.Runs))
	}
	fmt.Fprintf(w, "\n%s: %d to create, %d to change, %d to delete\n",
		total, to[provision.Create], to[provision.Update], to[provision.Delete])
	if len(f.Planned()) > 0 {
		fmt.Fprintln(w, fleetCost(f))
	}
}

func firstLine(err error) string {
	if err == nil {
		return ""
	}
	first, rest, _ := strings.Cut(err.Error(), "\n")
	if rest != "" {
		first += " …"
	}
	return provision.Printable(first)
}

func overviewLine(r *fleet.Run, o outline.Outline) string {
	parts := []string{cmp.Or(o.Totals, "no changes")}
	if o.Cost != nil && o.Totals != "" {
		parts = append(parts, o.Cost.Summary)
	}
	if len(o.Unmanaged) > 0 {
		parts = append(parts, fmt.Sprintf("%d unmanaged", len(o.Unmanaged)))
	}
	if r.Preview.Provisional() {
		parts = append(parts, "after "+strings.Join(slice.Map(r.After, func(r *fleet.Run) string { return r.Name }), ", "))
	}
	return strings.Join(parts, " · ")
}

// cautions each begin with a mark and a space.
func cautions(f *fleet.Fleet, name string, o outline.Outline) (notes []string) {
	// All of a destroy is deletes, which its question names.
	if deleted := o.Deleted(); f.Operation == state.Apply && len(deleted) > 0 {
		notes = append(notes, "- "+name+": permanently deletes "+strings.Join(deleted, ", "))
	}
	for _, caution := range o.Cautions() {
		if f.Operation == state.Apply {
			notes = append(notes, "! "+name+": "+caution)
		}
	}
	for _, gate := range o.Gates {
		notes = append(notes, "! "+name+": the upgrade needs an agreement (--agree "+gate.ID+")")
	}
	return notes
}

func fleetCost(f *fleet.Fleet) string {
	before, after := f.Cost()
	switch whole := strings.TrimSuffix(after.String()+"; "+after.AtPeak(), "; "); {
	case f.Operation == state.Destroy:
		return "Cost that ends: " + before.String()
	case before.Hourly == 0 && len(before.Unknown) == 0, before.Hourly == after.Hourly && slices.Equal(before.Unknown, after.Unknown):
		return "Cost: " + whole
	default:
		return "Cost afterwards: " + whole + " (" + cost.Difference(before, after) + ")"
	}
}

// FleetConsequence describes what the user accepts by confirming a fleet's plans.
func FleetConsequence(f *fleet.Fleet) string {
	var lines, skipped []string
	for _, r := range f.Runs {
		switch p, name := r.Preview, provision.Printable(r.Name); {
		case r.Err != nil:
			skipped = append(skipped, name)
		case p == nil:
			lines = append(lines, name+", a draft")
		case f.Operation == state.Destroy:
			lines = append(lines, name+" from "+Where(p.Target))
		case len(p.Changes) > 0:
			line := name + " in " + Where(p.Target)
			if deleted := outline.Of(p).Deleted(); len(deleted) > 0 {
				line += ", and permanently deletes " + strings.Join(deleted, ", ")
			}
			lines = append(lines, line)
		}
	}
	text := "This creates or changes:"
	if f.Operation == state.Destroy {
		text = "This permanently deletes:"
	}
	if text += "\n  " + strings.Join(lines, "\n  "); len(skipped) > 0 {
		text += "\nIt does not start: " + strings.Join(skipped, ", ") + "."
	}
	return text
}
