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
	// Script is not a description of the spec, but the commands that a run leaves to another team.
	Script Format = "script"
)

// Formats lists every format.
func Formats() []Format { return []Format{Spec, HCL, CAPI, Manifests, Script} }

// Fitting lists the formats that can describe a spec's product and kind.
func Fitting(s spec.Spec) []Format {
	return slices.DeleteFunc(Formats(), func(f Format) bool {
		return f == Script || f == CAPI && !s.Offering().ClusterAPI || f == Manifests && s.Kind == spec.KindRoleConfig
	})
}

// FittingRun is Fitting for the spec of a stored run, which may also have a script.
func FittingRun(s spec.Spec) []Format {
	if len(s.Manual) > 0 {
		return append(Fitting(s), Script)
	}
	return Fitting(s)
}

// Formats lists the formats to offer for the subject.
func (s Subject) Formats() []Format {
	if s.IsNew() {
		return Fitting(s.Spec)
	}
	return FittingRun(s.Spec)
}

// Fits returns spec.Problems if the format cannot describe the spec's product and kind.
func (f Format) Fits(s spec.Spec) error {
	fitting := FittingRun(s)
	if slices.Contains(fitting, f) {
		return nil
	} else if f == Script {
		return spec.Problems{{Message: s.Name + " leaves nothing to another team, so it has no script",
			Fix: "to hand off IAM or the network, add manual: [iam] or manual: [network] to its spec, and apply that"}}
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
