package progress

import (
	"fmt"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
)

var began = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

func change(m *model, after time.Duration, id, group string, to provision.StepState, detail string) {
	m.Update(provision.Event{
		Time: began.Add(after), Type: provision.StepChanged, Step: &provision.Step{ID: id, Group: group, State: to, Detail: detail},
	})
}

func installing(operation state.Operation, sandbox bool) *model {
	m := newModel("shiftwiz resume payments --sandbox", nil)
	started := provision.Event{
		Time: began, Type: provision.Started, Name: "payments", Operation: operation,
		Target: &state.Target{Sandbox: sandbox, Region: "us-east-2"},
	}
	for _, step := range [][2]string{{"installer", "Roles"}, {"support", "Roles"}, {"cluster", "Cluster"}, {"pool", "Workers"}} {
		started.Steps = append(started.Steps, provision.Step{ID: step[0], Group: step[1], State: provision.StepPending})
	}
	m.Update(started)
	change(m, 0, "installer", "Roles", provision.StepRunning, "")
	change(m, 0, "support", "Roles", provision.StepExisting, "")
	change(m, 400*time.Millisecond, "installer", "Roles", provision.StepDone, "")
	change(m, 2*time.Second, "cluster", "Cluster", provision.StepWaiting, "installing")
	m.Update(provision.Event{Time: began.Add(252 * time.Second), Type: provision.Logged, Line: "etcd is up"})
	return m
}

func same(t *testing.T, got, want string) {
	t.Helper()
	if got = "\n" + ansi.Strip(got); got != want {
		t.Errorf("got:%s\nwant:%s", got, want)
	}
}

func TestTheLiveView(t *testing.T) {
	same(t, installing(state.Apply, true).liveFrame(), `
 Creating payments · us-east-2 · SANDBOX    ██████████░░░░░░░░░░    2/4   4m12s
 ✓ Roles      2/2    0.4s  1 existing
 ⠋ Cluster    0/1   4m10s  installing
 ○ Workers    0/1
 ─ install log ────────────────────────────────────────────────────────────────
 etcd is up
 ctrl+c detach; continue later with: shiftwiz resume payments --sandbox`)
}

func TestTheProductGivesTheTitleAndTheTimeLeft(t *testing.T) {
	for product, want := range map[string][2]string{
		"rosa-hcp": {"· ROSA HCP ·", "6 min left"}, "rosa-classic": {"· ROSA classic ·", "36 min left"}, "osd": {"· OSD ·", "36 min left"},
	} {
		m := installing(state.Apply, false)
		m.board.start.Product = product
		shows := func(text string) {
			t.Helper()
			if got := ansi.Strip(m.liveFrame()); !strings.Contains(got, text) {
				t.Errorf("no %q on:\n%s", text, got)
			}
		}
		shows(want[0])
		shows("min in total")
		change(m, time.Second, "cluster", "Cluster", provision.StepRunning, "")
		change(m, 2*time.Second, "cluster", "Cluster", provision.StepWaiting, "installing")
		shows("installing · about " + want[1])
		m.Update(tea.WindowSizeMsg{Width: 52, Height: 15})
		shows("s  about " + want[1])
		m.board.tick(began.Add(time.Hour))
		shows("past the usual")
	}
}

func TestTheLastFrameHasFailuresButNoLogOrKeys(t *testing.T) {
	m := installing(state.Destroy, false)
	change(m, 5*time.Minute, "cluster", "Cluster", provision.StepFailed, "delete protection is on")
	m.Update(provision.Event{Time: began.Add(5 * time.Minute), Type: provision.Finished})
	same(t, m.lastFrame(), `
 Destroying payments · us-east-2            ██████████░░░░░░░░░░    2/4   5m00s
 ✓ Roles      2/2    0.4s  1 existing
 ✗ Cluster    0/1   4m58s  1 failed
     cluster: delete protection is on
 ○ Workers    0/1`)
}

func TestCtrlCDetachesOnceAndOnlyTheChannelsCloseEndsTheView(t *testing.T) {
	calls := 0
	m := newModel("shiftwiz resume payments --sandbox", func() { calls++ })
	for range 2 {
		if _, cmd := m.Update(tea.KeyPressMsg{Code: 'c', Mod: tea.ModCtrl}); cmd != nil {
			t.Error("ctrl+c ended the view")
		}
	}
	if _, cmd := m.Update(closedMsg{}); calls != 1 || cmd == nil {
		t.Errorf("detached %d times; ends: %t", calls, cmd != nil)
	}
}

func TestASmallTerminalKeepsTheLabelAndTheResumeCommand(t *testing.T) {
	m := installing(state.Apply, true)
	for i := range 20 {
		change(m, time.Hour, "step", fmt.Sprint("Group ", i), provision.StepFailed, strings.Repeat("reason ", 50))
	}
	m.Update(tea.WindowSizeMsg{Width: 60, Height: 15})
	got := ansi.Strip(m.liveFrame())
	if lipgloss.Width(got) > 60 || lipgloss.Height(got) > 15 ||
		!strings.Contains(got, "SANDBOX") || !strings.Contains(got, "shiftwiz resume payments --sandbox") {
		t.Errorf("got:\n%s", got)
	}
}
