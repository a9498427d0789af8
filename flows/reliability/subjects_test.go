package reliability

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision/sandbox"
	"github.com/shiftwiz/shiftwiz/state"
)

// subject is a spec to put to the test.
type subject struct {
	name string
	spec spec.Spec
	// bare starts it in an account in which nothing is prepared.
	bare bool
}

func parse(text string) spec.Spec {
	return flowtest.Must(spec.Load("c.yaml", strings.NewReader("apiVersion: shiftwiz/v1\nkind: Cluster\nname: c\n"+text), "")).Spec
}

func example(name string) subject { return subject{name: name, spec: flowtest.Example(name)} }

// subjects are every bundled example, and specs with the kinds that none of those has.
func subjects() []subject {
	var all []subject
	for _, file := range flowtest.Must(os.ReadDir(filepath.Join("..", "..", "assets", "examples"))) {
		all = append(all, example(strings.TrimSuffix(file.Name(), ".yaml")))
	}
	return append(all,
		subject{name: "hcp-in-a-bare-account", bare: true, spec: parse("product: rosa-hcp\nregion: us-east-2\npools: [{name: a}, {name: b}]")},
		subject{name: "osd-in-the-users-account", spec: parse("product: osd\nregion: us-east-2\naws: {ccs: true}\npools: [{name: a}, {name: b}]")},
		subject{name: "aro-with-a-private-zone", spec: parse("product: aro\nregion: eastus\ndomain: aro.corp.example.org\n" +
			"azure: {routeTable: egress, preconfiguredNSG: true, dnsZone: {name: corp.example.org, resourceGroup: rg-dns, private: true}}")},
	)
}

func (s subject) options() sandbox.Options { return sandbox.Options{Speed: instant, Bare: s.bare} }

// prepare applies the RoleConfig that the subject refers to, if it does.
func (w *world) prepare(s subject) {
	if s.spec.Roles.Ref != "" {
		roles := flowtest.Example("rosa-role-config")
		// An issuer's key takes seconds to make, and that example is a subject itself.
		roles.Roles.OIDC = spec.OIDC{}
		w.Expect(w.Apply(roles), state.PhaseReady)
	}
}
