package state_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/shiftwiz/shiftwiz/state"
	"github.com/shiftwiz/shiftwiz/state/storetest"
)

// twoMachines runs a test on the simulated clock.
func twoMachines(t *testing.T, test func(t *testing.T, a, b machine, store *storetest.Memory)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		store := &storetest.Memory{}
		test(t, newMachine(t, "team", store), newMachine(t, "team", store), store)
	})
}

// pause holds the machine's requests until the returned function is called.
func (m machine) pause() (resume func()) {
	resumed := make(chan struct{})
	m.Intercept(func(_ storetest.Request, send func() error) error {
		<-resumed
		return send()
	})
	return func() { close(resumed) }
}

func TestALivingWriterKeepsItsLease(t *testing.T) {
	twoMachines(t, func(t *testing.T, a, b machine, _ *storetest.Memory) {
		j := a.begin()
		a.Requests()
		for range 100 {
			time.Sleep(6 * time.Second)
			expect(t, b.CheckFree("prod"), state.ErrBusy)
			expect(t, j.Confirm(), nil)
		}
		// Each minute has six renewals and a privacy check.
		if requests := len(a.Requests()); requests > 70 {
			t.Errorf("%d requests in ten minutes", requests)
		}
		expect(t, j.Close(), nil)
	})
}

func TestAWriterWithoutStorageStopsBeforeItsLeaseLapses(t *testing.T) {
	twoMachines(t, func(t *testing.T, a, b machine, _ *storetest.Memory) {
		j, began := a.begin(), time.Now()
		a.Intercept(down)
		<-j.Held().Done()
		stopped := time.Since(began)
		expect(t, j.Confirm(), state.ErrUnreachable)
		expect(t, j.Append(storetest.Node("a", state.Intended)), state.ErrUnreachable)
		expect(t, j.Close(), state.ErrUnreachable)
		for b.Busy("prod") {
			time.Sleep(100 * time.Millisecond)
		}
		if lapsed := time.Since(began); lapsed > time.Minute || lapsed < stopped+15*time.Second {
			t.Errorf("the writer stopped after %s, and its lease lapsed after %s", stopped, lapsed)
		}
	})
}

func TestAPausedWriterContinuesOnlyIfNobodyTookOver(t *testing.T) {
	for _, want := range []error{nil, state.ErrLeaseLost} {
		twoMachines(t, func(t *testing.T, a, b machine, _ *storetest.Memory) {
			j, resume := a.begin(), a.pause()
			time.Sleep(5 * time.Minute)
			if want != nil {
				expect(t, b.begin().Close(), nil)
			}
			confirmed := make(chan error, 1)
			go func() { confirmed <- j.Confirm() }()
			if synctest.Wait(); len(confirmed) > 0 {
				t.Fatal("an overdue lease was confirmed without a write")
			}
			resume()
			expect(t, <-confirmed, want)
			expect(t, j.Close(), want)
		})
	}
}

func TestTheNextWriterAssumesThatAnOpenIntentWasSentLate(t *testing.T) {
	twoMachines(t, func(t *testing.T, a, b machine, _ *storetest.Memory) {
		j, intended := a.begin(), time.Now()
		expect(t, j.Append(state.Record{Node: &state.Node{ID: "a", Stage: state.Intended, Sent: intended}}), nil)
		time.Sleep(65 * time.Second)
		a.Intercept(down)
		time.Sleep(time.Hour)
		planned := must(b.Read("prod"))
		next := must(b.Open("prod"))
		expect(t, next.Close(), nil)
		for _, run := range []*state.Run{planned, next.Run(), must(b.Read("prod"))} {
			// The last renewal was after a minute, and the writer relied on it for 30 s.
			if late := run.Nodes["a"].Sent.Sub(intended); late != 90*time.Second || run.Seq != planned.Seq {
				t.Errorf("record %d has it sent %s after the intent", run.Seq, late)
			}
		}
	})
}

func TestADelayedAttemptIsNotATakeover(t *testing.T) {
	for _, delay := range []time.Duration{0, 10 * time.Millisecond, 30 * time.Millisecond, 90 * time.Millisecond, 5 * time.Second} {
		twoMachines(t, func(t *testing.T, a, b machine, _ *storetest.Memory) {
			a.Latency = 40 * time.Millisecond
			j := a.begin()
			var late sync.WaitGroup
			a.Intercept(func(_ storetest.Request, send func() error) error {
				a.Intercept(nil)
				late.Go(func() { time.Sleep(delay); _ = send() })
				return storetest.ErrDown
			})
			expect(t, errors.Join(j.Append(storetest.Node("a", state.Done)), j.Append(storetest.Node("b", state.Done))), nil)
			late.Wait()
			if expect(t, j.Close(), nil); must(b.Read("prod")).Seq != 3 {
				t.Errorf("the run is %+v", must(b.Read("prod")))
			}
		})
	}
}

