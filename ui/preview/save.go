package preview

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/shiftwiz/shiftwiz/flows/export"
	"github.com/shiftwiz/shiftwiz/ui/theme"
	"github.com/shiftwiz/shiftwiz/ui/widget"
)

// Saved is a bundle that is on disk.
type Saved struct {
	Bundle export.Bundle
	// Folder is absolute.
	Folder string
	// OtherFiles are the other files in the folder that Terraform would read as part of the module.
	OtherFiles []string
}

// Warning names the other files, or is empty.
func (s Saved) Warning() string {
	if len(s.OtherFiles) == 0 {
		return ""
	}
	return fmt.Sprintf("%s also has %s, which Terraform reads as part of this module", s.Folder, strings.Join(s.OtherFiles, ", "))
}

// saving is the state of the questions before a save.
type saving struct {
	folder        widget.TextBox
	defaultFolder string
	// weakens is set until the user has agreed to an export that weakens the cluster, and partial after that.
	weakens, partial bool
	// conflict says which files already exist, while the user is asked to replace them.
	conflict error
	err      error
}

func (v *View) askFolder() {
	if len(v.bundle.Files) > 0 {
		v.saving = &saving{defaultFolder: v.subject().Spec.Name + "-" + string(v.format), weakens: len(v.bundle.Weakens) > 0}
	}
}

func (v *View) pressSaving(msg tea.Msg) {
	s := v.saving
	switch {
	// Enter does not mean yes, so that pressing it twice cannot weaken or replace anything.
	case s.weakens && pressed(msg, keyYes):
		s.weakens, s.partial = false, true
	case s.weakens && pressed(msg, keyNo, keyCancel):
		v.saving = nil
	case s.weakens:
	case s.conflict != nil && pressed(msg, keyYes):
		v.save(true)
	case s.conflict != nil && pressed(msg, keyNo, keyCancel):
		s.conflict = nil
	case s.conflict != nil:
	case pressed(msg, keyCancel):
		v.saving = nil
	case pressed(msg, keyEnter):
		v.save(false)
	default:
		s.err = nil
		s.folder.Press(msg, s.defaultFolder)
	}
}

func (v *View) save(replace bool) {
	s, bundle := v.saving, v.bundle
	bundle.Partial = s.partial
	saved, err := Save(bundle, cmp.Or(strings.TrimSpace(s.folder.Text()), s.defaultFolder), replace)
	if s.conflict, s.err = nil, err; errors.Is(s.err, fs.ErrExist) && !replace {
		s.conflict, s.err = s.err, nil
	}
	if s.conflict != nil || s.err != nil {
		return
	}
	v.saving, v.saveReport = nil, []remark{{theme.Done, "Saved " + describe(v.bundle) + " in " + saved.Folder, theme.Good}}
	if text := saved.Warning(); text != "" {
		v.saveReport = append(v.saveReport, warning(text))
	}
	if err := v.options.Saved(saved); err != nil {
		v.saveReport = append(v.saveReport, warning(err.Error()))
	}
}

// Save writes a bundle into a folder as a person has typed it.
func Save(b export.Bundle, folder string, replace bool) (saved Saved, err error) {
	saved.Bundle = b
	if saved.Folder, err = absolute(folder); err == nil {
		saved.OtherFiles, err = b.Save(saved.Folder, replace)
	}
	return saved, err
}

// absolute does what a shell would have done with a leading ~.
func absolute(folder string) (string, error) {
	switch rest, inHome := strings.CutPrefix(folder, "~"); {
	case !inHome:
		return filepath.Abs(folder)
	case rest != "" && !os.IsPathSeparator(rest[0]):
		return "", errors.New("~ can only mean your own home directory; write ~/ or the full path")
	default:
		home, err := os.UserHomeDir()
		return filepath.Join(home, rest), err
	}
}

func (s *saving) lines(b export.Bundle, width int) []string {
	if s.weakens {
		return append(weakened(b).lines(width), theme.Focus.Render("Save it anyway? Press y to save."))
	}
	if s.conflict != nil {
		return append(warning(s.conflict.Error()).lines(width), theme.Focus.Render("Replace the existing files? Press y to replace them."))
	}
	heading := theme.Focus.Render("Save "+visible(describe(b))+" in the folder") + theme.Muted.Render("  Typing replaces the default.")
	lines := []string{heading, s.folder.View(s.defaultFolder, width)}
	if s.err != nil {
		lines = append(lines, failure("Could not save: "+s.err.Error()).lines(width)...)
	}
	return lines
}
