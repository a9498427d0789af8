package progress

import (
	"fmt"
	"slices"
	"time"

	"charm.land/bubbles/v2/spinner"
	tea "charm.land/bubbletea/v2"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/fleet"
	"github.com/shiftwiz/shiftwiz/internal/slice"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
	"github.com/shiftwiz/shiftwiz/ui/theme"
)

// RunFleet is Run for several runs, with a row for each. It leaves nothing on the screen, because a summary follows.
func RunFleet(events <-chan provision.Event, f *fleet.Fleet, detach func()) error {
	return show(newFleetModel(f, time.Now(), detach), events)
}

// measureEvery limits the work on a large fleet, because each measurement copies a run's nodes.
const measureEvery = 500 * time.Millisecond

type fleetModel struct {
	operation            state.Operation
	sandbox              bool
	rows                 []*row
	began, now, measured time.Time
	spinner              spinner.Model
	width, height        int
	detach               func()
	detached, closed     bool
}

// row is one run.
type row struct {
	name     string
	after    []string
	measure  func() flows.Progress
	progress flows.Progress
	board    board
	// end is the Finished event, unless the run is waiting or at work.
	end *provision.Event
}

func newFleetModel(f *fleet.Fleet, now time.Time, detach func()) *fleetModel {
	m := &fleetModel{operation: f.Operation, began: now, now: now, spinner: theme.Spinner(), width: 80, height: 24, detach: detach}
	// With any real run, the label would promise that no real account is touched.
	m.sandbox = !slices.ContainsFunc(f.Runs, func(r *fleet.Run) bool { return !r.Runner.Sandbox })
	name := func(r *fleet.Run) string { return provision.Printable(r.Name) }
	for _, r := range f.Runs {
		m.rows = append(m.rows, &row{name: name(r), after: slice.Map(r.After, name), measure: r.Progress})
	}
	return m
}

func (m *fleetModel) row(name string) *row {
	return slice.First(m.rows, func(r *row) bool { return r.name == name })
}

func (m *fleetModel) Init() tea.Cmd { return m.spinner.Tick }

func (m *fleetModel) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	var cmd tea.Cmd
	switch msg := msg.(type) {
	case provision.Event:
		if r := m.row(msg.Name); r != nil {
			r.apply(msg)
		}
	case closedMsg:
		m.closed, cmd = true, tea.Quit
	case tea.WindowSizeMsg:
		m.width, m.height = msg.Width, msg.Height
	case spinner.TickMsg:
		if m.now = msg.Time; m.now.Sub(m.measured) >= measureEvery {
			m.measured = m.now
			for _, r := range m.rows {
				r.advance()
			}
		}
		m.spinner, cmd = m.spinner.Update(msg)
	case tea.KeyPressMsg:
		if msg.String() == "ctrl+c" && !m.detached {
			m.detached = true
			m.detach()
		}
	}
	return m, cmd
}

func (r *row) apply(event provision.Event) {
	switch r.board.apply(event); event.Type {
	case provision.Started:
		// A destroy starts again for the resources that it has kept.
		r.end, r.progress = nil, flows.Progress{}
		r.advance()
	case provision.Finished:
		r.advance()
		if r.end = &event; r.standing() == succeeded {
			r.progress.Percent = 100
		}
	}
}

func (r *row) advance() {
	if r.board.started() && r.end == nil {
		shown := r.progress.Percent
		r.progress = r.measure()
		r.progress.Percent = max(r.progress.Percent, shown)
	}
}

func (m *fleetModel) View() tea.View {
	if m.closed {
		return tea.NewView("")
	}
	view, percent := tea.NewView(m.frame()), m.percent()
	view.WindowTitle = fmt.Sprintf("%d%% %s - shiftwiz", percent, m.doing())
	view.ProgressBar = tea.NewProgressBar(tea.ProgressBarDefault, percent)
	if slices.ContainsFunc(m.rows, func(r *row) bool { return r.standing() == failed }) {
		view.ProgressBar.State = tea.ProgressBarError
	}
	return view
}

// percent is the average over the runs. One that has stopped has nothing left to do in this command.
func (m *fleetModel) percent() int {
	sum := 0
	for _, r := range m.rows {
		if r.end != nil {
			sum += 100
		} else {
			sum += r.progress.Percent
		}
	}
	return sum / max(len(m.rows), 1)
}
