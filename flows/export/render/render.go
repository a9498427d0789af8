// Package render writes an export in any format. It asks no service, and imports no UI.
package render

import (
	"github.com/shiftwiz/shiftwiz/flows/export"
	"github.com/shiftwiz/shiftwiz/flows/export/capi"
	"github.com/shiftwiz/shiftwiz/flows/export/hcl"
	"github.com/shiftwiz/shiftwiz/flows/export/manifests"
	"github.com/shiftwiz/shiftwiz/flows/spec"
)

// Bundle gives the same bytes for the same subject. What the user can mend comes as spec.Problems.
func Bundle(s export.Subject, format export.Format) (export.Bundle, error) {
	if err := format.Fits(s.Spec); err != nil {
		return export.Bundle{}, err
	}
	takesOver := s.Run != nil && (format == export.HCL || format == export.CAPI)
	if why := s.Unsettled(); takesOver && why != "" {
		return export.Bundle{}, spec.Problems{{Message: why, Fix: "add --fresh to describe it to be made anew"}}
	}
	if s.Run == nil && (format == export.HCL || format == export.CAPI) {
		// A running cluster's spec may have a first pool that no cluster can be made with.
		if problems := spec.Validate(s.Spec); len(problems) > 0 {
			return export.Bundle{}, problems
		}
	}
	write := map[export.Format]func(export.Subject) (export.Bundle, error){
		export.Spec: specFile, export.HCL: hcl.Render, export.CAPI: capi.Render, export.Manifests: manifests.Render}[format]
	b, err := write(s)
	b.Format, b.Adopts, b.Notes = format, takesOver, append([]string{}, b.Notes...)
	b.Weakens = append([]export.Weakening{}, b.Weakens...)
	return b, err
}
