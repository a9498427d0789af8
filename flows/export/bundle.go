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

	"github.com/shiftwiz/shiftwiz/provision"
)

// File is one file of an export. Its name has no folder.
type File struct {
	Name    string `json:"name"`
	Content string `json:"content"`
}

// Bundle is an export in one format.
type Bundle struct {
	Format Format `json:"format"`
	Files  []File `json:"files"`
	// Notes say what the format cannot, and what the user must see to. The files have each as a comment.
	Notes []string `json:"notes"`
	// Adopts says that its consumer would take over resources that the run has.
	Adopts bool `json:"adopts"`
	// Weakens lists the security settings that the files drop or weaken. Each is also a note.
	Weakens []Weakening `json:"weakens"`
	// Partial is the user's consent to that.
	Partial bool `json:"-"`
	// HandOver, if set, records that another tool is given the run's resources.
	HandOver func() error `json:"-"`
}

// Release must succeed before any of the bundle is printed; Save calls it too. It refuses, with spec.Problems,
// a bundle that weakens the cluster without consent. It records a hand-over before anything leaves, since
// the process may end at any point after that, and the run would be unprotected.
func (b Bundle) Release() error {
	if err := b.refusal(); err != nil || b.HandOver == nil {
		return err
	}
	return b.HandOver()
}

// Comment turns paragraphs into comment lines of HCL or YAML, which nothing in them can end early.
func Comment(paragraphs ...string) string {
	// It fits the wizard's preview at 80 columns.
	const width = 72
	var text strings.Builder
	for i, paragraph := range paragraphs {
		if i > 0 {
			text.WriteString("#\n")
		}
		line := "#"
		// Fields also splits at the line separators of Unicode, which YAML 1.1 takes for line ends.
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

// Text is all the files as one stream that the format's consumer takes. YAML that goes beside a module is commented out.
func (b Bundle) Text() string {
	parts := make([]string, len(b.Files))
	for i, f := range b.Files {
		parts[i] = f.Content
		if b.Format == HCL && filepath.Ext(f.Name) != ".tf" {
			var commented strings.Builder
			for line := range strings.Lines(f.Content) {
				commented.WriteString(strings.TrimRight("# "+line, " \n") + "\n")
			}
			parts[i] = Comment(f.Name+", which is a file of its own with --out:") + "#\n" + commented.String()
		}
	}
	if b.Format == HCL {
		return strings.Join(parts, "\n")
	}
	return strings.Join(parts, "---\n")
}

// Save writes the files into a folder, which it makes. Unless it is forced, it writes none if any
// is there, and gives an error that is fs.ErrExist. It names the other files that would join a module.
func (b Bundle) Save(dir string, force bool) (strangers []string, err error) {
	if err := b.refusal(); err != nil {
		return nil, err
	}
	var taken []string
	for _, f := range b.Files {
		// Some names come from a journal, which no rule of the spec has checked since it was read.
		if !filepath.IsLocal(f.Name) || filepath.Base(f.Name) != f.Name {
			return nil, fmt.Errorf("%q is no name for a file in %s", f.Name, dir)
		}
		path := filepath.Join(dir, f.Name)
		if info, err := os.Lstat(path); err == nil && info.IsDir() {
			return nil, fmt.Errorf("%s is a folder", path)
		} else if err == nil {
			taken = append(taken, f.Name)
		}
	}
	if len(taken) > 0 && !force {
		return nil, &takenError{dir, taken}
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	// This comes after the checks, so that a save that is refused records no hand-over.
	if err := b.Release(); err != nil {
		return nil, err
	}
	for _, f := range b.Files {
		if err := f.write(filepath.Join(dir, f.Name), slices.Contains(taken, f.Name)); err != nil {
			return nil, err
		}
	}
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		name := entry.Name()
		if b.Format == HCL && filepath.Ext(name) == ".tf" && !slices.ContainsFunc(b.Files, func(f File) bool { return f.Name == name }) {
			strangers = append(strangers, provision.Printable(name))
		}
	}
	return strangers, err
}

func (f File) write(path string, replace bool) error {
	if replace {
		return atomic.WriteFile(path, strings.NewReader(f.Content))
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = file.WriteString(f.Content)
	return errors.Join(err, file.Close())
}

type takenError struct {
	dir   string
	names []string
}

func (e *takenError) Error() string { return e.dir + " already has " + strings.Join(e.names, ", ") }

func (*takenError) Unwrap() error { return fs.ErrExist }
