// Package capi writes ROSA HCP as objects of Cluster API and its AWS provider. It asks no service,
// and imports no UI.
package capi

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/export"
	"github.com/shiftwiz/shiftwiz/flows/spec"
)

// writer gathers one export's documents, its notes, and whatever stands in its way.
type writer struct {
	export.Subject
	notes     export.Notes
	documents []string
	problems  spec.Problems
	err       error
}

// Render gives one file. If the objects cannot be written as the spec means them, its spec.Problems name every key at fault.
func Render(s export.Subject) (export.Bundle, error) {
	w := &writer{Subject: s}
	switch {
	case s.Spec.Kind == spec.KindRoleConfig && s.Run != nil:
		w.problems.Add("", "a ROSARoleConfig makes an OIDC config and roles of its own, so it cannot describe those that exist",
			"export a cluster that uses them, which names their ARNs, or use --format hcl, or add --fresh")
	case s.Spec.Kind == spec.KindRoleConfig:
		w.checkVersion()
		w.roleConfig()
	case s.Run != nil:
		w.existingCluster()
	default:
		w.newCluster()
	}
	w.noteTheRest()
	if len(w.problems) > 0 {
		return export.Bundle{}, w.problems
	} else if w.err != nil {
		return export.Bundle{}, w.err
	}
	content := export.Comment(slices.Concat(w.introduction(), w.notes.Texts())...) + strings.Join(w.documents, "---\n")
	return w.notes.Bundle(export.File{Name: s.Spec.Name + "-capi.yaml", Content: content}), nil
}

func (w *writer) introduction() []string {
	what := fmt.Sprintf("The ROSA HCP cluster %s, to be made anew. The controllers go by names: they take over a cluster, roles or a stack of the same name.", w.Spec.Name)
	if w.Run != nil {
		what = fmt.Sprintf("The ROSA HCP cluster %s as it exists. The controllers find it and its node pools by name, and take them over.", w.Spec.Name)
	} else if w.Spec.Kind == spec.KindRoleConfig {
		what = fmt.Sprintf("The ROSA HCP roles of %s, to be made anew. The controller goes by names: it takes over roles with the same prefix.", w.Spec.Name)
	}
	return []string{what, "Apply this in any namespace of a management cluster whose AWS provider has ROSA and machine pools turned on. " +
		"The controllers use their own AWS identity, and the OCM credentials in the Secret rosa-creds-secret of their namespace."}
}

// note starts with the spec's key that it is about.
func (w *writer) note(key, format string, args ...any) {
	w.notes.Note(key + ": " + fmt.Sprintf(format, args...))
}

func add[S any](w *writer, of objectType, meta metadata, body S) {
	text, err := export.YAML(object[S]{APIVersion: of.group + "/v1beta2", Kind: of.kind, Metadata: meta, Spec: body})
	w.documents, w.err = append(w.documents, text), errors.Join(w.err, err)
}
