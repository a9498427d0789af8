package provision

import (
	"sync"
	"time"
)

// Stream carries events to one consumer. Its buffer is unbounded, so that a slow
// terminal or a full pipe cannot block the work.
type Stream struct {
	mu     sync.Mutex
	ready  *sync.Cond
	queue  []Event
	closed bool
	out    chan Event

	secrets *Redactor
	// withheld means that the consumer has been told that the log is withheld.
	withheld bool
}

// NewStream starts a stream. Its consumer must read Events until they end.
func NewStream() *Stream {
	s := &Stream{out: make(chan Event), secrets: &Redactor{}}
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

// Hide redacts the secrets from all later events.
func (s *Stream) Hide(secrets *Redactor) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.secrets = secrets
}

// Redact is for text that goes to the journal as well as to an event.
func (s *Stream) Redact(text string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.secrets.Redact(Printable(text))
}

// Emit escapes and redacts an event, stamps it and queues it.
func (s *Stream) Emit(event Event) {
	s.mu.Lock()
	defer s.mu.Unlock()
	event = Escaped(event)
	if event.Type == Logged {
		if s.withheld {
			return
		}
		event.Line = s.secrets.Quote(event.Line)
		s.withheld = event.Line != "" && s.secrets.Withholding()
	}
	if event.Step != nil {
		event.Step.Detail = s.secrets.Redact(event.Step.Detail)
	}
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

func (s *Stream) Events() <-chan Event { return s.out }
