package reliability

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision/sandbox"
	"github.com/shiftwiz/shiftwiz/state"
)

func installable() []subject {
	const subnets = azureGroups + "rg-network/providers/Microsoft.Network/virtualNetworks/vnet-shared/subnets/"
	return []subject{example("rosa-hcp"), example("rosa-classic-private"), example("osd"), example("aro"), example("aro-private"),
		{name: "osd-in-the-users-account", spec: parse("product: osd\nregion: us-east-2\naws: {ccs: true}")},
		{name: "aro-in-existing-subnets", spec: parse("product: aro\nregion: eastus\n" +
			"azure: {controlPlaneSubnet: " + subnets + "control-plane, workerSubnet: " + subnets + "workers}")}}
}

func (w *world) failInstall(s spec.Spec) {
	w.Helper()
	w.fault(sandbox.Fault{Times: 1, Message: "No room"}, "fail-install")
	w.Expect(w.Apply(s), state.PhaseFailed, "cluster/"+s.Name+": ", "No room", "shiftwiz resume "+s.Name+" --reinstall")
}

func TestAReinstallReplacesOnlyAClusterWhoseInstallHasFailed(t *testing.T) {
	t.Parallel()
	for _, c := range installable() {
		simulated(t, c.name, func(t *testing.T) {
			w, s := newWorld(t), c.spec
			// The failed cluster uses the whole quota.
			flowtest.Must(0, w.box.SetOSDQuota(1))
			w.failInstall(s)
			writes, before := len(w.Writes()), flowtest.Must(w.Home.Read(s.Name))
			w.Expect(w.Resume(s.Name), state.PhaseFailed, "--reinstall")
			corrected := s
			corrected.Network.PodCIDR = "10.64.0.0/14"
			w.Refused(corrected, "add --reinstall")
			if later := w.Writes()[writes:]; len(later) > 0 {
				t.Errorf("without the flag, shiftwiz wrote %v", later)
			}

			w.Reinstall = true
			p := w.Plan(corrected)
			if p.Rejection() != nil || len(p.Changes) < 2 {
				t.Fatal(p.Changes, p.Problems())
			}
			w.Mentions(fmt.Sprint(p.Changes[0], p.Changes[1]), "{delete cluster/"+s.Name, "{create cluster/"+s.Name)
			w.Expect(w.Operate(p), state.PhaseReady)
			after := flowtest.Must(w.Home.Read(s.Name))
			for id, n := range before.Nodes {
				if now := after.Nodes[id]; id != "cluster/"+s.Name && (now.CloudID != n.CloudID || now.Generation != n.Generation) {
					t.Errorf("%s went from %+v to %+v", id, n, now)
				}
			}

			if _, err := w.Preview(w.Context(), corrected); !errors.As(err, new(*flows.Conflict)) {
				t.Errorf("reinstalling a cluster that is ready returned %v", err)
			}
			w.Reinstall = false
			w.Plans(corrected)
			w.Clean(s.Name)
		})
	}
}

func TestReinstallKilledAtAnyWriteCanBeResumedOrDestroyed(t *testing.T) {
	t.Parallel()
	all := installable()
	if !*full {
		all = []subject{example("osd"), example("aro")}
	}
	points := 0
	for _, s := range all {
		var r *recorder
		simulate(t, func(t *testing.T) {
			r = &recorder{recording: recording{subject: s}, arrived: make(chan struct{}, 1)}
			r.world = openWorld(t, t.TempDir(), sandbox.Options{Speed: instant, Around: r.hold})
			r.empty = r.shape()
			r.failInstall(s.spec)
			time.Sleep(time.Hour)
			r.holding, r.Reinstall = true, true
			r.follow(state.Apply, func() { r.Expect(r.Resume(s.spec.Name), state.PhaseReady) })
			r.whole = r.shape()
		})
		if len(r.crashes) < 6 || slices.Equal(r.whole, r.empty) {
			t.Fatalf("the reinstall of %s has the crash points %v", s.name, r.crashes)
		}
		points += len(r.crashes)
		for _, c := range r.crashes {
			// Neither command passes --reinstall, so the journal must record that a reinstall is in progress.
			for name, recovery := range r.recoveries() {
				simulated(t, s.name+"/"+c.String()+"/"+name, func(t *testing.T) {
					for _, wrong := range recovery(c.reopen(t), c) {
						t.Error(wrong)
					}
				})
			}
		}
	}
	printFigure(t, fmt.Sprintf("%d crash points, %d recoveries", points, 2*points))
}

func TestAJournalThatEndsInAReinstallDoesNotDeleteTheNewCluster(t *testing.T) {
	t.Parallel()
	for name, region := range map[string]string{"osd": "us-east-2", "aro": "eastus"} {
		simulated(t, name, func(t *testing.T) {
			w, s := newWorld(t), parse("product: "+name+"\nregion: "+region)
			w.failInstall(s)
			w.Reinstall = true
			w.Expect(w.Apply(s), state.PhaseReady)
			w.Reinstall = false
			time.Sleep(time.Hour)

			path := filepath.Join(w.Home.Dir(), "runs", s.Name, "journal.jsonl")
			text := flowtest.Must(os.ReadFile(path))
			end := bytes.Index(text, []byte(`"stage":"deleting"`))
			flowtest.Must(0, os.WriteFile(path, text[:end+bytes.IndexByte(text[end:], '\n')+1], 0o600))
			writes := len(w.Writes())
			w.Expect(w.Resume(s.Name), state.PhaseReady)
			if later := strings.Join(w.Writes()[writes:], "\n"); strings.Contains(later, "DELETE") {
				t.Errorf("the resume sent:\n%s", later)
			}
			w.Plans(s)
			w.Clean(s.Name)
		})
	}
}
