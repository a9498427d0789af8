package provision

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"
)

// Limiter controls the requests to one service. It limits the requests in flight, sets a deadline
// for each, and spaces them out for as long as the service throttles.
type Limiter struct {
	service string
	log     *slog.Logger
	slots   chan struct{}
	secrets *Redactor
	pacer   *pacer
	// client identifies the client whose reads may share a reply. Other clients can have the same limits.
	client *byte
}

// Limiters holds the limits that all the clients of one sign-in share, whichever run they serve. The zero value is ready to use.
type Limiters struct{ byScope sync.Map }

// For returns a limiter for a new client of a service. The scope, such as a region, is where the service counts requests.
func (ls *Limiters) For(service, scope string, log *slog.Logger) *Limiter {
	own := NewLimiter(service, log)
	first, _ := ls.byScope.LoadOrStore([2]string{service, scope}, new(*own))
	own.slots, own.pacer = first.(*Limiter).slots, first.(*Limiter).pacer
	return own
}

// NewLimiter returns the limiter of a service. It logs each request's name and outcome, never a body.
func NewLimiter(service string, log *slog.Logger) *Limiter {
	const inFlight = 16
	return NewWideLimiter(service, inFlight, log)
}

// NewWideLimiter is NewLimiter for a service that accepts more requests in flight, such as storage.
func NewWideLimiter(service string, inFlight int, log *slog.Logger) *Limiter {
	return &Limiter{service: service, log: log, slots: make(chan struct{}, inFlight), secrets: &Redactor{}, pacer: &pacer{},
		client: new(byte)}
}

// WithRedactor returns a limiter that shares this one's limits, and redacts the secrets from its faults and its log.
func (l *Limiter) WithRedactor(secrets *Redactor) *Limiter {
	redacting := *l
	redacting.secrets = secrets
	return &redacting
}

// Pass sends one request.
func (l *Limiter) Pass(ctx context.Context, name string, request func(context.Context) error) error {
	select {
	case l.slots <- struct{}{}:
		defer func() { <-l.slots }()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	if err := sleep(ctx, l.pacer.turn()); err != nil {
		return err
	}
	if err := passFence(ctx); err != nil {
		return err
	}
	bounded, cancel := context.WithTimeout(ctx, RequestDeadline)
	defer cancel()
	start := time.Now()
	err := request(bounded)
	if fault, ok := errors.AsType[*Fault](err); ok {
		fault.Message = l.secrets.Redact(fault.Message)
	} else if question, ok := errors.AsType[*ActionRequired](err); ok {
		question.Reason = l.secrets.Redact(question.Reason)
	}
	if l.log.Enabled(ctx, slog.LevelDebug) {
		l.log.Debug(l.secrets.Redact(name), "service", l.service, "took", time.Since(start).Round(time.Millisecond),
			"error", l.secrets.Redact(fmt.Sprint(err)))
	}
	l.pacer.adjust(start, Is(err, Throttled))
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

// pacer spaces out the requests to a service that throttles.
type pacer struct {
	mu      sync.Mutex
	spacing time.Duration
	next    time.Time
	// granted has the send times of the last second's unthrottled requests, and widened is when the spacing last grew.
	granted []time.Time
	widened time.Time
	// began is when the current period of throttling began.
	began time.Time
}

// turn reserves the next free slot, and returns the time until then.
func (p *pacer) turn() time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	wait := max(time.Until(p.next), 0)
	p.next = time.Now().Add(wait + p.spacing)
	return wait
}

// adjust estimates the service's limit from the requests that it accepted in the second before it throttled. If it
// throttles below that rate, the spacing grows by a tenth. Once the throttling stops, the spacing shrinks.
func (p *pacer) adjust(sent time.Time, throttled bool) {
	// With less traffic than this, other clients are using up the limit, and our count says nothing about it.
	const leastLimit = 10
	p.mu.Lock()
	defer p.mu.Unlock()
	p.granted = slices.DeleteFunc(p.granted, func(at time.Time) bool { return sent.Sub(at) > time.Second })
	switch {
	case !throttled && time.Since(p.widened) > 3*time.Second:
		p.granted, p.spacing = append(p.granted, sent), p.spacing*9/10
	case !throttled:
		p.granted = append(p.granted, sent)
	case sent.After(p.widened):
		if time.Since(p.widened) > 3*time.Second {
			p.began = sent
		}
		estimate := time.Second / time.Duration(max(len(p.granted), leastLimit))
		// A burst that was sent before the spacing began still counts against the limit for a second.
		if time.Duration(len(p.granted))*p.spacing < time.Second && sent.Sub(p.began) > time.Second {
			estimate = max(estimate, p.spacing*11/10)
		}
		p.spacing, p.widened = min(max(estimate, p.spacing), time.Second), time.Now()
	}
}
