package state

import (
	"errors"
	"io"
	"maps"
	"os"
	"sync"
	"time"

	"github.com/gofrs/flock"
)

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
	lock, err := h.lock(name)
	if err != nil {
		return nil, err
	}
	j := &Journal{lock: lock}
	var whole int
	if j.run, whole, err = replayFile(h.journalPath(name)); err == nil {
		if j.file, err = h.openAt(name, int64(whole)); err != nil {
			err = unwritable(err)
		}
	}
	if err != nil {
		_ = j.Close()
		return nil, err
	}
	return j, nil
}

// openAt opens the journal for writing after its whole lines.
func (h Home) openAt(name string, whole int64) (*os.File, error) {
	// Secrets and locks are made in the middle of an operation, which is too late to find that they cannot be.
	if err := probe(string(h), h.runDir(name), h.secretsDir(name)); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(h.journalPath(name), os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	_, err = file.Seek(whole, io.SeekStart)
	if err = errors.Join(err, file.Truncate(whole)); err == nil && whole == 0 {
		err = h.syncFolders(file.Name())
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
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
		j.broken = unwritable(err)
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
			j.broken = unwritable(err)
			break
		}
		j.run.Seq++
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
