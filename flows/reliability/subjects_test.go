package reliability

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision/sandbox"
	"github.com/shiftwiz/shiftwiz/state"
)

// subject is a spec to test.
type subject struct {
	name string
	spec spec.Spec
	// bare means that the account has no prepared resources.
	bare bool
	// shared is where the run is kept, unless it is in the state directory.
	shared *state.Location
}

func parse(text string) spec.Spec {
	return flowtest.Must(spec.Load("c.yaml", strings.NewReader("apiVersion: shiftwiz/v1\nkind: Cluster\nname: c\n"+text), "")).Spec
}

func example(name string) subject { return subject{name: name, spec: flowtest.Example(name)} }

// subjects returns every bundled example, and specs for the kinds that no example uses.
func subjects() []subject {
	var all []subject
	for _, file := range flowtest.Must(os.ReadDir(filepath.Join("..", "..", "assets", "examples"))) {
		all = append(all, example(strings.TrimSuffix(file.Name(), ".yaml")))
	}
	return append(all,
		subject{name: "hcp-in-a-bare-account", bare: true,
			spec: parse("product: rosa-hcp\nregion: us-east-2\npools: [{name: a}, {name: b}]")},
		subject{name: "osd-in-the-users-account",
			spec: parse("product: osd\nregion: us-east-2\naws: {ccs: true}\npools: [{name: a}, {name: b}]")},
		subject{name: "aro-with-a-private-zone", spec: parse("product: aro\nregion: eastus\ndomain: aro.corp.example.org\n" +
			"azure: {routeTable: egress, preconfiguredNSG: true, " +
			"dnsZone: {name: corp.example.org, resourceGroup: rg-dns, private: true}}")},
	)
}

// inSample reports whether a test that repeats for every subject should include this one.
// Without -full, the sample is HCP, both forms of OSD and ARO. The crash matrix and the golden files always cover every subject.
func (s subject) inSample() bool {
	return *full || slices.Contains([]string{"rosa-hcp", "osd", "osd-in-the-users-account", "aro-two-ingresses"}, s.name)
}

func (s subject) options() sandbox.Options { return sandbox.Options{Speed: instant, Bare: s.bare} }

// prepare creates the subject's shared state and applies the RoleConfig that it refers to, if it has those.
func (w *world) prepare(s subject) {
	if s.shared != nil {
		flowtest.Must(0, w.bucketAt(*s.shared).Init(w.Context(), func(string) {}))
		w.onNewMachine(w.bucketAt(*s.shared))
	}
	if s.spec.Roles.Ref != "" {
		roles := flowtest.Example("rosa-role-config")
		// Generating an issuer's key takes seconds, and that example is also tested as its own subject.
		roles.Roles.OIDC = spec.OIDC{}
		w.Expect(w.Apply(roles), state.PhaseReady)
	}
}
