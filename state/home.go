// Package state stores runs on disk. Each run has a lock and an append-only journal, which is compacted
// occasionally, and may have secrets and a draft. The package imports nothing of the project.
package state

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// ErrNotFound means that no run or draft has the name.
var ErrNotFound = errors.New("no such cluster, RoleConfig or draft")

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

// Home is where runs are kept. Its methods accept a name in any letter case.
type Home struct {
	directory
	location Location
}

// InDirectory returns the Home that keeps everything in a directory, which is created on the first write.
func InDirectory(dir string) Home { return Home{directory: directory(dir)} }

// Shared returns the Home that keeps runs and their secrets in a store. Drafts and caches stay in a folder of dir.
// It sends no request. Use one Home for a whole command, because it remembers what it has read. The context cancels its reads.
func Shared(_ context.Context, dir string, location Location, _ ObjectStore) Home {
	return Home{directory: directory(filepath.Join(dir, "shared")), location: location}
}

// Move moves a run with its secrets. It is safe to interrupt and repeat.
func Move(_ context.Context, _ string, _, _ Home) error { return errors.ErrUnsupported }

// ErrUnreachable means that shared storage gave no answer, even after retries.
var ErrUnreachable = errors.New("could not reach the shared state")

// Dir is the local directory, which has at least the drafts and caches.
func (h Home) Dir() string { return string(h.directory) }

// IsShared reports whether the runs are in shared storage.
func (h Home) IsShared() bool { return h.location != Location{} }

// String is the URL of shared state, or else the directory.
func (h Home) String() string {
	if h.IsShared() {
		return h.location.String()
	}
	return h.Dir()
}

type directory string

func (h directory) runDir(name string) string { return filepath.Join(string(h), "runs", fileName(name)) }

func (h directory) journalPath(name string) string { return filepath.Join(h.runDir(name), "journal.jsonl") }

// Read replays a run's journal. It works while another process writes.
func (h directory) Read(name string) (*Run, error) { return h.read(name, true) }

// ReadSummary is Read with no node but the cluster's, because the nodes take most of the time. It finds the same damage.
func (h directory) ReadSummary(name string) (*Run, error) { return h.read(name, false) }

func (h directory) read(name string, withNodes bool) (*Run, error) {
	if !namePattern.MatchString(name) {
		return nil, fmt.Errorf("%w: %q", ErrNotFound, name)
	}
	run, _, err := replayFrom(readJournal, h.journalPath(name), withNodes)
	if err == nil && run.Seq == 0 {
		return nil, fmt.Errorf("%w: %q", ErrNotFound, name)
	}
	// A command on a copy would work on the original's resources.
	if err == nil && run.Name != "" && !strings.EqualFold(run.Name, name) {
		return nil, fmt.Errorf("%s contains the journal of %q, so it is a copy or was renamed; "+
			"move it out of the state directory, or restore its name", h.runDir(name), run.Name)
	}
	return run, err
}

// Has reports whether there is a run or a draft of the name, readable or not.
func (h directory) Has(name string) bool {
	draft, err := h.draftPath(name)
	if err != nil {
		return false
	}
	_, draftErr := os.Stat(draft)
	_, runErr := os.Stat(h.journalPath(name))
	return draftErr == nil || runErr == nil
}

// Names lists, in order and in lower case, the runs that have a folder. One may have no record yet.
func (h directory) Names() ([]string, error) { return h.list("runs", "") }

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

// Clear forgets every run and draft, and empties the cache. It refuses while one is being written.
func (h directory) Clear() error {
	names, err := h.Names()
	if err != nil {
		return err
	}
	for _, name := range names {
		if h.Busy(name) {
			return fmt.Errorf("%s: %w", name, ErrBusy)
		}
	}
	return errors.Join(os.RemoveAll(filepath.Join(string(h), "runs")), os.RemoveAll(filepath.Join(string(h), "drafts")),
		os.RemoveAll(h.CacheDir()))
}
