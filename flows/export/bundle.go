package export

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/natefinch/atomic"

	"github.com/shiftwiz/shiftwiz/internal/slice"
	"github.com/shiftwiz/shiftwiz/provision"
)

// File is one file of an export. Its name has no directory.
type File struct {
	Name    string `json:"name"`
	Content string `json:"content"`
	// Executable is set for a script.
	Executable bool `json:"executable,omitzero"`
}

// Bundle is an export in one format.
type Bundle struct {
	Format Format `json:"format"`
	Files  []File `json:"files"`
	// Notes say what the format cannot express, and what the user must do. Each is also a comment in the files.
	Notes []string `json:"notes"`
	// Omits lists the keys that a note reports as not exported. Every other key of the spec must affect the files.
	Omits []string `json:"-"`
	// Adopts means that the tool that applies the files would take over the run's resources.
	Adopts bool `json:"adopts"`
	// Weakens lists the security settings that the files drop or weaken. Each is also a note.
	Weakens []Weakening `json:"weakens"`
	// Partial means that the user accepts Weakens.
	Partial bool `json:"-"`
	// HandOver, if set, records that another tool takes over the run's resources.
	HandOver func() error `json:"-"`
	// Replaces, if set, lists the files of an earlier export in a directory. Save overwrites or removes them without being forced.
	Replaces func(dir string) []string `json:"-"`
}

// Release must succeed before any of the bundle is printed; Save calls it too. It refuses, with spec.Problems,
// a bundle that weakens the cluster without consent. It records the hand-over first, because
// the process could be killed after writing a file, which would leave the run unprotected.
func (b Bundle) Release() error {
	if err := b.refusal(); err != nil || b.HandOver == nil {
		return err
	}
	return b.HandOver()
}

// Comment turns paragraphs into comment lines of HCL or YAML, which no character in the text can end early.
func Comment(paragraphs ...string) string {
	// This fits the wizard's preview at 80 columns.
	const width = 72
	var text strings.Builder
	for i, paragraph := range paragraphs {
		if i > 0 {
			text.WriteString("#\n")
		}
		line := "#"
		// Fields also splits at the line separators of Unicode, which YAML 1.1 treats as line ends.
		for word := range strings.FieldsSeq(provision.Printable(paragraph)) {
			if line != "#" && ansi.StringWidth(line+" "+word) > width {
				text.WriteString(line + "\n")
				line = "#"
			}
			line += " " + word
		}
		text.WriteString(line + "\n")
	}
	return text.String()
}

// Text joins the files into one stream that is valid in the format. YAML that accompanies a module is commented out.
func (b Bundle) Text() string {
	parts := make([]string, len(b.Files))
	for i, f := range b.Files {
		if parts[i] = f.Content; b.Format == Script {
			parts[i] = "==> " + f.Name + " <==\n" + f.Content
		}
		if b.Format == HCL && filepath.Ext(f.Name) != ".tf" {
			var commented strings.Builder
			for line := range strings.Lines(f.Content) {
				commented.WriteString(strings.TrimRight("# "+line, " \n") + "\n")
			}
			parts[i] = Comment(f.Name+", which --out saves as a separate file:") + "#\n" + commented.String()
		}
	}
	if b.Format == HCL || b.Format == Script {
		return strings.Join(parts, "\n")
	}
	return strings.Join(parts, "---\n")
}

// Save writes the files into a directory, creating it if necessary. If any of them exists and force is false, Save writes
// nothing and returns fs.ErrExist. It returns the other .tf files in the directory, which would become part of the module.
func (b Bundle) Save(dir string, force bool) (otherFiles []string, err error) {
	if err := b.refusal(); err != nil {
		return nil, err
	}
	var existing []string
	for _, f := range b.Files {
		// Some names come from a journal, and have not been validated since it was read.
		if !filepath.IsLocal(f.Name) || filepath.Base(f.Name) != f.Name {
			return nil, fmt.Errorf("%q is not a valid name for a file in %s", f.Name, dir)
		}
		path := filepath.Join(dir, f.Name)
		if info, err := os.Lstat(path); err == nil && info.IsDir() {
			return nil, fmt.Errorf("%s is a directory", path)
		} else if err == nil {
			existing = append(existing, f.Name)
		}
	}
	var earlier []string
	if b.Replaces != nil {
		earlier = b.Replaces(dir)
	}
	if others := slice.Filter(existing, func(name string) bool { return !slices.Contains(earlier, name) }); len(others) > 0 && !force {
		return nil, &existsError{dir, others}
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	// This comes after the checks, so that a save that is refused records no hand-over.
	if err := b.Release(); err != nil {
		return nil, err
	}
	for _, f := range b.Files {
		if err := f.write(filepath.Join(dir, f.Name), slices.Contains(existing, f.Name)); err != nil {
			return nil, err
		}
	}
	for _, name := range earlier {
		if !slices.ContainsFunc(b.Files, func(f File) bool { return f.Name == name }) {
			if err := os.Remove(filepath.Join(dir, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return nil, err
			}
		}
	}
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		name := entry.Name()
		if b.Format == HCL && filepath.Ext(name) == ".tf" && !slices.ContainsFunc(b.Files, func(f File) bool { return f.Name == name }) {
			otherFiles = append(otherFiles, provision.Printable(name))
		}
	}
	return otherFiles, err
}

func (f File) write(path string, replace bool) error {
	if replace {
		if err := atomic.WriteFile(path, strings.NewReader(f.Content)); err != nil || !f.Executable {
			return err
		}
		return os.Chmod(path, 0o755)
	}
	mode := fs.FileMode(0o666)
	if f.Executable {
		mode = 0o777
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = file.WriteString(f.Content)
	return errors.Join(err, file.Close())
}

type existsError struct {
	dir   string
	names []string
}

func (e *existsError) Error() string { return e.dir + " already has " + strings.Join(e.names, ", ") }

func (*existsError) Unwrap() error { return fs.ErrExist }
