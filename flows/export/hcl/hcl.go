// Package hcl writes a root module for Terraform or OpenTofu. It calls no service, and imports no UI.
package hcl

import (
	"encoding/json"
	"fmt"

	"golang.org/x/text/unicode/norm"

	"github.com/shiftwiz/shiftwiz/flows/export"
	"github.com/shiftwiz/shiftwiz/flows/export/hcl/internal/aro"
	"github.com/shiftwiz/shiftwiz/flows/export/hcl/internal/rhcs"
	"github.com/shiftwiz/shiftwiz/flows/export/hcl/internal/tf"
	"github.com/shiftwiz/shiftwiz/flows/export/manifests"
	"github.com/shiftwiz/shiftwiz/flows/spec"
)

// Render returns the module's files, and the ingress profiles as a YAML file.
func Render(s export.Subject) (export.Bundle, error) {
	write, err := writerFor(s.Spec.Offering())
	if err != nil {
		return export.Bundle{}, err
	}
	m := &tf.Module{Importing: !s.IsNew()}
	if err := write(m, s); err != nil {
		return export.Bundle{}, err
	}
	m.OmitExpiry(s)
	ingress, err := manifests.Ingress(s)
	if err != nil {
		return export.Bundle{}, err
	}
	for _, f := range ingress {
		m.Note("ingress: the module's providers cannot manage IngressControllers. Apply %s with oc when the cluster is ready.", f.Name)
	}
	noteNormalization(m, s)
	return m.Bundle(append(m.Files(heading(s)), ingress...)...), nil
}

func noteNormalization(m *tf.Module, s export.Subject) {
	// A spec is plain data, which always encodes.
	if text, _ := json.Marshal(s.Spec); !norm.NFC.IsNormal(text) {
		m.Note("The spec contains combining accents. Terraform normalizes text to Unicode form NFC, which joins them to their letters.")
	}
}

// writerFor refuses an offering that no provider here has a resource for, because its module would create another product.
func writerFor(o spec.Offering) (func(*tf.Module, export.Subject) error, error) {
	switch {
	case rhcs.Supports(o):
		return rhcs.Write, nil
	case aro.Supports(o):
		return aro.Write, nil
	default:
		return nil, spec.Problems{{Message: "this version of shiftwiz cannot export " + o.Title + " as hcl", Fix: "use --format spec"}}
	}
}

func heading(s export.Subject) string {
	what := fmt.Sprintf("%s, a %s of %s in %s, exported by shiftwiz.", s.Spec.Name, s.Spec.Kind, s.Spec.Product.Title(), s.Spec.Region)
	if s.IsNew() {
		return what + " Applying this module creates it."
	}
	return what + " It exists, and the first apply imports it. After that, run: shiftwiz forget " + spec.ShellWord(s.Spec.Name)
}
