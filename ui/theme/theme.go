// Package theme is the look that all screens share: colours, marks and text fitting.
// It imports the Charm libraries and nothing of the project.
package theme

import (
	"charm.land/bubbles/v2/spinner"
	"charm.land/lipgloss/v2"
)

// The colours are mid-tones that read on white and on black, so that no screen has
// to ask the terminal for its background. None carries meaning without a mark or word.
var (
	Strong = lipgloss.NewStyle().Bold(true)
	Accent = lipgloss.NewStyle().Foreground(lipgloss.Color("32"))
	Focus  = Accent.Bold(true)
	Muted  = lipgloss.NewStyle().Foreground(lipgloss.Color("244"))
	Good   = lipgloss.NewStyle().Foreground(lipgloss.Color("29"))
	Warn   = lipgloss.NewStyle().Foreground(lipgloss.Color("166"))
	Bad    = lipgloss.NewStyle().Foreground(lipgloss.Color("197"))
)

// The marks that open a line.
var (
	Done    = Good.Render("✓")
	Failed  = Bad.Render("✗")
	Caution = Warn.Render("!")
	Current = Accent.Render("●")
	Pending = Muted.Render("○")
)

// Dot separates the parts of a line.
var Dot = Muted.Render(" · ")

// Sandbox is the label of every screen that touches no real account.
var Sandbox = Warn.Bold(true).Render("SANDBOX")

// Spinner is shown while work is in progress.
func Spinner() spinner.Model {
	return spinner.New(spinner.WithSpinner(spinner.MiniDot), spinner.WithStyle(Accent))
}
