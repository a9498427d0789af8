package provision

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"time"
)

// Gate stands before one service. It bounds the requests in flight, gives each its
// deadline, and spaces them out for as long as the service throttles.
type Gate struct {
	service string
	log     *slog.Logger
	slots   chan struct{}
	secrets *Redactor

	mu      sync.Mutex
	spacing time.Duration
	next    time.Time
	// granted are when the last second's requests that were not throttled were sent, and widened is when the spacing last grew.
	granted []time.Time
	widened time.Time
}

// NewGate makes the gate of a service. It logs each request's name and outcome, never a body.
func NewGate(service string, log *slog.Logger) *Gate {
	const inFlight = 16
	return &Gate{service: service, log: log, slots: make(chan struct{}, inFlight), secrets: &Redactor{}}
}

// Hiding has a new gate redact the secrets from its faults, and returns it.
func (g *Gate) Hiding(secrets *Redactor) *Gate {
	g.secrets = secrets
	return g
}

// Pass sends one request.
func (g *Gate) Pass(ctx context.Context, name string, request func(context.Context) error) error {
	select {
	case g.slots <- struct{}{}:
		defer func() { <-g.slots }()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	if err := sleep(ctx, g.turn()); err != nil {
		return err
	}
	bounded, cancel := context.WithTimeout(ctx, RequestDeadline)
	defer cancel()
	start := time.Now()
	err := request(bounded)
	if fault, ok := errors.AsType[*Fault](err); ok {
		fault.Message = g.secrets.Redact(fault.Message)
	} else if question, ok := errors.AsType[*Question](err); ok {
		question.Reason = g.secrets.Redact(question.Reason)
	}
	g.log.Debug(name, "service", g.service, "took", time.Since(start).Round(time.Millisecond), "error", err)
	g.adjust(start, Is(err, Throttled))
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

// turn books the next free moment, and returns how far off it is.
func (g *Gate) turn() time.Duration {
	g.mu.Lock()
	defer g.mu.Unlock()
	wait := max(time.Until(g.next), 0)
	g.next = time.Now().Add(wait + g.spacing)
	return wait
}

// adjust takes the service's limit to be what it granted in the second before it throttled. If it throttles
// although less than that got through, the spacing grows by a tenth. Once it has stopped, the spacing fades.
func (g *Gate) adjust(sent time.Time, throttled bool) {
	// With less traffic than this, the limit is being used up by others, and our count says nothing of it.
	const leastLimit = 10
	g.mu.Lock()
	defer g.mu.Unlock()
	g.granted = slices.DeleteFunc(g.granted, func(at time.Time) bool { return sent.Sub(at) > time.Second })
	switch {
	case !throttled && time.Since(g.widened) > 3*time.Second:
		g.granted, g.spacing = append(g.granted, sent), g.spacing*9/10
	case !throttled:
		g.granted = append(g.granted, sent)
	case sent.After(g.widened):
		estimate := time.Second / time.Duration(max(len(g.granted), leastLimit))
		if time.Duration(len(g.granted))*g.spacing < time.Second {
			estimate = max(estimate, g.spacing*11/10)
		}
		g.spacing, g.widened = min(max(estimate, g.spacing), time.Second), time.Now()
	}
}
