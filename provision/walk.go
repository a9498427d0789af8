package provision

import (
	"sync"
)

// walk visits every id in its own goroutine, as soon as the ids that it waits for are done.
// It returns the visits' errors, in the order of the ids.
func walk(ids []string, waitsFor func(id string) []string, visit func(id string) error) StepErrors {
	done := make(map[string]chan struct{}, len(ids))
	for _, id := range ids {
		done[id] = make(chan struct{})
	}
	errs := make([]error, len(ids))
	var visits sync.WaitGroup
	for i, id := range ids {
		visits.Go(func() {
			defer close(done[id])
			for _, other := range waitsFor(id) {
				<-done[other]
			}
			errs[i] = visit(id)
		})
	}
	visits.Wait()
	var failed StepErrors
	for i, err := range errs {
		if err != nil {
			failed = append(failed, &StepError{ID: ids[i], Err: err})
		}
	}
	return failed
}
