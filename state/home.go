// Package state stores runs, in a local directory or in shared storage. Each run has one writer and an append-only
// journal, which is compacted occasionally, and may have secrets and a draft. The package imports nothing of the project.
package state

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// ErrNotFound means that no run or draft has the name.
var ErrNotFound = errors.New("no such cluster, RoleConfig or draft")

// sharedFolder has a local directory for each Location.
const sharedFolder = "shared"

// backend keeps runs and their secrets. Its callers have checked the names.
type backend interface {
	// place is where a run is kept, for messages.
	place(name string) string
	// read returns the zero Run if there is no record.
	read(name string, withNodes bool) (*Run, error)
	hasJournal(name string) bool
	names() ([]string, error)
	// checkFree returns ErrBusy while the run has a writer.
	checkFree(name string) error
	exportMark(name string) (string, error)

	open(name string) (*Journal, error)
	claim(name string) (claim, error)
	exclusive(ctx context.Context, purpose string) (release func(), err error)

	secretNames(run string) ([]string, error)
	secret(run, name string) (Secret, error)
	saveSecrets(run string, secrets map[string]Secret) error
	dropSecret(run, name string) error
	dropSecrets(run string) error
}

// Home is where runs are kept. Its methods accept a name in any letter case, and may be called concurrently.
type Home struct {
	// directory has the drafts and caches, and also the runs unless they are shared.
	directory
	shared view
}

// InDirectory returns the Home that keeps everything in a directory, which is created on the first write.
func InDirectory(dir string) Home { return Home{directory: directory(dir)} }

// Shared returns the Home that keeps runs and their secrets in a store. Drafts and caches stay in a folder of dir.
// It sends no request. Use one Home for a whole command, because it remembers what it has read. The context cancels
// its reads. A writer continues, so that an interrupted operation can still record its end.
func Shared(ctx context.Context, dir string, location Location, store ObjectStore) Home {
	sum := sha256.Sum256([]byte(location.String()))
	dir = filepath.Join(dir, sharedFolder, fmt.Sprintf("%s-%x", location.Bucket, sum[:6]))
	return Home{directory(dir), view{bucket: newBucket(ctx, dir, location, store)}}
}

func (h Home) runs() backend {
	if h.IsShared() {
		return h.shared
	}
	return h.directory
}

// Dir is the local directory, which has at least the drafts and caches.
func (h Home) Dir() string { return string(h.directory) }

// Local is the Home of that directory alone. A draft keeps its secrets there.
func (h Home) Local() Home { return Home{directory: h.directory} }

// IsShared reports whether the runs are in shared storage.
func (h Home) IsShared() bool { return h.shared.bucket != nil }

// String is the URL of shared state, or else the directory.
func (h Home) String() string {
	if h.IsShared() {
		return h.shared.location.String()
	}
	return h.Dir()
}

// Noun is what a sentence calls the Home.
func (h Home) Noun() string {
	if h.IsShared() {
		return "the shared state"
	}
	return "the state directory"
}

// Read replays a run's journal. It works while another process writes.
func (h Home) Read(name string) (*Run, error) { return h.readRun(name, true) }

// ReadSummary is Read with no node but the cluster's, because the nodes take most of the time. It finds the same damage.
func (h Home) ReadSummary(name string) (*Run, error) { return h.readRun(name, false) }

func (h Home) readRun(name string, withNodes bool) (*Run, error) {
	if !namePattern.MatchString(name) {
		return nil, fmt.Errorf("%w: %q", ErrNotFound, name)
	}
	run, err := h.runs().read(name, withNodes)
	if err == nil && run.Seq == 0 {
		return nil, fmt.Errorf("%w: %q", ErrNotFound, name)
	}
	// A command on a copy would work on the original's resources.
	if err == nil && run.Name != "" && !strings.EqualFold(run.Name, name) {
		return nil, fmt.Errorf("%s contains the journal of %q, so it is a copy or was renamed; "+
			"move it out of %s, or restore its name", h.runs().place(name), run.Name, h.Noun())
	}
	return run, err
}

// Has reports whether there is a run or a draft of the name, readable or not. It is true if shared storage cannot be read.
func (h Home) Has(name string) bool {
	draft, err := h.draftPath(name)
	if err != nil {
		return false
	}
	_, err = os.Stat(draft)
	return err == nil || h.runs().hasJournal(name)
}

// Names lists the runs, in order and in lower case. One may have no record yet, or may have been forgotten or moved.
func (h Home) Names() ([]string, error) { return h.runs().names() }

func checkName(name string) error {
	if !namePattern.MatchString(name) {
		return fmt.Errorf("%q is not a valid name", name)
	}
	return nil
}
