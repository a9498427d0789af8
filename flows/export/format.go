// Package export is what the formats share: the subject that an export describes, its files
// and notes, and the YAML encoder. Each format is a sub-package, and render chooses among them.
// It imports no SDK and no UI.
package export

import (
	"fmt"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/spec"
)

// Format is a form in which a spec can be exported.
type Format string

// The formats.
const (
	Spec      Format = "spec"
	HCL       Format = "hcl"
	CAPI      Format = "capi"
	Manifests Format = "manifests"
)

// Formats lists every format.
func Formats() []Format { return []Format{Spec, HCL, CAPI, Manifests} }

// Fitting lists the formats that can describe a spec's product and kind.
func Fitting(s spec.Spec) []Format {
	return slices.DeleteFunc(Formats(), func(f Format) bool {
		return f == CAPI && !s.Offering().ClusterAPI || f == Manifests && s.Kind == spec.KindRoleConfig
	})
}

// Fits returns spec.Problems if the format cannot describe the spec's product and kind.
func (f Format) Fits(s spec.Spec) error {
	fitting := Fitting(s)
	if slices.Contains(fitting, f) {
		return nil
	}
	message := fmt.Sprintf("the format %s does not fit a %s of %s", f, s.Kind, s.Product.Title())
	return spec.Problems{{Message: message, Fix: "use " + OneOf(fitting)}}
}

// OneOf lists formats in a sentence.
func OneOf(formats []Format) string {
	names := make([]string, len(formats))
	for i, f := range formats {
		names[i] = string(f)
	}
	return strings.Join(names[:len(names)-1], ", ") + " or " + names[len(names)-1]
}
