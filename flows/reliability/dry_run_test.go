package reliability

import (
	"fmt"
	"testing"
	"time"

	"github.com/shiftwiz/shiftwiz/flows"

	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
)

// destroysAsForecast checks that a dry run writes nothing, and that a destroy then deletes and keeps just what it has said.
func (w *world) destroysAsForecast(name string) (kept string) {
	w.Helper()
	writes, seq := len(w.Writes()), flowtest.Must(w.Home.Read(name)).Seq
	p := flowtest.Must(w.DryRunDestroy(w.Context(), name, nil))
	w.outlined(p)
	if _, err := w.Start(p); err == nil || len(w.Writes()) > writes || flowtest.Must(w.Home.Read(name)).Seq != seq {
		w.Fatalf("the dry run could be started (%v), or wrote %v", err, w.Writes()[writes:])
	}
	var forecast, happened []string
	for _, c := range p.Changes {
		forecast = append(forecast, "deleted "+c.Resource)
	}
	for _, k := range p.Kept {
		forecast = append(forecast, "kept "+k.Resource)
	}
	// A destroy that hands off takes several operations, and each has only the steps that remain.
	steps := map[string]provision.Step{}
	w.Expect(w.WithTeam(flowtest.Must(w.PreviewDestroy(w.Context(), name)), func(p *flows.Preview) flows.Status {
		status := w.within(2*time.Hour, p)
		for _, step := range status.Steps {
			steps[step.ID] = step
		}
		return status
	}), state.PhaseDestroyed)
	for _, step := range steps {
		if step.State != provision.StepDone {
			happened = append(happened, "kept "+step.ID)
		} else if step.Action == provision.Delete {
			happened = append(happened, "deleted "+step.ID)
		}
	}
	if wrong := differences(forecast, happened); len(wrong) > 0 {
		w.Errorf("the dry run has %v", wrong)
	}
	return fmt.Sprint(p.Kept)
}

func TestADryRunForecastsWhatIsKeptForAnotherCluster(t *testing.T) {
	t.Parallel()
	const subnets = azureGroups + "rg-network/providers/Microsoft.Network/virtualNetworks/vnet-shared/subnets/"
	inVnet := func(suffix string) string {
		return "product: aro\nregion: eastus\nazure: {resourceGroup: rg-both, controlPlaneSubnet: " + subnets + "control-plane" + suffix +
			", workerSubnet: " + subnets + "workers" + suffix + "}"
	}
	const hcp = "product: rosa-hcp\nregion: us-east-2\nroles: {accountPrefix: both}"
	for name, tc := range map[string]struct{ first, second, kept string }{
		"account roles":  {hcp, hcp, "role/both-HCP-ROSA-Installer-Role Account roles used by cluster d"},
		"group and vnet": {inVnet(""), inVnet("-2"), "resource-group/rg-both Resource group used by "},
	} {
		for _, elsewhere := range []bool{false, true} {
			if elsewhere && name != "account roles" {
				// ARO's assignment on a shared vnet is forecast only from the journals.
				continue
			}
			simulated(t, fmt.Sprint(name, ", in another state directory: ", elsewhere), func(t *testing.T) {
				w, second := newWorld(t), parse(tc.second)
				second.Name = "d"
				w.Expect(w.Apply(parse(tc.first)), state.PhaseReady)
				own := w.Home
				if elsewhere {
					w.Home = state.InDirectory(t.TempDir())
				}
				w.Expect(w.Apply(second), state.PhaseReady)
				w.Home = own
				together := flowtest.Must(w.DryRunDestroy(t.Context(), "c", []string{"c", "d"}))
				if all := flowtest.Must(w.PreviewDestroy(t.Context(), "c")); (len(together.Changes) < len(all.Changes)) != elsewhere {
					t.Errorf("with d, the dry run keeps %v", together.Kept)
				}
				w.Mentions(w.destroysAsForecast("c"), tc.kept)
			})
		}
	}
}

func TestADryRunRefusesARoleConfigInUseUnlessItsClusterGoesToo(t *testing.T) {
	t.Parallel()
	simulate(t, func(t *testing.T) {
		w, c := newWorld(t), example("rosa-hcp-role-ref")
		w.prepare(c)
		w.Expect(w.Apply(c.spec), state.PhaseReady)
		roles := c.spec.Roles.Ref
		w.Mentions(flowtest.Must(w.DryRunDestroy(t.Context(), roles, nil)).Problems().Error(), "is used by cluster payments")
		p := flowtest.Must(w.DryRunDestroy(t.Context(), roles, []string{c.spec.Name}))
		if w.Mentions(w.outlined(p), "delete roles: 11 IAM roles"); len(p.Kept) > 0 || p.Resolved.Kind != spec.KindRoleConfig {
			t.Errorf("it keeps %v", p.Kept)
		}
	})
}
