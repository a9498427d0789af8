package progress

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"charm.land/bubbles/v2/spinner"
	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/fleet"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
	"github.com/shiftwiz/shiftwiz/ui/internal/screentest"
)

func fleetOf(operation state.Operation, detach func(), names ...string) *fleetModel {
	f := &fleet.Fleet{Operation: operation}
	for _, name := range names {
		f.Runs = append(f.Runs, &fleet.Run{Name: name, Runner: &flows.Runner{Sandbox: true}})
	}
	m := newFleetModel(f, began, detach)
	m.Update(spinner.TickMsg{Time: began.Add(252 * time.Second)})
	return m
}

func (m *fleetModel) start(name string, p flows.Progress, in provision.StepState, detail string) {
	m.row(name).measure = measured(p)
	m.Update(provision.Event{Time: began, Type: provision.Started, Name: name})
	m.Update(provision.Event{Time: began, Type: provision.StepChanged, Name: name,
		Step: &provision.Step{ID: "cluster/" + name, Group: "Cluster", State: in, Detail: detail}})
}

func (m *fleetModel) finish(name string, phase state.Phase, reason string) {
	event := provision.Event{Time: began, Type: provision.Finished, Name: name, Phase: phase}
	if reason != "" {
		event.Next = &state.Next{Reason: reason}
	}
	m.Update(event)
}

func fleetGolden(t *testing.T, name string, m *fleetModel) {
	t.Helper()
	screentest.Golden(t, name, func(size tea.WindowSizeMsg) string {
		m.Update(size)
		return m.frame()
	})
}

func TestTheFleetScreens(t *testing.T) {
	m := fleetOf(state.Apply, nil, "roles", "classic-roles", "payments", "ledger", "shop",
		"a-cluster-with-a-very-long-name-7", "lab", "typo")
	m.row("ledger").after = []string{"classic-roles"}
	m.start("roles", halfway, provision.StepDone, "")
	m.finish("roles", state.PhaseReady, "")
	m.start("classic-roles", flows.Progress{Percent: 80}, provision.StepWaiting, "trying again: Rate exceeded")
	m.start("payments", halfway, provision.StepWaiting, "installing")
	m.start("shop", flows.Progress{Percent: 12}, provision.StepFailed, "no room")
	m.finish("shop", state.PhaseFailed, "cluster/shop: the install has failed: there is no room in the zone\nAdd --reinstall.")
	m.start("a-cluster-with-a-very-long-name-7", halfway, provision.StepWaiting, "installing")
	m.start("lab", flows.Progress{Percent: 3}, provision.StepWaiting, "waiting for you")
	m.finish("lab", state.PhaseWaiting, "the cluster would not be able to use the key")
	m.finish("typo", fleet.NotStarted, "typo.yaml:6:1: version: 4.1.1 is not offered")
	fleetGolden(t, "fleet", m)

	var names []string
	for i := range 50 {
		names = append(names, fmt.Sprint("lab-", i+1))
	}
	m = fleetOf(state.Destroy, nil, names...)
	for i, name := range names {
		if m.start(name, flows.Progress{Percent: 2 * i, Left: 5 * time.Minute}, provision.StepWaiting, "uninstalling"); i%3 == 0 {
			m.finish(name, state.PhaseDestroyed, "")
		}
	}
	m.finish("lab-50", state.PhaseFailed, "cluster/lab-50: the caller is not authorized")
	fleetGolden(t, "fleet-of-fifty", m)
	m.Update(tea.WindowSizeMsg{Width: 60, Height: 15})
	if frame := ansi.Strip(m.frame()); !strings.Contains(frame, "✗ lab-50") || m.View().ProgressBar.State != tea.ProgressBarError {
		t.Errorf("the failure of the last run is hidden:\n%s", frame)
	}
}

func TestCtrlCDetachesAFleetOnceAndARunCanStartAgain(t *testing.T) {
	calls := 0
	m := fleetOf(state.Destroy, func() { calls++ }, "a")
	m.start("a", halfway, provision.StepKept, "used by role b")
	m.finish("a", state.PhaseDestroyed, "some resources were kept")
	if m.start("a", halfway, provision.StepRunning, ""); m.row("a").standing() != working || m.percent() != halfway.Percent {
		t.Errorf("the second destroy is shown as:\n%s", m.frame())
	}
	for range 2 {
		if _, cmd := m.Update(tea.KeyPressMsg{Code: 'c', Mod: tea.ModCtrl}); cmd != nil {
			t.Error("ctrl+c ended the view")
		}
	}
	if _, cmd := m.Update(closedMsg{}); calls != 1 || cmd == nil {
		t.Errorf("detached %d times; ends: %t", calls, cmd != nil)
	}
}
