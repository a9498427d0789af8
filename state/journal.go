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

	mu    sync.Mutex // Guards run, lines, broken, and the order of writes.
	run   *Run
	lines int
	// broken stops all writing, because a line after a partial line would look like damage.
	broken error

	syncing sync.Mutex
	synced  int
}

// Open takes the run's lock, which is released if the process dies. It trims a torn last line, and compacts a large journal.
func (h directory) Open(name string) (*Journal, error) {
	lock, err := h.lock(name)
	if err != nil {
		return nil, err
	}
	j := &Journal{lock: lock}
	var text []byte
	if j.run, text, err = replayFile(h.journalPath(name)); err == nil {
		if err = h.prepare(j, name, text); err != nil {
			err = unwritable(err)
		}
	}
	if err != nil {
		_ = j.Close()
		return nil, err
	}
	return j, nil
}

// prepare opens the journal for writing after text, which is its complete lines.
func (h directory) prepare(j *Journal, name string, text []byte) error {
	path := h.journalPath(name)
	// Secrets and locks are created in the middle of an operation, which is too late to discover a read-only directory.
	err := probe(string(h), h.runDir(name), h.secretsDir(name))
	if err != nil {
		return err
	}
	// Opening comes first, because a rename would also replace a journal that is read-only.
	if j.file, err = openAt(path, len(text)); err != nil {
		return err
	}
	if short := compactIfLarge(text, j.run); short != nil {
		_ = j.file.Close()
		// After a failure the old journal is still valid, and the next writer tries again.
		if h.replaceJournal(name, h.replaceSteps(name, short)) == nil {
			text = short
		}
		if j.file, err = openAt(path, len(text)); err != nil {
			return err
		}
	}
	j.lines = countLines(text)
	// The writer that compacted it may have been killed before it synced the folder. A power cut
	// would then bring the old file back, without the records that are about to be written.
	if compacted := j.lines < j.run.Seq; compacted || j.lines == 0 {
		return h.syncFolders(path)
	}
	return nil
}

// openAt cuts the file to the size, and opens it for writing there.
func openAt(path string, size int) (file *os.File, err error) {
	if err := retryWhileShared(func() error {
		file, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o600)
		return err
	}); err != nil {
		return nil, err
	}
	_, err = file.Seek(int64(size), io.SeekStart)
	if err = errors.Join(err, file.Truncate(int64(size))); err != nil {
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
		text, err := encode(j.lines+1, record)
		if err == nil {
			_, err = j.file.Write(text)
		}
		if err != nil {
			j.broken = unwritable(err)
			break
		}
		j.lines++
		j.run.Seq++
		j.run.apply(record)
	}
	return j.lines, j.broken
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

// Changed returns Run().Changed without copying the run.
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