func TestAReleaseWhoseReplyIsLostCountsAlthoughTheNextWriterHasStarted(t *testing.T) {
	twoMachines(t, func(t *testing.T, a, b machine, _ *storetest.Memory) {
		j := a.begin()
		var next *state.Journal
		a.Intercept(func(_ storetest.Request, send func() error) error {
			a.Intercept(nil)
			must(0, send())
			next = b.begin()
			return storetest.ErrDown
		})
		expect(t, errors.Join(j.Note(storetest.End(state.PhaseReady)), j.Close()), nil)
		expect(t, next.Close(), nil)
	})
}

func TestConcurrentAppendsShareAWriteAndANoteFollowsSoon(t *testing.T) {
	twoMachines(t, func(t *testing.T, a, b machine, _ *storetest.Memory) {
		a.Latency = 100 * time.Millisecond
		j := a.begin()
		a.Requests()
		var all sync.WaitGroup
		for i := range 20 {
			all.Go(func() { must(0, j.Append(storetest.Node(fmt.Sprint(i), state.Intended))) })
		}
		all.Wait()
		expect(t, j.Note(storetest.Node("noted", state.Done)), nil)
		if requests := a.Requests(); len(requests) != 1 {
			t.Errorf("sent %v", requests)
		}
		if time.Sleep(1200 * time.Millisecond); len(must(b.Read("prod")).Nodes) != 21 {
			t.Error("the note was not stored")
		}
		expect(t, j.Close(), nil)
	})
}

func TestALockCoversTheRecordsOfItsHolderAndLapses(t *testing.T) {
	twoMachines(t, func(t *testing.T, a, b machine, _ *storetest.Memory) {
		j, release := a.begin(), must(a.Exclusive(t.Context(), "key"))
		expect(t, j.Note(storetest.Node("created", state.Created)), nil)
		release()
		release = must(b.Exclusive(t.Context(), "key"))
		if !must(b.Read("prod")).Nodes["created"].Live() {
			t.Error("the next holder does not see the record")
		}
		release()

		release = must(a.Exclusive(t.Context(), "key"))
		resume, began := a.pause(), time.Now()
		if must(b.Exclusive(t.Context(), "key"))(); time.Since(began) > time.Minute {
			t.Errorf("the lock lapsed after %s", time.Since(began))
		}
		resume()
		// Nobody has taken the run, but its next request may depend on the lock.
		expect(t, j.Confirm(), state.ErrLeaseLost)
		release()
		expect(t, j.Close(), state.ErrLeaseLost)
	})
}

func TestNothingLooksAbsentWhileTheStorageIsDown(t *testing.T) {
	twoMachines(t, func(t *testing.T, a, b machine, _ *storetest.Memory) {
		j := a.begin()
		must(a.SaveSecret("prod", "password", state.NewSecret("text")))
		expect(t, j.Close(), nil)
		b.Intercept(func(r storetest.Request, send func() error) error {
			if strings.HasPrefix(r.Key, "secrets/") {
				return storetest.ErrDown
			}
			return send()
		})
		_, one := b.Secret("prod", "password")
		_, all := b.Secrets("prod")
		b.Intercept(down)
		_, read := b.Read("prod")
		_, _, list := b.ReadAll()
		_, mark := b.Exported(j.Run())
		for _, err := range []error{one, all, read, list, mark, b.CheckFree("prod")} {
			expect(t, err, state.ErrUnreachable)
		}
		if !b.Has("prod") || !b.Busy("prod") {
			t.Error("the run looks absent or free")
		}
	})
}

func TestAnObjectThatCannotBeDecodedIsNeverReplaced(t *testing.T) {
	const id = `"write":"aaaaaaaaaaaaaaaaaaaaaaaaaa-1"`
	for body, want := range map[string]string{
		"":                                       "damaged",
		`{"format":2,"secrets":[]}`:              "upgrade shiftwiz",
		`{"format":1,` + id + `,"retired":[""]}`: "damaged",
		`{"format":1,` + id + "}\n{}\n{}\n":      "the journal in s3://team/runs/prod.jsonl is damaged at line 1",
	} {
		twoMachines(t, func(t *testing.T, a, _ machine, store *storetest.Memory) {
			must(store.Put(t.Context(), "runs/prod.jsonl", []byte(body), ""))
			_, read := a.Read("prod")
			_, open := a.Open("prod")
			_, after, _ := store.Get(t.Context(), "runs/prod.jsonl")
			_, journal, _ := strings.Cut(body, "\n")
			for _, err := range []error{read, open, a.Forget("prod", 0)} {
				kept := string(after) == body || journal != "" && strings.HasSuffix(string(after), journal)
				if !strings.Contains(fmt.Sprint(err), want) || !kept {
					t.Errorf("%q gives %v, and becomes %q", body, err, after)
				}
			}
		})
	}
}

