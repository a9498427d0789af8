// Package team writes the module of the resources that the spec's key manual leaves to another team. It reads only the journal.
//
// The team applies every export of a run to the same state, and Terraform deletes whatever a module omits. So a resource's
// address depends only on its node, and each node that was ever handed off is in every later module, in one of the modes.
package team

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/shiftwiz/shiftwiz/flows/export"
	"github.com/shiftwiz/shiftwiz/flows/export/hcl/internal/tf"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
)

// mode is what an apply of the module does with a node's resource.
type mode int

const (
	// omitted resources are not the team's, or are deleted if the state has them.
	omitted mode = iota
	// managed resources are created, or imported and corrected.
	managed
	// deleted resources have been released by shiftwiz.
	deleted
	// forgotten resources leave the state, and are not changed.
	forgotten
)

// cloud is what the module of one cloud needs.
type cloud struct {
	providers func(*module)
	writers   []writer
}

var clouds = map[spec.Cloud]cloud{spec.CloudAWS: awsCloud, spec.CloudAzure: azureCloud}

// Write adds the team's resources to a module.
func Write(into *tf.Module, s export.Subject) error {
	m := newModule(into, s)
	if len(m.modes) == 0 {
		problems := export.NothingToHandOff(s.Run)
		problems[0].Fix = cmp.Or(problems[0].Fix, tryWhole(s))
		return problems
	}
	m.cloud.providers(m)
	for _, n := range inOrder(s.Run) {
		if m.modes[n.ID] == omitted {
			continue
		}
		at := slices.IndexFunc(m.cloud.writers, func(w writer) bool { return w.kind == n.Kind })
		if at < 0 {
			return spec.Problems{{Message: "shiftwiz cannot write Terraform for resources of the kind " + n.Kind,
				Fix: "use --format script"}}
		}
		if err := m.cloud.writers[at].write(m, n); err != nil {
			return fmt.Errorf("could not read %s from the journal: %w", n.ID, err)
		}
	}
	for _, n := range provision.Wanted(s.Run) {
		if n.Owner == "" {
			m.Note("%s must be changed, but is not in the module, because %s did not create it. Change it where it is managed.",
				n.ID, s.Run.Name)
		}
	}
	m.guard()
	return nil
}

func tryWhole(s export.Subject) string {
	if s.Unsettled() != "" {
		return ""
	}
	return "to hand all of it over to Terraform, add --whole"
}

// modes has the mode of each node that is not omitted.
func modes(run *state.Run) map[string]mode {
	wanted, all := map[string]bool{}, map[string]mode{}
	for _, n := range provision.Wanted(run) {
		wanted[n.ID] = n.Owner != ""
	}
	released := func(n state.Node) bool { return n.Awaited() == string(provision.Delete) }
	for id, n := range run.Nodes {
		switch {
		case released(n) || n.Live() && released(run.Nodes[n.PartOf]):
			if exists(n) {
				all[id] = deleted
			}
		// A resource that is on its way out stays until shiftwiz has released it, because a cluster may still use it.
		case wanted[id], n.Manual != nil && n.Deletable() && exists(n):
			all[id] = managed
		case n.HandedOff:
			all[id] = forgotten
		}
	}
	return all
}

// exists reports whether shiftwiz has seen the resource, and has not missed it since.
func exists(n state.Node) bool { return n.Live() && n.Handle != nil }

// inOrder lists every node after those that it needs.
func inOrder(run *state.Run) (nodes []state.Node) {
	visited := map[string]bool{}
	var visit func(id string)
	visit = func(id string) {
		n, known := run.Nodes[id]
		if !known || visited[id] {
			return
		}
		visited[id] = true
		for _, needed := range n.Needs {
			visit(needed)
		}
		nodes = append(nodes, n)
	}
	for _, id := range slices.Sorted(maps.Keys(run.Nodes)) {
		visit(id)
	}
	return nodes
}

// guard makes `terraform destroy` fail while the state may have a resource that must stay. That command ignores removed blocks.
// Protecting each resource instead would also stop Terraform from replacing one whose creation has failed.
func (m *module) guard() {
	if slices.ContainsFunc(slices.Collect(maps.Values(m.modes)), func(each mode) bool { return each != deleted }) {
		m.File("guard.tf").StableResource("terraform_data", "apply-instead-of-destroy").PreventDestroy().
			Comment("This exists only in the state, and makes a destroy fail. Only shiftwiz knows which resources are still in use. " +
				"After shiftwiz destroy has run, apply a new export, which deletes the others.")
	}
}
