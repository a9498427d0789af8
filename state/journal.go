package state

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"time"

	"github.com/gofrs/flock"
)

// ErrBusy means that another process is writing the run.
var ErrBusy = errors.New("another shiftwiz is working on it")

// Journal is the one writer of a run. Its methods may be called concurrently.
type Journal struct {
	lock *flock.Flock
	file *os.File

	mu  sync.Mutex // Guards run, broken, and the order of writes.
	run *Run
	// broken ends all writing: a line after a partial one would read as damage.
	broken error

	syncing sync.Mutex
	synced  int
}

// Open takes the run's lock, which dies with the process, and trims a torn last line.
func (h Home) Open(name string) (*Journal, error) {
	j, err := h.locked(name)
	if err != nil {
		return nil, err
	}
	if err := j.open(h.journalPath(name)); err != nil {
		_ = j.Close()
		return nil, err
	}
	return j, nil
}

func (h Home) locked(name string) (*Journal, error) {
	if !namePattern.MatchString(name) {
		return nil, fmt.Errorf("%q cannot name a run", name)
	}
	if err := os.MkdirAll(h.runDir(name), 0o700); err != nil {
		return nil, fmt.Errorf("make the run's folder: %w", err)
	}
	j := &Journal{lock: h.lock(name)}
	ctx, cancel := context.WithTimeout(context.Background(), 500*time.Millisecond)
	defer cancel()
	if _, err := j.lock.TryLockContext(ctx, 10*time.Millisecond); errors.Is(err, context.DeadlineExceeded) {
		return nil, fmt.Errorf("%s: %w", name, ErrBusy)
	} else if err != nil {
		return nil, fmt.Errorf("lock the run: %w", err)
	}
	return j, nil
}

func (j *Journal) open(path string) error {
	run, whole, err := replayFile(path)
	if err != nil {
		return err
	}
	j.run = run
	if j.file, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o600); err != nil {
		return fmt.Errorf("open the journal: %w", err)
	}
	_, err = j.file.Seek(int64(whole), 0)
	if err := errors.Join(err, j.file.Truncate(int64(whole))); err != nil {
		return fmt.Errorf("trim the journal: %w", err)
	}
	if whole > 0 || runtime.GOOS == "windows" {
		return nil
	}
	// A new file outlives a power cut only once the folders that lead to it are synced.
	for dir, n := filepath.Dir(path), 0; n < 3; dir, n = filepath.Dir(dir), n+1 {
		folder, err := os.Open(dir)
		if err == nil {
			err = errors.Join(folder.Sync(), folder.Close())
		}
		if err != nil {
			return fmt.Errorf("sync the run's folder: %w", err)
		}
	}
	return nil
}

// Append returns once the records are on disk. Concurrent calls share one fsync.
func (j *Journal) Append(records ...Record) error {
	seq, err := j.write(records)
	if err != nil {
		return err
	}
	j.syncing.Lock()
	defer j.syncing.Unlock()
	if j.synced >= seq {
		return nil
	}
	written, err := j.write(nil)
	if err != nil {
		return err
	}
	if err := j.file.Sync(); err != nil {
		j.mu.Lock()
		defer j.mu.Unlock()
		j.broken = fmt.Errorf("sync the journal: %w", err)
		return j.broken
	}
	j.synced = written
	return nil
}

// write returns the sequence number of the last line in the file.
func (j *Journal) write(records []Record) (int, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, record := range records {
		if j.broken != nil {
			break
		}
		record.Time = time.Now().UTC()
		text, err := encode(j.run.Seq+1, record)
		if err == nil {
			_, err = j.file.Write(text)
		}
		if err != nil {
			j.broken = fmt.Errorf("write the journal: %w", err)
			break
		}
		j.run.apply(record)
	}
	return j.run.Seq, j.broken
}

// Run is a copy of the state so far.
func (j *Journal) Run() *Run {
	j.mu.Lock()
	defer j.mu.Unlock()
	run := *j.run
	run.Nodes = maps.Clone(run.Nodes)
	return &run
}

// Node is the latest record of one node, or the zero Node.
func (j *Journal) Node(id string) Node {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.run.Nodes[id]
}

// Changed is Run().Changed.
func (j *Journal) Changed() time.Time {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.run.Changed
}

// Close releases the lock.
func (j *Journal) Close() error {
	var err error
	if j.file != nil {
		err = j.file.Close()
	}
	return errors.Join(err, j.lock.Close())
}
