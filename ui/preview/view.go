package preview

import (
	"fmt"
	"slices"
	"strings"

	"charm.land/bubbles/v2/key"
	"charm.land/lipgloss/v2"

	"github.com/shiftwiz/shiftwiz/flows/export"
	"github.com/shiftwiz/shiftwiz/ui/theme"
	"github.com/shiftwiz/shiftwiz/ui/widget"
)

// aside is a page that its key shows and hides.
type aside struct {
	heading string
	key     key.Binding
	lines   func(width int) []string
}

// remark is a sentence after a mark.
type remark struct {
	mark, text string
	style      lipgloss.Style
}

func failure(text string) remark { return remark{theme.Failed, text, theme.Bad} }

func warning(text string) remark { return remark{theme.Caution, text, theme.Warn} }

func weakened(b export.Bundle) remark {
	settings := widget.Count(len(b.Weakens), "security setting")
	return warning("This export drops or weakens " + settings + ": " + strings.Join(b.WeakenedKeys(), ", "))
}

func (r remark) lines(width int) []string {
	return theme.Hang(r.mark+" ", visible(r.text), r.style, width)
}

// Frame draws the whole terminal under the owner's header, which gets the width that it may fill.
func (v *View) Frame(header func(width int) string, columns, height int) string {
	width := max(columns-2, 20)
	top := []string{header(width), v.tabs(width)}
	main, side := widget.Split(width)
	bottom := append(v.remarks(width, height, side > 0), widget.Footer(width, v.hints()))
	const rules = 2
	if v.rowWidth != main {
		v.rows, v.rowWidth = v.body(main), main
	}
	body := make([]string, max(height-len(top)-len(bottom)-rules, 1))
	copy(body, v.scroll.Window(v.rows, len(body)))
	if side > 0 {
		body = widget.Beside(body, v.side(side, len(body)), width)
	}
	above, below := rule(v.fileTabs(width-4), "", width), rule("", position(v.scroll.Hidden()), width)
	lines := slices.Concat(top, []string{above}, body, []string{below}, bottom)
	// On a terminal that is too low, a question matters more than the header.
	return theme.Frame(lines[max(0, len(lines)-max(height, 1)):], columns)
}

func position(above, below int) string {
	switch {
	case above > 0 && below > 0:
		return fmt.Sprintf("↑ %d  ↓ %d more", above, below)
	case above > 0:
		return fmt.Sprintf("↑ %d more", above)
	case below > 0:
		return fmt.Sprintf("↓ %d more", below)
	default:
		return ""
	}
}

func rule(left, right string, width int) string {
	if left != "" {
		left = theme.Muted.Render("─ ") + left + " "
	}
	if right != "" {
		right = " " + right + " ─"
	}
	return left + theme.Muted.Render(strings.Repeat("─", max(0, width-lipgloss.Width(left+right)))+right)
}

// tab has brackets, so that the choice shows without colour.
func tab(name string, chosen bool) string {
	if chosen {
		return theme.Focus.Render("[" + name + "]")
	}
	return " " + name + " "
}

func (v *View) tabs(width int) string {
	line := theme.Strong.Render("Export") + " "
	for _, format := range v.formats() {
		line += tab(string(format), format == v.format)
	}
	caption := theme.Cut(v.sources[v.source].Caption, width-lipgloss.Width(line)-2)
	return theme.Pad(line, width-lipgloss.Width(caption)) + theme.Muted.Render(caption)
}

// fileTabs drops names from the ends until the line fits, and says that it did.
func (v *View) fileTabs(width int) string {
	if v.aside != nil {
		return theme.Strong.Render(v.aside.heading)
	}
	names := make([]string, len(v.bundle.Files))
	for i, f := range v.bundle.Files {
		names[i] = tab(visible(f.Name), i == v.file)
	}
	for first, end := 0, len(names); ; {
		line := strings.Join(names[first:end], "")
		if first > 0 {
			line = theme.Muted.Render(fmt.Sprintf("← %d ", first)) + line
		}
		if end < len(names) {
			line += theme.Muted.Render(fmt.Sprintf(" %d →", len(names)-end))
		}
		switch {
		case lipgloss.Width(line) <= width || end-first <= 1:
			return line
		case end-1 > v.file:
			end--
		default:
			first++
		}
	}
}

func (v *View) body(width int) []string {
	switch {
	case v.aside != nil:
		return v.aside.lines(width)
	case v.err != nil:
		return v.errorLines(width)
	case len(v.bundle.Files) == 0:
		return []string{theme.Muted.Render("This format has no files for this spec.")}
	default:
		return listing(v.bundle.Files[v.file], width)
	}
}

func (v *View) errorLines(width int) []string {
	lines := []string{theme.Strong.Render(fmt.Sprintf("The spec cannot be exported as %s yet.", v.format)), ""}
	problems := v.Problems()
	if problems == nil {
		for line := range strings.SplitSeq(v.err.Error(), "\n") {
			lines = append(lines, failure(line).lines(width)...)
		}
	}
	for _, p := range problems {
		fix := remark{" ", p.Fix, theme.Plain}
		p.Fix = ""
		if lines = append(lines, failure(p.String()).lines(width)...); fix.text != "" {
			lines = append(lines, fix.lines(width)...)
		}
	}
	// The formats word their advice for the command line.
	switch next := v.sources[(v.source+1)%len(v.sources)].Subject; {
	case next.Whole && strings.Contains(v.err.Error(), "--whole"):
		lines = append(lines, "", "On this screen, "+hint(keySource, "does what --whole does."))
	case len(v.sources) > 1 && !next.Whole && strings.Contains(v.err.Error(), "--fresh"):
		lines = append(lines, "", "On this screen, "+hint(keySource, "does what --fresh does."))
	}
	return lines
}

func (v *View) noteLines(width int) []string {
	var lines []string
	if len(v.bundle.Weakens) > 0 {
		lines = weakened(v.bundle).lines(width)
	}
	for _, note := range v.bundle.Notes {
		lines = append(lines, remark{theme.Caution, note, theme.Plain}.lines(width)...)
	}
	return lines
}

// remarks are shown under the text: the questions of a save, its outcome, or as much of the notes as fits.
func (v *View) remarks(width, height int, hasPane bool) []string {
	var lines []string
	switch {
	case v.saving != nil:
		return v.saving.lines(v.bundle, width)
	case v.saveReport != nil:
		for _, r := range v.saveReport {
			lines = append(lines, r.lines(width)...)
		}
		return lines
	case hasPane && len(v.bundle.Weakens) > 0:
		// The pane may be too full to show it.
		return weakened(v.bundle).lines(width)
	case v.aside != nil, hasPane:
		return nil
	}
	lines = v.noteLines(width)
	if room := max(height/6, 2); len(lines) > room {
		more := hint(keyNotes, "shows "+widget.Count(len(v.bundle.Notes), "note")+" in full")
		return append(lines[:room-1], theme.Muted.Render("  … ")+more)
	}
	return lines
}

// describe names the files of a bundle in a few words.
func describe(b export.Bundle) string {
	if len(b.Files) == 1 {
		return b.Files[0].Name
	}
	return widget.Count(len(b.Files), "file")
}
