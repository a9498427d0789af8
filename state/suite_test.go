package state_test

import (
	"errors"
	"testing"

	"github.com/shiftwiz/shiftwiz/state"
	"github.com/shiftwiz/shiftwiz/state/storetest"
)

func TestTheDirectoryPassesTheStorageSuite(t *testing.T) {
	t.Parallel()
	storetest.OnDirectory(t)
}

func TestMemoryPassesTheStorageSuite(t *testing.T) {
	t.Parallel()
	storetest.OnStore(t, func(*testing.T) state.ObjectStore { return &storetest.Memory{} })
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func expect(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("got the error %v, want %v", err, want)
	}
}

// machine is a process with its own directory and connection.
type machine struct {
	state.Home
	*storetest.Link
}

func newMachine(t *testing.T, bucket string, store state.ObjectStore) machine {
	link := &storetest.Link{ObjectStore: store}
	return machine{storetest.NewHome(t, bucket, link), link}
}

// begin opens the run prod, and begins an apply.
func (m machine) begin() *state.Journal {
	j := must(m.Open("prod"))
	must(0, j.Append(storetest.Begin("prod", "id")))
	return j
}

func down(storetest.Request, func() error) error { return storetest.ErrDown }
