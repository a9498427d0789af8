package preview

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"charm.land/bubbles/v2/key"
	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"

	"github.com/shiftwiz/shiftwiz/flows/export"
	"github.com/shiftwiz/shiftwiz/ui/theme"
)

// Saved is a bundle that is on disk.
type Saved struct {
	Bundle export.Bundle
	// Folder is absolute.
	Folder string
	// Strangers are the other files there that would join a module.
	Strangers []string
}

// Warning tells of the strangers, or is empty.
func (s Saved) Warning() string {
	if len(s.Strangers) == 0 {
		return ""
	}
	return fmt.Sprintf("%s also has %s, which Terraform reads as part of this module", s.Folder, strings.Join(s.Strangers, ", "))
}

// saving is the question of where to.
type saving struct {
	folder textinput.Model
	// weakens is set until the user has agreed to an export that weakens the cluster, and partial after that.
	weakens, partial bool
	// taken says which files are there already, while a yes is asked for.
	taken error
	err   error
}

func (v *View) askFolder() {
	if len(v.bundle.Files) == 0 {
		return
	}
	folder := textinput.New()
	folder.SetStyles(textinput.Styles{
		Focused: textinput.StyleState{Prompt: theme.Focus, Placeholder: theme.Muted},
		Cursor:  textinput.CursorStyle{Color: theme.Accent.GetForeground()},
	})
	folder.Placeholder = v.subject().Spec.Name + "-" + string(v.format)
	folder.Focus()
	v.saving = &saving{folder: folder, weakens: len(v.bundle.Weakens) > 0}
}

func (v *View) pressSaving(msg tea.Msg) {
	s := v.saving
	press, isKey := msg.(tea.KeyPressMsg)
	switch is := func(bindings ...key.Binding) bool { return isKey && key.Matches(press, bindings...) }; {
	// Enter is no yes, so that pressing it twice weakens and replaces nothing.
	case s.weakens && is(keys.yes):
		s.weakens, s.partial = false, true
	case s.weakens && is(keys.no, keys.cancel):
		v.saving = nil
	case s.weakens:
	case s.taken != nil && is(keys.yes):
		v.save(true)
	case s.taken != nil && is(keys.no, keys.cancel):
		s.taken = nil
	case s.taken != nil:
	case is(keys.cancel):
		v.saving = nil
	case is(keys.enter):
		v.save(false)
	case is(keys.edit) && s.folder.Value() == "":
		s.folder.SetValue(s.folder.Placeholder)
	default:
		s.err = nil
		s.folder, _ = s.folder.Update(msg)
	}
}

func (v *View) save(replace bool) {
	s, bundle := v.saving, v.bundle
	bundle.Partial = s.partial
	saved, err := Save(bundle, cmp.Or(strings.TrimSpace(s.folder.Value()), s.folder.Placeholder), replace)
	if s.taken, s.err = nil, err; errors.Is(s.err, fs.ErrExist) && !replace {
		s.taken, s.err = s.err, nil
	}
	if s.taken != nil || s.err != nil {
		return
	}
	v.saving, v.news = nil, []remark{{theme.Done, "Saved " + what(v.bundle) + " in " + saved.Folder, theme.Good}}
	if text := saved.Warning(); text != "" {
		v.news = append(v.news, warning(text))
	}
	if err := v.options.Saved(saved); err != nil {
		v.news = append(v.news, warning(err.Error()))
	}
}

// Save writes a bundle into a folder as a person has typed it.
func Save(b export.Bundle, folder string, replace bool) (saved Saved, err error) {
	saved.Bundle = b
	if saved.Folder, err = absolute(folder); err == nil {
		saved.Strangers, err = b.Save(saved.Folder, replace)
	}
	return saved, err
}

// absolute does what a shell would have done with a leading ~.
func absolute(folder string) (string, error) {
	switch rest, inHome := strings.CutPrefix(folder, "~"); {
	case !inHome:
		return filepath.Abs(folder)
	case rest != "" && !os.IsPathSeparator(rest[0]):
		return "", errors.New("~ stands only for your own home; write ~/ or the whole path")
	default:
		home, err := os.UserHomeDir()
		return filepath.Join(home, rest), err
	}
}

func (s *saving) lines(b export.Bundle, width int) []string {
	if s.weakens {
		return append(weakened(b).lines(width), theme.Focus.Render("Save it anyway? Only y does."))
	}
	if s.taken != nil {
		return append(warning(s.taken.Error()).lines(width), theme.Focus.Render("Replace what is there? Only y does."))
	}
	if room := width - len(s.folder.Prompt) - 1; s.folder.Width() != room {
		// It works out which part of a long text to show only when the cursor is set.
		s.folder.SetWidth(room)
		s.folder.SetCursor(s.folder.Position())
	}
	lines := []string{theme.Focus.Render("Save "+visible(what(b))+" in the folder") + theme.Muted.Render("  Typing replaces the default."), s.folder.View()}
	if s.err != nil {
		lines = append(lines, failure("Could not save: "+s.err.Error()).lines(width)...)
	}
	return lines
}
