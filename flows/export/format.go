// Package export is what the formats share: what an export describes, the files that it comes
// to, and how YAML is written. Each format is a sub-package, and render chooses among them.
// It imports no SDK and no UI.
package export

import (
	"fmt"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/spec"
)

// Format is a form that a spec can leave in.
type Format string

// The formats.
const (
	Spec      Format = "spec"
	HCL       Format = "hcl"
	CAPI      Format = "capi"
	Manifests Format = "manifests"
)

// Formats lists all of them.
func Formats() []Format { return []Format{Spec, HCL, CAPI, Manifests} }

// Fitting lists those that can describe a spec's product and kind.
func Fitting(s spec.Spec) []Format {
	return slices.DeleteFunc(Formats(), func(f Format) bool {
		return f == CAPI && !s.Offering().ClusterAPI || f == Manifests && s.Kind == spec.KindRoleConfig
	})
}

// Fits is nil if the format is one of those.
func (f Format) Fits(s spec.Spec) error {
	fitting := Fitting(s)
	if slices.Contains(fitting, f) {
		return nil
	}
	var ps spec.Problems
	ps.Add("", fmt.Sprintf("the format %s does not fit a %s of %s", f, s.Kind, s.Product.Title()), "use "+OneOf(fitting))
	return ps
}

// OneOf lists formats in a sentence.
func OneOf(formats []Format) string {
	names := make([]string, len(formats))
	for i, f := range formats {
		names[i] = string(f)
	}
	return strings.Join(names[:len(names)-1], ", ") + " or " + names[len(names)-1]
}
