package state

import (
	"context"
	"maps"
	"sync"
	"time"
)

// Journal is the one writer of a run. Its methods may be called concurrently.
type Journal struct {
	sink sink

	mu    sync.Mutex // Guards run, lines, and the order of writes.
	run   *Run
	lines int
}

// sink stores a journal's lines for the run's one writer. After a failure, it stores no more.
type sink interface {
	write(line []byte) error
	// sync returns once the lines so far are durable.
	sync() error
	// slow means that a sync costs a round trip. Such a sink syncs by itself, soon after a write and when it is closed.
	slow() bool
	// confirm fails unless no other writer can have started. held ends, with the reason, once that can no longer be confirmed.
	confirm() error
	held() context.Context
	Close() error
}

// Open takes the run's lock or lease. It trims a torn last line, and compacts a large journal.
func (h Home) Open(name string) (*Journal, error) {
	if err := checkName(name); err != nil {
		return nil, err
	}
	return h.runs().open(name)
}

// Append returns once the records are durable. Concurrent calls share one fsync or request.
func (j *Journal) Append(records ...Record) error {
	if err := j.write(records); err != nil {
		return err
	}
	return j.sink.sync()
}

// Note is Append, except that shared storage receives the records with the next Append, Sync or Close, or within a second.
func (j *Journal) Note(records ...Record) error {
	if err := j.write(records); err != nil || j.sink.slow() {
		return err
	}
	return j.sink.sync()
}

// Sync returns once all noted records are durable. Call it before each request that changes a resource.
func (j *Journal) Sync() error {
	if !j.sink.slow() {
		return nil
	}
	return j.sink.sync()
}

// Confirm fails if another writer may have started. It sends a request only if the lease is overdue, as after a pause.
func (j *Journal) Confirm() error { return j.sink.confirm() }

// Held is a context that ends when the lease is lost or cannot be renewed. Its cause is the reason.
func (j *Journal) Held() context.Context { return j.sink.held() }

func (j *Journal) write(records []Record) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, record := range records {
		record.Time = time.Now().UTC()
		line, err := encode(j.lines+1, record)
		if err != nil {
			return unwritable(err)
		}
		if err := j.sink.write(line); err != nil {
			return err
		}
		j.lines++
		j.run.Seq++
		j.run.apply(record)
	}
	return nil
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

// Close makes the noted records durable, and releases the lock or lease.
func (j *Journal) Close() error { return j.sink.Close() }
