package state

import "time"

// Suspend makes it look as if the writer's machine had slept since its last write, which only the wall clock shows.
func (j *Journal) Suspend(duration time.Duration) {
	w := j.sink.(*runWriter)
	w.mu.Lock()
	defer w.mu.Unlock()
	w.renewed.wall = w.renewed.wall.Add(-duration)
}