func TestAnOversizedObjectIsRefused(t *testing.T) {
	twoMachines(t, func(t *testing.T, a, _ machine, store *storetest.Memory) {
		must(store.Put(t.Context(), "runs/prod.jsonl", make([]byte, state.MaxObjectSize+1), ""))
		_, err := a.Open("prod")
		expect(t, err, state.ErrStorageRefused)
	})
}

func TestTheSecretsOfAKilledWriterArePurged(t *testing.T) {
	for name, purge := range map[string]func(machine) error{
		"destroy":          func(m machine) error { return m.DropSecrets("prod") },
		"repeated destroy": func(m machine) error { return m.PurgeStraySecrets("prod") },
	} {
		twoMachines(t, func(t *testing.T, a, b machine, store *storetest.Memory) {
			a.begin()
			a.Intercept(func(_ storetest.Request, send func() error) error {
				a.Intercept(down)
				return send()
			})
			_, err := a.SaveSecret("prod", "password", state.NewSecret("hunter2"))
			if expect(t, err, state.ErrUnreachable); len(store.Mentions("hunter2")) != 1 {
				t.Fatal("the secret was not stored")
			}
			time.Sleep(time.Minute)
			if expect(t, purge(b), nil); len(store.Mentions("hunter2")) > 0 {
				t.Errorf("the %s left %v", name, store.Mentions("hunter2"))
			}
		})
	}
}

func TestARunThatCannotBeReadHidesNoOther(t *testing.T) {
	twoMachines(t, func(t *testing.T, a, b machine, _ *storetest.Memory) {
		expect(t, errors.Join(a.begin().Close(), a.Adopt("other", 0, nil, []state.Record{storetest.Begin("other", "id")})), nil)
		b.Intercept(func(r storetest.Request, send func() error) error {
			if r.Key == "runs/other.jsonl" {
				return storetest.ErrDown
			}
			return send()
		})
		home, names, err := b.ReadAll()
		expect(t, err, nil)
		_, err = home.Read("other")
		if expect(t, err, state.ErrUnreachable); !strings.Contains(err.Error(), "runs/other.jsonl") {
			t.Errorf("the error does not name the run: %v", err)
		}
		if len(names) != 2 || must(home.Read("prod")).Seq != 1 {
			t.Errorf("the runs are %v", names)
		}
	})
}

func TestAReaderWaitsForALockAndWritesNothing(t *testing.T) {
	twoMachines(t, func(t *testing.T, a, b machine, _ *storetest.Memory) {
		began := time.Now()
		time.AfterFunc(time.Minute, must(a.Exclusive(t.Context(), "key")))
		must(b.ExclusiveToRead(t.Context(), "key"))()
		if time.Since(began) < time.Minute || slices.ContainsFunc(b.Requests(), storetest.Request.Writes) {
			t.Errorf("waited for %s, or wrote to the storage", time.Since(began))
		}
	})
}

func TestAPollReadsOnlyWhatHasChanged(t *testing.T) {
	twoMachines(t, func(t *testing.T, a, b machine, _ *storetest.Memory) {
		expect(t, a.Adopt("other", 0, nil, []state.Record{storetest.Begin("other", "id")}), nil)
		j := a.begin()
		_, _, _ = b.ReadAll()
		expect(t, j.Append(storetest.Node("a", state.Done)), nil)
		b.Requests()
		home, names, err := b.ReadAll()
		expect(t, err, nil)
		if len(names) != 2 || must(home.Read("prod")).Seq != 2 || !home.Busy("prod") || home.Busy("other") || home.Has("absent") {
			t.Errorf("the snapshot of %v is wrong", names)
		}
		if got, want := fmt.Sprint(b.Requests()), "[{List runs/} {Get runs/prod.jsonl}]"; got != want {
			t.Errorf("sent %s, want %s", got, want)
		}
		expect(t, j.Close(), nil)
	})
}

func TestAnInterruptedCommandStillRecordsItsEnd(t *testing.T) {
	twoMachines(t, func(t *testing.T, _, b machine, store *storetest.Memory) {
		ctx, interrupt := context.WithCancel(t.Context())
		link := &storetest.Link{ObjectStore: store}
		j := machine{state.Shared(ctx, t.TempDir(), state.Location{Service: state.S3, Bucket: "team"}, link), link}.begin()
		interrupt()
		link.Intercept(func(storetest.Request, func() error) error {
			link.Intercept(nil)
			return storetest.ErrDown
		})
		if expect(t, errors.Join(j.Note(storetest.End(state.PhaseInterrupted)), j.Close()), nil); b.Busy("prod") {
			t.Error("the lease was not released")
		}
	})
}
