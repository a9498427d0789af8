package state

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
	"github.com/natefinch/atomic"
)

// claim is a run's lock or lease, for a change other than an append. Each change is atomic, and durable when it returns.
type claim interface {
	// journal returns the stored text, and its place for messages.
	journal() (text []byte, place string, err error)
	// replaceJournal removes the journal if the text is empty, and setExportMark does the same for the mark.
	replaceJournal(text []byte) error
	setExportMark(mark string) error
	// arrivals are the ids of the moves to this place. Each is true once its run has arrived.
	arrivals() (map[string]bool, error)
	setArrivals(map[string]bool) error
	Close() error
}

func (h Home) claimRun(name string) (claim, error) {
	if err := checkName(name); err != nil {
		return nil, err
	}
	return h.runs().claim(name)
}

// replayClaimed returns the run and its journal's complete lines.
func replayClaimed(c claim) (*Run, []byte, error) {
	text, place, err := c.journal()
	if err != nil {
		return nil, nil, err
	}
	run, whole, err := replay(place, text, true)
	return run, text[:whole], err
}

// withClaim makes a change. Its result does not depend on the release, because a lock or lease also ends by itself.
func (h Home) withClaim(name string, change func(claim) error) error {
	c, err := h.claimRun(name)
	if err != nil {
		return err
	}
	defer c.Close() //nolint:errcheck // Every change is already durable.
	return change(c)
}

// directoryClaim is the claim on a run on a local disk.
type directoryClaim struct {
	*flock.Flock
	dir  directory
	name string
}

func (h directory) claim(name string) (claim, error) {
	lock, err := h.lock(name)
	if err != nil {
		return nil, err
	}
	return directoryClaim{lock, h, name}, nil
}

func (c directoryClaim) journal() ([]byte, string, error) {
	path := c.dir.journalPath(c.name)
	text, err := readJournal(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, path, fmt.Errorf("read the journal: %w", err)
	}
	return text, path, nil
}

func (c directoryClaim) replaceJournal(text []byte) error {
	path := c.dir.journalPath(c.name)
	if len(text) == 0 {
		// The lock file stays: without it, a writer that is waiting for this lock and a later writer would each acquire their own.
		if err := c.dir.dropReplacement(c.name); err != nil {
			return err
		}
		return os.RemoveAll(path)
	}
	err := c.dir.replaceJournal(c.name, c.dir.replaceSteps(c.name, text))
	if err == nil {
		err = c.dir.syncFolders(path)
	}
	if err != nil {
		return unwritable(err)
	}
	return nil
}

func (c directoryClaim) setExportMark(mark string) error {
	if mark == "" {
		return os.RemoveAll(c.dir.exportedPath(c.name))
	}
	return c.replaceFile(c.dir.exportedPath(c.name), mark+"\n")
}

func (c directoryClaim) arrivalsPath() string {
	return filepath.Join(c.dir.runDir(c.name), "arrivals.json")
}

func (c directoryClaim) arrivals() (arrivals map[string]bool, _ error) {
	text, err := os.ReadFile(c.arrivalsPath())
	if err == nil {
		err = json.Unmarshal(text, &arrivals)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("read %s: %w", c.arrivalsPath(), err)
	}
	return arrivals, nil
}

func (c directoryClaim) setArrivals(arrivals map[string]bool) error {
	// The map is plain data, which always encodes.
	text, _ := json.Marshal(arrivals)
	if err := c.replaceFile(c.arrivalsPath(), string(text)); err != nil {
		return unwritable(err)
	}
	return nil
}

func (c directoryClaim) replaceFile(path, text string) error {
	if err := probe(c.dir.runDir(c.name)); err != nil {
		return err
	}
	if err := atomic.WriteFile(path, strings.NewReader(text)); err != nil {
		return err
	}
	return c.dir.syncFolders(path)
}
