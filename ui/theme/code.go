package theme

import "charm.land/lipgloss/v2"

// The styles of highlighted YAML and HCL.
var (
	Keyword = Focus
	Key     = Accent
	Text    = Good
	Literal = Warn
	Comment = Muted
	Plain   = lipgloss.NewStyle()
)
