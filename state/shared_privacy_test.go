package state_test

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/shiftwiz/shiftwiz/state"
	"github.com/shiftwiz/shiftwiz/state/storetest"
)

// checksFail returns an interceptor that fails every privacy check.
func checksFail(err error) storetest.Interceptor {
	return func(r storetest.Request, send func() error) error {
		if r.Call == "CheckPrivate" {
			return err
		}
		return send()
	}
}

func TestNothingIsWrittenUnlessTheStorageIsKnownToBePrivate(t *testing.T) {
	for check, read := range map[error]error{state.ErrPublicStorage: state.ErrPublicStorage, state.ErrStorageRefused: state.ErrNotFound} {
		twoMachines(t, func(t *testing.T, a, _ machine, _ *storetest.Memory) {
			a.Intercept(checksFail(check))
			_, err := a.Read("prod")
			expect(t, err, read)
			_, open := a.Open("prod")
			_, save := a.SaveSecret("prod", "password", state.NewSecret("text"))
			_, lock := a.Exclusive(t.Context(), "key")
			for _, err := range []error{open, save, lock} {
				expect(t, err, check)
				if errors.Is(err, state.ErrUnreachable) || slices.ContainsFunc(a.Requests(), storetest.Request.Writes) {
					t.Errorf("wrote to the storage, or got %v", err)
				}
			}
		})
	}
}

func TestStorageThatBecomesPublicGetsNoMoreWrites(t *testing.T) {
	for name, write := range map[string]func(machine, *state.Journal) error{
		"a secret": func(m machine, _ *state.Journal) error {
			_, err := m.SaveSecret("prod", "password", state.NewSecret("text"))
			return err
		},
		"a lease": func(m machine, _ *state.Journal) error {
			return m.Adopt("other", 0, nil, []state.Record{storetest.Begin("other", "id")})
		},
		"a record": func(m machine, j *state.Journal) error {
			time.Sleep(time.Minute)
			m.Requests()
			return j.Append(storetest.Node("a", state.Intended))
		},
	} {
		twoMachines(t, func(t *testing.T, a, _ machine, _ *storetest.Memory) {
			j := a.begin()
			time.Sleep(15 * time.Second)
			a.Intercept(checksFail(state.ErrPublicStorage))
			a.Requests()
			err, closed := write(a, j), j.Close()
			if !errors.Is(err, state.ErrPublicStorage) || closed == nil || slices.ContainsFunc(a.Requests(), storetest.Request.Writes) {
				t.Errorf("%s was written, with the error %v", name, err)
			}
		})
	}
}
