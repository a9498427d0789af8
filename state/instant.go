package state

import "time"

// instant is a time on both clocks, because the monotonic clock stops while a laptop is suspended, and the wall clock can be set back.
type instant struct{ monotonic, wall time.Time }

func thisInstant() instant {
	now := time.Now()
	return instant{now, now.Round(0)}
}

func (i instant) age() time.Duration { return max(time.Since(i.monotonic), time.Since(i.wall)) }
