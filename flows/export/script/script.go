// Package script writes the commands that the spec's key manual leaves to another team: apply.sh, destroy.sh and their
// JSON files. It reads only the journal, and imports no UI.
//
// A script is a few shell functions and then one call for each resource. Each cloud has a table of writers, one for each kind,
// and the functions that they call are in the .sh files. The functions must work in bash 3.2, and must not need jq.
package script

import (
	"fmt"
	"slices"

	"github.com/shiftwiz/shiftwiz/flows/export"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/internal/slice"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
)

// cloud is what the scripts of one cloud need.
type cloud struct {
	// needs names the program and the sign-in, for the script's heading.
	needs func(state.Target) string
	// begin writes the calls that select the target, and that stop the script if it is signed in to another.
	begin   func(*script, state.Target)
	writers []writer
	// prepare, if set, adjusts the nodes that apply.sh creates or corrects.
	prepare func([]state.Node) []state.Node
}

var clouds = map[spec.Cloud]cloud{spec.CloudAWS: awsCloud, spec.CloudAzure: azureCloud}

// Render returns apply.sh, destroy.sh and the files that they read.
func Render(subject export.Subject) (export.Bundle, error) {
	if err := checkSubject(subject); err != nil {
		return export.Bundle{}, err
	}
	run, requests := subject.Run, provision.TeamRequests(subject.Run)
	wanted := provision.Wanted(run)
	released := slice.Filter(run.LiveNodes(), func(n state.Node) bool { return n.Awaited() == string(provision.Delete) })
	if len(wanted)+len(released) == 0 {
		return export.Bundle{}, export.NothingToHandOff(run)
	}

	apply, destroy := newScript(subject, "apply.sh"), newScript(subject, "destroy.sh")
	if run.Operation == state.Apply {
		apply.describe("Creates or corrects the resources of "+run.Name+" that shiftwiz leaves to your team.", requests)
		apply.converge(wanted)
		apply.remove(released)
		// Only a destroy finds out that the cluster is gone, and which resources something else still uses.
		destroy.describe("Shows how those resources of "+run.Name+" will be deleted. It does not run yet.", nil)
		destroy.refuse(run.Name + " has not been destroyed, so a cluster may be using these resources. " +
			"Ask for a new export after shiftwiz destroy has run.")
		destroy.remove(slice.Filter(wanted, state.Node.Deletable))
	} else {
		apply.describe("Does nothing, because "+run.Name+" is being destroyed.", nil)
		apply.refuse(run.Name + " is being destroyed. Run destroy.sh instead.")
		destroy.describe("Deletes the resources of "+run.Name+" that shiftwiz leaves to your team, and that nothing uses any more.",
			requests)
		destroy.remove(released)
	}
	if problems := slices.Concat(apply.problems, destroy.problems.Besides(apply.problems)); len(problems) > 0 {
		return export.Bundle{}, problems
	}

	var notes export.Notes
	if len(requests) == 0 {
		notes.Note(nothingPending)
	}
	bundle := notes.Bundle(slices.Concat([]export.File{apply.file(), destroy.file()}, apply.files, destroy.files)...)
	bundle.Replaces = func(dir string) []string { return earlierExport(dir, run) }
	return bundle, nil
}

const nothingPending = "Nothing is pending, so apply.sh only corrects what has drifted."

func checkSubject(subject export.Subject) error {
	switch {
	case subject.IsNew():
		return spec.Problems{{Message: "a script needs the ids and policies that only an apply can find out",
			Fix: "apply the spec, which stops when it needs the other team, and then export it by NAME, without -f or --fresh"}}
	case subject.Run.Ended(state.PhaseDestroyed):
		return export.NothingToHandOff(subject.Run)
	default:
		return nil
	}
}

// describe writes the script's heading.
func (s *script) describe(purpose string, pending []provision.TeamRequest) {
	run := s.subject.Run
	about := []string{purpose}
	if s.cloud.needs != nil {
		about = append(about, "It needs "+s.cloud.needs(run.Target)+". It is safe to run again, and stops at the first error. "+
			"It does not change or delete a resource of the same name that lacks the tag "+provision.OwnerKey+"="+run.RunID+".")
	}
	if run.Target.Sandbox {
		about = append(about, "This export is from the SANDBOX, so its ids are simulated.")
	}
	if len(pending) == 0 && s.name == "apply.sh" && run.Operation == state.Apply {
		about = append(about, nothingPending)
	}
	if len(pending) > 0 {
		about = append(about, "Pending when this was exported:")
	}
	s.heading = export.Comment(about...) + export.PendingList(pending)
}

// converge writes the calls that create or correct the nodes, which are in dependency order.
func (s *script) converge(nodes []state.Node) {
	if s.cloud.prepare != nil {
		nodes = s.cloud.prepare(nodes)
	}
	var used []provision.Placeholder
	for _, n := range nodes {
		used = append(used, provision.Placeholders(string(n.Inputs))...)
	}
	for _, n := range nodes {
		s.write(n, "create", func(w writer) step { return w.apply })
		for i, p := range used {
			if p.Node == n.ID && slices.Index(used, p) == i {
				s.body = append(s.body, fmt.Sprintf("%s=$out_%s", s.variable(p), p.Key))
			}
		}
	}
}

// remove writes the calls that delete the nodes, each before those that it needs. A part is deleted with its parent.
func (s *script) remove(nodes []state.Node) {
	// A resource that needs the id of a requested one is only in the preview, and has no id to be deleted by yet.
	nodes = slice.Filter(nodes, func(n state.Node) bool { return len(provision.Placeholders(string(n.Inputs))) == 0 })
	written := map[string]bool{}
	var visit func(n state.Node)
	visit = func(n state.Node) {
		if written[n.ID] {
			return
		}
		written[n.ID] = true
		for _, other := range nodes {
			if slices.Contains(other.Needs, n.ID) {
				visit(other)
			}
		}
		if !slices.ContainsFunc(nodes, func(parent state.Node) bool { return parent.ID == n.PartOf }) {
			s.write(n, "delete", func(w writer) step { return w.remove })
		}
	}
	for _, n := range slices.Backward(nodes) {
		visit(n)
	}
}

func (s *script) write(n state.Node, verb string, choose func(writer) step) {
	at := slices.IndexFunc(s.cloud.writers, func(w writer) bool { return w.kind == n.Kind })
	if at < 0 {
		s.problems = append(s.problems, spec.Problems{{Message: "shiftwiz cannot write a script for resources of the kind " + n.Kind,
			Fix: "remove " + n.Manual.Area + " from manual"}}.Besides(s.problems)...)
		return
	}
	write := choose(s.cloud.writers[at])
	if write == nil {
		if n.Awaited() != "" && (verb == "delete") == (n.Awaited() == string(provision.Delete)) {
			s.problems.Add("", "a script cannot "+verb+" "+n.ID, "remove "+n.Manual.Area+" from manual")
		}
		return
	}
	if n.Group != s.group {
		s.group, s.body = n.Group, append(s.body, "", "# "+provision.Printable(n.Group))
	}
	// A resource that an earlier destroy kept is still tagged with that run's id.
	if n.Owner != "" && n.Owner != s.owner {
		s.owner, s.body = n.Owner, append(s.body, "run="+s.word(n.Owner))
	}
	if err := write(s, n); err != nil {
		s.problems.Add("", "could not read "+n.ID+" from the journal: "+err.Error(), "")
	}
}
