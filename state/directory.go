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

// Names become file names, so the pattern rejects anything that could lead out of the directory.
var namePattern = regexp.MustCompile(`^[A-Za-z0-9]([-\w().]{0,88}[-\w()])?$`)

// fileName is the same on every file system for all spellings of a name, because Azure ignores letter case.
// It has no dot, because Windows treats con.prod as the device con.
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

// directory is the backend on a local disk.
type directory string

func (h directory) runDir(name string) string {
	return filepath.Join(string(h), "runs", fileName(name))
}

func (h directory) journalPath(name string) string {
	return filepath.Join(h.runDir(name), "journal.jsonl")
}

func (h directory) place(name string) string { return h.runDir(name) }

func (h directory) read(name string, withNodes bool) (*Run, error) {
	run, _, err := replayFrom(readJournal, h.journalPath(name), withNodes)
	return run, err
}

func (h directory) hasJournal(name string) bool {
	_, err := os.Stat(h.journalPath(name))
	return err == nil
}

func (h directory) names() ([]string, error) { return h.list("runs", "") }

func (h directory) list(folder, suffix string) ([]string, error) {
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

// Clear forgets every run and draft in the local directory, and empties the cache. It refuses while one is being written.
func (h directory) Clear() error {
	names, err := h.names()
	if err != nil {
		return err
	}
	for _, name := range names {
		if err := h.checkFree(name); err != nil {
			return err
		}
	}
	remove := func(folder string) error { return os.RemoveAll(filepath.Join(string(h), folder)) }
	return errors.Join(remove("runs"), remove("drafts"), remove(sharedFolder), os.RemoveAll(h.CacheDir()))
}
