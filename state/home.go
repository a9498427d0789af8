// Package state keeps runs on disk: each has a lock and a journal, which is appended to and
// now and then compacted, and may have a draft. It imports nothing of the project.
package state

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// ErrNotFound means that no run or draft has the name.
var ErrNotFound = errors.New("no such run")

// Names become file names, so nothing that could leave the folder gets through.
var namePattern = regexp.MustCompile(`^[A-Za-z0-9]([-\w().]{0,88}[-\w()])?$`)

// fileName is the same on every file system for all spellings of a name, because Azure ignores letter case.
// It has no dot, since Windows takes con.prod for the device con.
func fileName(name string) string {
	file := strings.ReplaceAll(strings.ToLower(name), ".", "+")
	if !filepath.IsLocal(file) {
		// The whole name is that of a Windows device.
		return file + "+"
	}
	return file
}

// nameOf is the reverse of fileName, in lower case.
func nameOf(file string) (name string, ok bool) {
	name = strings.ReplaceAll(strings.TrimSuffix(file, "+"), "+", ".")
	return name, namePattern.MatchString(name) && fileName(name) == file
}

// Home is a folder of runs and drafts. It is made on the first write. Its methods take a name in any letter case.
type Home string

func (h Home) runDir(name string) string { return filepath.Join(string(h), "runs", fileName(name)) }

func (h Home) journalPath(name string) string { return filepath.Join(h.runDir(name), "journal.jsonl") }

// Read replays a run's journal. It works while another process writes.
func (h Home) Read(name string) (*Run, error) { return h.read(name, true) }

// Skim is Read without the nodes, which take most of the time. It finds the same damage.
func (h Home) Skim(name string) (*Run, error) { return h.read(name, false) }

func (h Home) read(name string, withNodes bool) (*Run, error) {
	if !namePattern.MatchString(name) {
		return nil, fmt.Errorf("%w: %q", ErrNotFound, name)
	}
	run, _, err := replayFrom(readJournal, h.journalPath(name), withNodes)
	if err == nil && run.Seq == 0 {
		return nil, fmt.Errorf("%w: %q", ErrNotFound, name)
	}
	// A command on a copy would work on the original's resources.
	if err == nil && run.Name != "" && !strings.EqualFold(run.Name, name) {
		return nil, fmt.Errorf("%s holds the run %q, so it is a copy or was renamed; move it out of the home, or give it that name", h.runDir(name), run.Name)
	}
	return run, err
}

// Has reports whether there is a run or a draft of the name, readable or not.
func (h Home) Has(name string) bool {
	draft, err := h.draftPath(name)
	if err != nil {
		return false
	}
	_, draftErr := os.Stat(draft)
	_, runErr := os.Stat(h.journalPath(name))
	return draftErr == nil || runErr == nil
}

// Names lists, in order and in lower case, the runs that have a folder. One may have no record yet.
func (h Home) Names() ([]string, error) { return h.list("runs", "") }

func (h Home) list(folder, suffix string) ([]string, error) {
	entries, err := os.ReadDir(filepath.Join(string(h), folder))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("list %s: %w", folder, err)
	}
	var names []string
	for _, entry := range entries {
		file, fits := strings.CutSuffix(entry.Name(), suffix)
		if name, ok := nameOf(file); ok && fits {
			names = append(names, name)
		}
	}
	return names, nil
}

// Clear forgets every run and draft. It refuses while one is being written.
func (h Home) Clear() error {
	names, err := h.Names()
	if err != nil {
		return err
	}
	for _, name := range names {
		if h.Busy(name) {
			return fmt.Errorf("%s: %w", name, ErrBusy)
		}
	}
	return errors.Join(os.RemoveAll(filepath.Join(string(h), "runs")), os.RemoveAll(filepath.Join(string(h), "drafts")))
}
