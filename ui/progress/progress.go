// Package progress is the live view of an apply or a destroy. It knows a run only
// by its events and its flows.Progress, and imports no cloud SDK.
package progress

import (
	"fmt"
	"os"
	"time"

	"charm.land/bubbles/v2/spinner"
	tea "charm.land/bubbletea/v2"
	"charm.land/lipgloss/v2"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/ui/theme"
)

// Run shows the events until their channel closes, and leaves the last state of the
// groups on the screen. Ctrl+C calls detach, once; resume is the command that continues
// the operation. The channel is drained even if the terminal fails.
func Run(events <-chan provision.Event, measure func() flows.Progress, resume string, detach func()) error {
	m := newModel(measure, resume, detach)
	err := show(m, events)
	if err == nil && m.board.started() {
		// The renderer would drop the top of a frame that is taller than the terminal.
		_, err = lipgloss.Fprintln(os.Stdout, m.lastFrame())
	}
	return err
}

// show runs a view until the events end.
func show(m tea.Model, events <-chan provision.Event) error {
	program := tea.NewProgram(m, tea.WithoutSignalHandler())
	drained := make(chan struct{})
	go func() {
		defer close(drained)
		// Send does not block once the program has ended.
		for event := range events {
			program.Send(event)
		}
		program.Send(closedMsg{})
	}()
	fmt.Print(saveTitle)
	_, err := program.Run()
	fmt.Print(restoreTitle)
	<-drained
	return err
}

// Bubble Tea only clears the title when it ends, so the user's own is kept on the terminal's stack of titles.
const saveTitle, restoreTitle = "\x1b[22;2t", "\x1b[23;2t"

type closedMsg struct{}

type model struct {
	measure       func() flows.Progress
	progress      flows.Progress
	board         board
	spinner       spinner.Model
	width, height int
	resume        string
	detach        func()
	detached      bool
	closed        bool
}

func newModel(measure func() flows.Progress, resume string, detach func()) *model {
	return &model{measure: measure, progress: measure(), spinner: theme.Spinner(), width: 80, height: 24, resume: resume, detach: detach}
}

func (m *model) Init() tea.Cmd { return m.spinner.Tick }

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	var cmd tea.Cmd
	switch msg := msg.(type) {
	case provision.Event:
		if m.board.apply(msg); msg.Type == provision.Finished {
			m.advance()
		}
	case closedMsg:
		m.closed, cmd = true, tea.Quit
	case tea.WindowSizeMsg:
		m.width, m.height = msg.Width, msg.Height
	case spinner.TickMsg:
		if m.board.tick(time.Now()); !m.board.finished {
			m.advance()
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

// advance keeps the percentage from going back if the system's clock does, or if a resource has to be created a second time.
func (m *model) advance() {
	shown := m.progress.Percent
	m.progress = m.measure()
	m.progress.Percent = max(m.progress.Percent, shown)
}

func (m *model) View() tea.View {
	if m.closed {
		return tea.NewView("")
	}
	view := tea.NewView(m.liveFrame())
	if m.board.started() {
		m.indicate(&view)
	}
	return view
}
