package provision

import (
	"sync"
	"time"
)

// Stream carries events to one consumer. It buffers without bound, so that a slow
// terminal or a full pipe cannot hold up the work.
type Stream struct {
	mu     sync.Mutex
	ready  *sync.Cond
	queue  []Event
	closed bool
	out    chan Event
}

// NewStream starts a stream. Its consumer must read Events until they end.
func NewStream() *Stream {
	s := &Stream{out: make(chan Event)}
	s.ready = sync.NewCond(&s.mu)
	go s.pump()
	return s
}

func (s *Stream) pump() {
	defer close(s.out)
	for closed := false; !closed; {
		s.mu.Lock()
		for len(s.queue) == 0 && !s.closed {
			s.ready.Wait()
		}
		batch := s.queue
		s.queue, closed = nil, s.closed
		s.mu.Unlock()
		for _, event := range batch {
			s.out <- event
		}
	}
}

// Emit stamps an event and queues it.
func (s *Stream) Emit(event Event) {
	s.mu.Lock()
	defer s.mu.Unlock()
	event.Time = time.Now().UTC()
	s.queue = append(s.queue, event)
	s.ready.Signal()
}

// Close ends Events once the queue is drained.
func (s *Stream) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = true
	s.ready.Signal()
}

// Events is the consumer's end.
func (s *Stream) Events() <-chan Event { return s.out }
