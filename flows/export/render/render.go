// Package render writes an export in any format. It calls no service, and imports no UI.
package render

import (
	"github.com/shiftwiz/shiftwiz/flows/export"
	"github.com/shiftwiz/shiftwiz/flows/export/capi"
	"github.com/shiftwiz/shiftwiz/flows/export/hcl"
	"github.com/shiftwiz/shiftwiz/flows/export/manifests"
	"github.com/shiftwiz/shiftwiz/flows/export/script"
	"github.com/shiftwiz/shiftwiz/flows/spec"
)

var writers = map[export.Format]func(export.Subject) (export.Bundle, error){
	export.Spec: specFile, export.HCL: hcl.Render, export.CAPI: capi.Render, export.Manifests: manifests.Render,
	export.Script: script.Render,
}

// Bundle returns the same bytes for the same subject. An error that the user can fix is a spec.Problems.
func Bundle(s export.Subject, format export.Format) (export.Bundle, error) {
	if err := format.Fits(s.Spec); err != nil {
		return export.Bundle{}, err
	}
	if format == export.HCL && s.ForTeam(format) {
		b, err := hcl.RenderForTeam(s)
		b.Format = format
		return b, err
	}
	provisions := format == export.HCL || format == export.CAPI
	if why := s.Unsettled(); provisions && why != "" {
		return export.Bundle{}, spec.Problems{{Message: why, Fix: "add --fresh to export a copy to create from scratch"}}
	}
	if provisions && s.IsNew() {
		// A running cluster's spec may have a first pool that no cluster can be created with.
		if problems := spec.Validate(s.Spec); len(problems) > 0 {
			return export.Bundle{}, problems
		}
	}
	b, err := writers[format](s)
	if err == nil && format != export.Spec && !s.ForTeam(format) && len(s.Spec.Manual) > 0 {
		b = omitManual(b, format)
	}
	b.Format, b.Adopts = format, provisions && !s.IsNew()
	return b, err
}

// omitManual reports the key manual, which says who runs the commands and not what exists. Manifests have nothing that it covers.
func omitManual(b export.Bundle, format export.Format) export.Bundle {
	if b.Omits = append(b.Omits, "manual"); format != export.Manifests {
		const note = "manual: these files do not separate the resources that the spec leaves to another team. " +
			"For only those, export an applied spec by its name, as hcl or script."
		b.Notes, b.Files[0].Content = append(b.Notes, note), export.Comment(note)+b.Files[0].Content
	}
	return b
}
