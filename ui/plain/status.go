package plain

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
)

func table(w io.Writer) *tabwriter.Writer { return tabwriter.NewWriter(w, 0, 0, 2, ' ', 0) }

// Headline has a run's name, phase and place.
func Headline(s flows.Status) string {
	where := ""
	switch {
	case s.Target.Region != "":
		where = " in " + Where(s.Target)
	case s.Target.Sandbox:
		where = " for the SANDBOX"
	}
	return fmt.Sprintf("%s: %s%s", s.Name, s.Phase, where)
}

// Summary writes the result of an operation: the cluster's addresses, and any resources that were kept.
func Summary(w io.Writer, s flows.Status) error {
	fmt.Fprintln(w, Headline(s))
	return writeRows(w, SummaryRows(s))
}

// Row is a value with its label.
type Row struct{ Label, Value string }

func writeRows(w io.Writer, rows []Row) error {
	t := table(w)
	for _, row := range rows {
		fmt.Fprintf(t, "  %s\t%s\n", row.Label, row.Value)
	}
	return t.Flush()
}

// SummaryRows are what Summary writes below the headline.
func SummaryRows(s flows.Status) []Row {
	// The plan has just shown the version and the pools.
	s.Cluster = nil
	return details(s, s.Outputs.ClusterID == "" && s.Phase == state.PhaseReady)
}

// Actions writes how many resources an operation has created, updated and deleted. It names those that an apply updated or deleted.
func Actions(w io.Writer, s flows.Status) {
	done := map[provision.Action][]string{}
	for _, step := range s.Steps {
		if step.Changed() {
			done[step.Action] = append(done[step.Action], step.ID)
		}
	}
	if len(done) == 0 {
		return
	}
	updated, deleted := done[provision.Update], done[provision.Delete]
	fmt.Fprintf(w, "%d created, %d updated, %d deleted.\n", len(done[provision.Create]), len(updated), len(deleted))
	if s.Operation != state.Apply {
		return
	}
	for _, id := range updated {
		fmt.Fprintln(w, "  updated", id)
	}
	for _, id := range deleted {
		fmt.Fprintln(w, "  deleted", id)
	}
}

// A step other than a kept one has a detail only once it has been refreshed.
var stepLabels = map[provision.StepState]string{provision.StepKept: "Kept", provision.StepFailed: "Failed",
	provision.StepWaiting: "Waiting", provision.StepPending: "Differs"}

// ConsoleAddress is the address of a cluster's web console, or says how to get it.
func ConsoleAddress(s flows.Status) string {
	if s.Outputs.ConsoleURL != "" {
		return s.Outputs.ConsoleURL
	}
	return "not available yet; check with: shiftwiz status " + spec.ShellWord(s.Name) + " --refresh"
}

func details(s flows.Status, withRoles bool) (rows []Row) {
	row := func(label, value string) {
		if value != "" {
			rows = append(rows, Row{label, value})
		}
	}
	out := s.Outputs
	row("In use by", s.Holder)
	row("Cluster", out.ClusterID)
	if s.Health != nil {
		out.ClusterState = s.Health.State
	}
	row("State", out.ClusterState)
	if s.Exported != "" {
		row("Exported", "as "+s.Exported+", so another tool may manage it")
	}
	row(ExpiryRow(s, time.Now()))
	clusterRows(row, s, time.Now())
	if out.APIURL != "" {
		row("Console", ConsoleAddress(s))
	}
	row("API", out.APIURL)
	for _, name := range slices.Sorted(maps.Keys(out.Ingress)) {
		row("Ingress "+name, ingressLine(out.Ingress[name]))
	}
	for _, record := range out.DNSRecords {
		label := "DNS (create manually)"
		if record.Managed {
			label = "DNS"
		}
		row(label, record.Name+" "+record.Type+" "+record.Value)
	}
	for _, name := range slices.Sorted(maps.Keys(out.IdentityProviders)) {
		p := out.IdentityProviders[name]
		if p.CallbackURL != "" {
			p.Type += ", callback URL " + p.CallbackURL
		}
		row("Login "+name, p.Type)
	}
	if withRoles {
		row("OIDC config", out.OIDCID)
		for _, purpose := range slices.Sorted(maps.Keys(out.Roles)) {
			row("Role", out.Roles[purpose])
		}
	}
	for _, step := range s.Steps {
		if label := stepLabels[step.State]; label != "" && step.Detail != "" {
			row(label, step.ID+": "+step.Detail)
		}
	}
	return rows
}

func ingressLine(in provision.IngressOutput) string {
	notes := []string{in.Visibility, in.Domain}
	if in.Unmanaged {
		notes = append(notes, "not managed by shiftwiz")
	}
	line := cmp.Or(in.Address, "no address yet")
	if notes = slices.DeleteFunc(notes, func(note string) bool { return note == "" }); len(notes) > 0 {
		line += " (" + strings.Join(notes, ", ") + ")"
	}
	return line
}

// Next writes why a run stopped and the command that continues it, if there is one.
func Next(w io.Writer, s flows.Status) {
	if s.Next != nil {
		fmt.Fprintf(w, "%s\nNext: %s\n", s.Next.Reason, s.Next.Command)
	}
}

// Status writes all that is known of a run.
func Status(w io.Writer, s flows.Status) error {
	fmt.Fprintln(w, Headline(s))
	var groups []string
	settled, total := map[string]int{}, map[string]int{}
	for _, step := range s.Steps {
		if total[step.Group]++; total[step.Group] == 1 {
			groups = append(groups, step.Group)
		}
		if step.State.Settled() {
			settled[step.Group]++
		}
	}
	t := table(w)
	for _, group := range groups {
		fmt.Fprintf(t, "  %s\t%d/%d\n", group, settled[group], total[group])
	}
	if err := cmp.Or(t.Flush(), writeRows(w, details(s, true))); err != nil {
		return err
	}
	Next(w, s)
	return nil
}

// List writes a line for each run.
func List(w io.Writer, all []flows.Status) error {
	t := table(w)
	heading, expiry := expiryColumn(all, time.Now())
	fmt.Fprintln(t, "NAME\tPRODUCT\tPHASE\tACCOUNT\tREGION\tVERSION\tWORKERS\tUPGRADE"+heading)
	for _, s := range all {
		account := cmp.Or(s.Target.AWSAccount, s.Target.AzureSubscription, "-")
		if s.Target.Sandbox {
			account = "SANDBOX"
		} else if s.Target.OCMURL != "" && s.Target.AWSAccount == "" {
			account = "Red Hat's"
		}
		fmt.Fprintf(t, "%s\t%s\t%s\t%s\t%s\t%s\n", s.Name, s.Product, s.Phase, account, cmp.Or(s.Target.Region, "-"),
			clusterColumns(s)+expiry(s))
	}
	return t.Flush()
}
