// Package clock turns the time that things take in life into sandbox time.
// It imports only the standard library.
package clock

import (
	"math"
	"time"
)

// Clock is one moment, seen at one speed. A request uses a single Clock, so
// that all it reads and writes agrees on the time.
type Clock struct {
	Now time.Time
	// Speed is how many times faster than life time passes. It may be +Inf.
	Speed float64
}

// Passed reports whether something that began at start, and takes life in the
// real service, is over. Callers store a true answer, because the next process
// to ask may run slower.
func (c Clock) Passed(start time.Time, life time.Duration) bool {
	if life == 0 || math.IsInf(c.Speed, 1) {
		return true
	}
	return c.Now.Sub(start).Seconds()*c.Speed >= life.Seconds()
}

// End is the moment at which something that has Passed came to its end. What
// follows is timed from there, not from when somebody first looked.
func (c Clock) End(start time.Time, life time.Duration) time.Time {
	return start.Add(time.Duration(float64(life) / c.Speed))
}
