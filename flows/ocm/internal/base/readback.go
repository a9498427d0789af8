package base

import (
	"fmt"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/spec"
)

// Readback is the result of an import or a recovery: a spec and hints that describe what exists, and the problems found.
type Readback struct {
	flows.Inspection
	Check flows.Check
}

// Include adds a part to the spec, unless the part breaks a rule of the key. shiftwiz does not manage an omitted part.
func (r *Readback) Include(what, key string, add func(*spec.Spec)) {
	with := r.Spec
	add(&with)
	for _, p := range spec.ValidateExisting(with, "") {
		if strings.HasPrefix(p.Path, key) {
			r.Check.Warn(fmt.Sprintf("%s is omitted from the spec, and shiftwiz will not change it (%s: %s)", what, p.Path, p.Message))
			return
		}
	}
	r.Spec = with
}
