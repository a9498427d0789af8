package provision

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"
)

// Limiter stands before one service. It bounds the requests in flight, gives each its
// deadline, and spaces them out for as long as the service throttles.
type Limiter struct {
	service string
	log     *slog.Logger
	slots   chan struct{}
	secrets *Redactor
	pacer   *pacer
}

// NewLimiter makes the gate of a service. It logs each request's name and outcome, never a body.
func NewLimiter(service string, log *slog.Logger) *Limiter {
	const inFlight = 16
	return &Limiter{service: service, log: log, slots: make(chan struct{}, inFlight), secrets: &Redactor{}, pacer: &pacer{}}
}

// WithRedactor returns a gate that shares this one's limits, and redacts the secrets from its faults and its log.
func (g *Limiter) WithRedactor(secrets *Redactor) *Limiter {
	hiding := *g
	hiding.secrets = secrets
	return &hiding
}

// Pass sends one request.
func (g *Limiter) Pass(ctx context.Context, name string, request func(context.Context) error) error {
	select {
	case g.slots <- struct{}{}:
		defer func() { <-g.slots }()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	if err := sleep(ctx, g.pacer.turn()); err != nil {
		return err
	}
	bounded, cancel := context.WithTimeout(ctx, RequestDeadline)
	defer cancel()
	start := time.Now()
	err := request(bounded)
	if fault, ok := errors.AsType[*Fault](err); ok {
		fault.Message = g.secrets.Redact(fault.Message)
	} else if question, ok := errors.AsType[*ActionRequired](err); ok {
		question.Reason = g.secrets.Redact(question.Reason)
	}
	if g.log.Enabled(ctx, slog.LevelDebug) {
		g.log.Debug(g.secrets.Redact(name), "service", g.service, "took", time.Since(start).Round(time.Millisecond), "error", g.secrets.Redact(fmt.Sprint(err)))
	}
	g.pacer.adjust(start, Is(err, Throttled))
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}
