// Package progress is the live view of an apply or a destroy. It knows a run only
// by its events, and imports the engine, the spec, state and the theme, but no cloud SDK.
package progress

import (
	"fmt"
	"os"
	"time"

	"charm.land/bubbles/v2/spinner"
	tea "charm.land/bubbletea/v2"
	"charm.land/lipgloss/v2"

	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/ui/theme"
)

// Timing is the information, other than events, that the time estimates need.
type Timing struct {
	// Sent is when an earlier command asked for each step's resource.
	Sent map[string]time.Time
	// Pace, if set, scales the time that the real services usually take, for the sandbox.
	Pace func(time.Duration) time.Duration
}

// Run shows the events until their channel closes, and leaves the last state of the
// groups on the screen. Ctrl+C calls detach, once; resume is the command that continues
// the operation. The channel is drained even if the terminal fails.
func (t Timing) Run(events <-chan provision.Event, resume string, detach func()) error {
	m := newModel(resume, detach)
	m.Timing = t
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
	_, err := program.Run()
	<-drained
	if err == nil && m.board.started() {
		// The renderer would drop the top of a frame that is taller than the terminal.
		_, err = lipgloss.Fprintln(os.Stdout, m.lastFrame())
	}
	if err != nil {
		return fmt.Errorf("show progress: %w", err)
	}
	return nil
}

type closedMsg struct{}

type model struct {
	Timing
	board         board
	spinner       spinner.Model
	width, height int
	resume        string
	detach        func()
	detached      bool
	closed        bool
}

func newModel(resume string, detach func()) *model {
	return &model{spinner: theme.Spinner(), width: 80, height: 24, resume: resume, detach: detach}
}

func (m *model) Init() tea.Cmd { return m.spinner.Tick }

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	var cmd tea.Cmd
	switch msg := msg.(type) {
	case provision.Event:
		m.board.apply(msg)
	case closedMsg:
		m.closed, cmd = true, tea.Quit
	case tea.WindowSizeMsg:
		m.width, m.height = msg.Width, msg.Height
	case spinner.TickMsg:
		m.board.tick(time.Now())
		m.spinner, cmd = m.spinner.Update(msg)
	case tea.KeyPressMsg:
		if msg.String() == "ctrl+c" && !m.detached {
			m.detached = true
			m.detach()
		}
	}
	return m, cmd
}

func (m *model) View() tea.View {
	if m.closed {
		return tea.NewView("")
	}
	return tea.NewView(m.liveFrame())
}
