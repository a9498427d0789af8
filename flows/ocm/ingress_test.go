package ocm_test

import (
	"log/slog"
	"os"
	"path/filepath"
	"testing"

	"github.com/shiftwiz/shiftwiz/flows/catalog"
	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	ocmflow "github.com/shiftwiz/shiftwiz/flows/ocm"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/state"
)

func TestAdditionalProfilesWaitForAKubeconfig(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.reachClusters()

	s := cluster("c", "pools: [{name: a}, {name: b}]\ningress: [{name: internal, visibility: Private, domain: internal.example.org}]")
	w.Expect(w.Apply(s), state.PhaseWaiting, "ROSA does not issue a kubeconfig", "shiftwiz resume c --kubeconfig FILE")
	w.Mentions(w.Counts(), "2 node-pool", "1 ingress-controller")

	w.Kubeconfig = filepath.Join(t.TempDir(), "kubeconfig")
	flowtest.Must(0, os.WriteFile(w.Kubeconfig, flowtest.Must(w.box.Kubeconfig("c")), 0o600))
	out := w.Expect(w.Resume("c"), state.PhaseReady).Outputs
	private := out.Ingress["internal"].Address
	records := out.DNSRecords
	if len(records) != 1 || records[0].Type != "CNAME" || records[0].Value != private || out.Ingress["default"].Address == "" {
		t.Errorf("the outputs are %+v", out)
	}

	s.Ingress[0].Visibility = "Public"
	w.Plans(s, "update ingress/internal visibility")
	if public := w.Ready(s).Outputs.Ingress["internal"].Address; public == private || public == "" {
		t.Errorf("the address went from %s to %s", private, public)
	}

	product, kubeconfig := w.Products[spec.CloudAWS], w.Kubeconfig
	// Another run of the same cluster lists the profile as unmanaged.
	w.Elsewhere(w.newHome(), func() {
		w.Products[spec.CloudAWS], w.Kubeconfig = product, kubeconfig
		w.Import(s)
		w.Lists(w.Reloaded("c"), "ingress/internal")
	})

	w.Kubeconfig = ""
	s.Pools[1].Replicas = new(3)
	w.Ready(s)
	w.Clean("c")
}

func TestTheWizardSeesALoginMadeAfterItFailedToSignIn(t *testing.T) {
	t.Parallel()
	w, loggedIn := newWorld(t), false
	w.Products[spec.CloudAWS] = ocmflow.New(func() (ocmflow.Clouds, error) {
		clouds := w.clouds()
		if !loggedIn {
			clouds.OCM.Tokens = nil
		}
		return clouds, nil
	}, slog.New(slog.DiscardHandler))
	signIn := catalog.Query{List: spec.ListAccount, Product: spec.ROSAHCP}
	if _, err := w.Lookup(t.Context(), signIn); err == nil {
		t.Fatal("signed in with no token")
	}
	loggedIn = true
	flowtest.Must(w.Lookup(t.Context(), signIn))
	regions := flowtest.Must(w.Lookup(t.Context(), catalog.Query{List: spec.ListRegions, Product: spec.ROSAHCP}))
	if len(regions.Choices) == 0 {
		t.Error("no regions")
	}
}
