package provision

import (
	"context"
	"errors"
	"math/rand/v2"
	"sync"
	"time"
)

// RequestDeadline bounds every request to a service.
const RequestDeadline = time.Minute

const (
	throttlePatience = 2 * time.Minute
	// readPatience is short because a person is waiting, and nothing is at stake yet.
	readPatience = 8 * time.Second
)

// Timing holds the engine's waits.
type Timing struct {
	// MinPoll and MaxPoll bound the pause between observations, a twentieth of the time waited.
	MinPoll, MaxPoll time.Duration
	// Patience is how long passing faults are retried.
	Patience time.Duration
	// Lag is how long after the run's last change a service may still be unaware of it.
	Lag time.Duration
	// Doubt is how long after a create "absent" may be a stale read, or a request still under way.
	Doubt time.Duration
}

// DefaultTiming suits the real services.
func DefaultTiming() Timing {
	return Timing{MinPoll: 200 * time.Millisecond, MaxPoll: 15 * time.Second,
		Patience: 30 * time.Second, Lag: 2 * time.Minute, Doubt: 15 * time.Second}
}

func (t Timing) poll(waited time.Duration) time.Duration {
	return min(max(waited/20, t.MinPoll), t.MaxPoll)
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(d):
		return nil
	}
}

// backoff paces the attempts at one request.
type backoff struct {
	first    time.Duration
	patience time.Duration
	// lagEnds is when a refusal can be put down to lag no more.
	lagEnds func() time.Time

	// class is that of the last fault, and since and tries count from the first of that class.
	class Class
	since time.Time
	tries int
}

// again waits and returns nil if err is worth another try, and otherwise returns it.
func (b *backoff) again(ctx context.Context, err error) error {
	fault, ok := errors.AsType[*Fault](err)
	if !ok || ctx.Err() != nil {
		return err
	}
	if b.tries == 0 || fault.Class != b.class {
		b.class, b.since, b.tries = fault.Class, time.Now(), 0
	}
	b.tries++
	var until time.Time
	switch fault.Class {
	case Passing:
		until = b.since.Add(b.patience)
	case Throttled:
		until = b.since.Add(throttlePatience)
	case Lagging, Missing, Conflict:
		if b.lagEnds != nil {
			until = b.lagEnds()
		}
	}
	// A request that hangs uses up all the patience at once, and still deserves more tries.
	if time.Now().After(until) && (fault.Class != Passing || b.tries >= 3) {
		return err
	}
	pause := min(b.first<<min(b.tries-1, 16), 5*time.Second)
	return sleep(ctx, max(pause/2+rand.N(pause/2+1), fault.RetryAfter))
}

func retry[T any](ctx context.Context, b backoff, request func(context.Context) (T, error)) (T, error) {
	for {
		value, err := request(ctx)
		if err == nil {
			return value, nil
		}
		if err := b.again(ctx, err); err != nil {
			return value, err
		}
	}
}

// Later starts a Read at once, and gives a function that waits for it.
func Later[T any](ctx context.Context, request func(context.Context) (T, error)) func() (T, error) {
	wait := sync.OnceValues(func() (T, error) { return Read(ctx, request) })
	go wait() //nolint:errcheck // Whoever waits gets the error.
	return wait
}

// Read makes a request that changes nothing, and tries again through passing faults.
func Read[T any](ctx context.Context, request func(context.Context) (T, error)) (T, error) {
	return retry(ctx, backoff{first: DefaultTiming().MinPoll, patience: readPatience}, request)
}
