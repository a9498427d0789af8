package reliability

import (
	"encoding/json"
	"fmt"
	"testing"

	"pgregory.net/rapid"

	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/state"
)

// revision is a complete spec and two equivalent forms of it: one to apply, and one whose plan must then be empty.
type revision struct{ meant, typed, retyped spec.Spec }

// histories generates an initial spec and its later revisions. The last revision has no delete protection.
func histories(files userFiles, first spec.Spec, zones, length int) *rapid.Generator[[]revision] {
	return rapid.Custom(func(t *rapid.T) (history []revision) {
		e, before := &editor{T: t, userFiles: files, spec: copyOf(first), zones: zones}, spec.Spec{}
		if len(first.Pools) > 0 {
			e.spec.Pools[0].Replicas = new(first.MinWorkers(zones))
		}
		for i := range length {
			for _, edit := range e.edits() {
				for range pick(e, 0, 1, 2) {
					edit()
				}
			}
			if i == length-1 && spec.On(e.spec.DeleteProtection) {
				e.spec.DeleteProtection = new(false)
			}
			history = append(history, revision{copyOf(e.spec), e.typed(before), e.typed(e.spec)})
			before, e.applied = history[i].meant, e.spec.Version
		}
		return history
	})
}

func TestRandomEditsAreAppliedWithoutReplacingTheCluster(t *testing.T) {
	t.Parallel()
	const (
		public     = "ingress: [{name: default, visibility: Public}]\n"
		managed    = public + "version: 4.18.9\nregion: us-east-2\npools: [{name: " + basePool + ", machineType: m5.xlarge}]\n"
		oneZone    = managed + "network: {" + inOneZone + "}"
		threeZones = managed + "network: {subnets: [subnet-0a000000000000001, subnet-0a000000000000002, subnet-0a000000000000003,\n" +
			"  subnet-0b000000000000001, subnet-0b000000000000002, subnet-0b000000000000003]}"
	)
	files, seeds, length := saveUserFiles(t), sampleOrFull(1, 6), sampleOrFull(6, 10)
	starts := []struct {
		name  string
		spec  spec.Spec
		zones int
	}{
		{"rosa-hcp", parse("product: rosa-hcp\n" + oneZone), 1},
		{"rosa-hcp-in-three-zones", parse("product: rosa-hcp\n" + threeZones), 3},
		{"rosa-classic", parse("product: rosa-classic\n" + threeZones), 3},
		{"osd", parse("product: osd\n" + managed), 1},
		{"osd-in-the-users-account", parse("product: osd\naws: {ccs: true}\n" + oneZone), 1},
		{"aro", parse(aroInAZone + public), 1},
		{"role-config", roleConfigOf("product: rosa-classic"), 1},
	}
	for i, start := range starts {
		for round := range seeds {
			seed := int(*firstSeed) + round*len(starts) + i
			history := histories(files, start.spec, start.zones, length).Example(seed)
			simulated(t, fmt.Sprint(start.name, "/seed ", seed), func(t *testing.T) { newWorld(t).applyHistory(history) })
		}
	}
	printFigure(t, fmt.Sprintf("%d runs of %d applies", seeds*len(starts), length))
}

func (w *world) applyHistory(history []revision) {
	var id string
	for i, r := range history {
		w.Logf("apply %d: %s", i, flowtest.Must(json.Marshal(r.typed)))
		if problems := spec.Validate(r.typed); len(problems) > 0 {
			w.Fatalf("the edit is not valid: %v", problems)
		}
		if w.restart(); i == 0 {
			id = w.applyNew(r.typed)
		} else if now := w.Expect(w.Apply(r.typed), state.PhaseReady).Outputs.ClusterID; now != id {
			w.Fatalf("the cluster is now %s, not %s", now, id)
		}
		w.Plans(r.retyped)
		if wrong := w.mismatches(r.meant); len(wrong) > 0 {
			w.Fatal(wrong)
		}
	}
	w.Clean("c")
}
