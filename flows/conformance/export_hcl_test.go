//go:build conformance

package conformance

import (
	"slices"
	"testing"

	"github.com/shiftwiz/shiftwiz/flows/export"
	"github.com/shiftwiz/shiftwiz/flows/spec"
)

// walkResult has the faults that the checks found, and counts what they checked.
type walkResult struct {
	faults        []string
	keys, imports int
}

// walkModule runs every check on a module. It stops after a fault that the later checks cannot handle.
func walkModule(t *testing.T, e exported) (w walkResult) {
	t.Helper()
	m := readModule(t, e.bundle.Files)
	if m.checkReferences(); len(m.faults) == 0 {
		m.checkValues()
		w.keys, w.imports = m.checkSchema(), m.checkImports(idsOf(e))
	}
	if len(m.faults) == 0 {
		m.checkRules()
	}
	w.faults = slices.Sorted(slices.Values(m.faults))
	return w
}

func idsOf(e exported) *liveIDs {
	if e.mode != asItExists {
		return nil
	}
	return &liveIDs{e.outputs.ClusterID, e.outputs.OIDCID}
}

func TestModulesAreConsistentAndMatchTheRHCSSchema(t *testing.T) {
	t.Parallel()
	modules := exportsOf(t, export.HCL)
	var keys, imports int
	for _, e := range modules {
		w := walkModule(t, e)
		for _, fault := range w.faults {
			t.Errorf("%s: %s", e.name, fault)
		}
		if e.mode == asItExists && len(e.bundle.Weakens) > 0 {
			t.Errorf("%s keeps its settings, and yet needs --partial for %v", e.name, e.bundle.WeakenedKeys())
		}
		if isARO := e.subject.Spec.Product == spec.ARO; len(w.faults) == 0 && isARO != (w.keys == 0) {
			t.Errorf("%s has %d keys of rhcs", e.name, w.keys)
		}
		keys, imports = keys+w.keys, imports+w.imports
	}
	t.Logf("%d modules, with %d keys of rhcs and %d imports", len(modules), keys, imports)
}
