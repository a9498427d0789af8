// Package clock converts the durations of real operations to sandbox time. It imports only the standard library.
package clock

import (
	"math"
	"time"
)

// Clock is a point in time and a speed. A request uses a single Clock, so that all of its reads and writes agree on the time.
type Clock struct {
	Now time.Time
	// Speed is how many times faster than real time the sandbox runs. It may be +Inf.
	Speed float64
}

// Passed reports whether an operation that began at start, and takes realTime in the real service, has finished. Callers
// store a true result, because the next process may run at a lower speed.
func (c Clock) Passed(start time.Time, realTime time.Duration) bool {
	if realTime == 0 || math.IsInf(c.Speed, 1) {
		return true
	}
	return c.Now.Sub(start).Seconds()*c.Speed >= realTime.Seconds()
}

// End returns the time at which a finished operation ended. The next operation is timed from there, not from the first
// request that noticed the end.
func (c Clock) End(start time.Time, realTime time.Duration) time.Time {
	return start.Add(time.Duration(float64(realTime) / c.Speed))
}
