// Package capi writes ROSA HCP as objects of Cluster API and its AWS provider. It calls no service, and imports no UI.
package capi

import (
	"errors"
	"fmt"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/export"
	"github.com/shiftwiz/shiftwiz/flows/spec"
)

// writer collects one export's documents, notes and problems.
type writer struct {
	export.Subject
	export.Notes
	documents []string
	problems  spec.Problems
	err       error
}

// Render returns one file. If the objects cannot express the spec, it returns spec.Problems that name every key at fault.
func Render(s export.Subject) (export.Bundle, error) {
	w := &writer{Subject: s}
	var heading string
	switch isRoleConfig := s.Spec.Kind == spec.KindRoleConfig; {
	case isRoleConfig && !s.IsNew():
		w.problems.Add("", "a ROSARoleConfig creates its own OIDC config and roles, so it cannot describe existing ones",
			"export a cluster that uses them, which names their ARNs, or use --format hcl, or add --fresh")
	case isRoleConfig:
		heading = "Creates the ROSA HCP roles of %s. The controller matches by name: it takes over existing roles with the same prefix."
		w.checkVersion()
		w.roleConfig()
	case s.IsNew():
		heading = "Creates the ROSA HCP cluster %s. The controllers match by name: they take over an existing cluster, " +
			"roles or stack with the same name."
		w.newCluster()
	default:
		heading = "The existing ROSA HCP cluster %s. The controllers find it and its node pools by name, and take them over."
		w.existingCluster()
	}
	w.noteUnsupported()
	w.OmitExpiry(s)
	if len(w.problems) > 0 {
		return export.Bundle{}, w.problems
	}
	comment := export.Comment(append([]string{fmt.Sprintf(heading, s.Spec.Name), howToApply}, w.Texts()...)...)
	return w.Bundle(export.File{Name: s.Spec.Name + "-capi.yaml", Content: comment + strings.Join(w.documents, "---\n")}), w.err
}

const howToApply = "Apply this in any namespace of a management cluster whose AWS provider has ROSA and machine pools turned on. " +
	"The controllers use their own AWS identity, and the OCM credentials in the Secret rosa-creds-secret of their namespace."

func add[S any](w *writer, of objectType, meta metadata, body S) {
	text, err := export.YAML(object[S]{APIVersion: of.group + "/v1beta2", Kind: of.kind, Metadata: meta, Spec: body})
	w.documents, w.err = append(w.documents, text), errors.Join(w.err, err)
}
