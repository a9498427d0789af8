package provision

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/shiftwiz/shiftwiz/state"
)

// fakeKind is a resource that appears some time after its create, and becomes ready later still.
// The tests run on synctest's clock, so their minutes take no time.
type fakeKind struct {
	hidden, pending time.Duration
	// reply is what a create answers, once it has taken effect.
	reply func() error

	mu   sync.Mutex
	made []time.Time
}

func (*fakeKind) Name() string { return "thing" }

func (*fakeKind) Traits() Traits { return Traits{NonIdempotent: true} }

func (k *fakeKind) Observe(context.Context, Op[None], None) (Observation[None], error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	switch {
	case len(k.made) == 0 || time.Since(k.made[0]) < k.hidden:
		return Observation[None]{}, nil
	case time.Since(k.made[0]) < k.pending:
		return Observation[None]{Status: Pending}, nil
	default:
		return Observation[None]{Status: Ready}, nil
	}
}

func (k *fakeKind) Create(context.Context, Op[None], None) (Observation[None], error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.made = append(k.made, time.Now())
	if k.reply != nil {
		return Observation[None]{Status: Pending}, k.reply()
	}
	return Observation[None]{Status: Pending}, nil
}

func (k *fakeKind) Delete(context.Context, Op[None], None) (bool, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.made = k.made[1:]
	return true, nil
}

type bench struct {
	*Engine
	graph   *Graph
	home    state.Home
	journal *state.Journal
	events  *Stream
}

func onBench(t *testing.T, test func(*testing.T, bench)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		b := bench{graph: &Graph{}, home: state.InDirectory(t.TempDir()), events: NewStream()}
		b.Engine = &Engine{RunID: "id", Timing: DefaultTiming(), Kinds: Registry{},
			Guard: func(context.Context, string, []string) (string, error) { return "", nil }}
		var err error
		if b.journal, err = b.home.Open("r"); err != nil {
			t.Fatal(err)
		}
		// Nothing reads the events until the end, so every test also shows that a consumer cannot block the engine.
		defer func() {
			b.events.Close()
			for event := range b.events.Events() {
				if event.Step == nil {
					t.Errorf("unexpected %+v", event)
				}
			}
			if err := b.journal.Close(); err != nil {
				t.Error(err)
			}
		}()
		test(t, b)
	})
}

func (b bench) add(id string, k *fakeKind, after ...string) *fakeKind {
	Add(b.graph, Node{ID: id}, k, Given(None{}, after...))
	b.Kinds[MainScope] = append(b.Kinds[MainScope], Drive(k))
	return k
}

func (b bench) apply(ctx context.Context) error {
	return b.Apply(ctx, b.Plan(ctx, b.graph, b.journal.Run()), b.journal, b.events)
}

func TestANodeStartsWhenItsOwnInputsAreReady(t *testing.T) {
	onBench(t, func(t *testing.T, b bench) {
		start := time.Now()
		b.add("slow", &fakeKind{pending: 40 * time.Minute})
		b.add("quick", &fakeKind{pending: time.Minute})
		afterQuick, afterSlow := b.add("a", &fakeKind{}, "quick"), b.add("b", &fakeKind{}, "slow")
		if err := b.apply(t.Context()); err != nil {
			t.Fatal(err)
		}
		if got := afterQuick.made[0].Sub(start); got < time.Minute || got > 63*time.Second {
			t.Errorf("a minute's wait was noticed after %s, want within a twentieth", got)
		}
		if got := afterSlow.made[0].Sub(start); got < 40*time.Minute || got > 40*time.Minute+15*time.Second {
			t.Errorf("40 minutes' wait was noticed after %s, want within 15 s", got)
		}
	})
}

func TestTheIntentIsInTheFileBeforeTheCreate(t *testing.T) {
	onBench(t, func(t *testing.T, b bench) {
		var stage state.Stage
		b.add("a", &fakeKind{reply: func() error {
			run, err := b.home.Read("r")
			if err == nil {
				stage = run.Nodes["a"].Stage
			}
			return err
		}})
		if err := b.apply(t.Context()); err != nil || stage != state.Intended {
			t.Errorf("the journal said %q; %v", stage, err)
		}
	})
}

func TestAStaleReadAfterALostReplyCreatesNoDuplicate(t *testing.T) {
	onBench(t, func(t *testing.T, b bench) {
		k := b.add("a", &fakeKind{hidden: 10 * time.Second, reply: func() error { return &Fault{Class: Transient} }})
		if err := b.apply(t.Context()); err != nil || len(k.made) != 1 {
			t.Errorf("made %d; %v", len(k.made), err)
		}
	})
}

func TestAStaleReadInADestroyLeavesNoOrphan(t *testing.T) {
	onBench(t, func(t *testing.T, b bench) {
		ctx, stop := context.WithCancel(t.Context())
		k := b.add("a", &fakeKind{hidden: 10 * time.Second, reply: func() error { stop(); return ctx.Err() }})
		if err := b.apply(ctx); !errors.Is(err, context.Canceled) || len(k.made) != 1 {
			t.Fatalf("made %d; %v", len(k.made), err)
		}
		if err := b.Destroy(t.Context(), b.journal, b.events); err != nil || len(k.made) != 0 {
			t.Errorf("%d left; %v", len(k.made), err)
		}
	})
}

func TestAnInterruptedStepHasNotFailed(t *testing.T) {
	onBench(t, func(t *testing.T, b bench) {
		left := errors.New("the user left")
		ctx, stop := context.WithCancelCause(t.Context())
		b.add("a", &fakeKind{reply: func() error { stop(left); return errors.New("connection closed") }})
		if err := b.apply(ctx); !errors.Is(err, left) {
			t.Errorf("got %v", err)
		}
	})
}

func TestAResourceThatSomeoneElseCreatedFirstIsNeverClaimed(t *testing.T) {
	onBench(t, func(t *testing.T, b bench) {
		k := b.add("a", &fakeKind{reply: func() error { return &Fault{Class: Conflict} }})
		if _, refused := errors.AsType[*Refusal](b.apply(t.Context())); !refused {
			t.Errorf("the apply was not refused")
		}
		if err := b.Destroy(t.Context(), b.journal, b.events); err != nil || len(k.made) != 1 {
			t.Errorf("the other's resource was deleted; %v", err)
		}
	})
}

func TestRetriesHonourRetryAfterAndEnd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start, tries := time.Now(), 0
		_, err := Read(t.Context(), func(context.Context) (None, error) {
			tries++
			return None{}, &Fault{Class: Throttled, RetryAfter: 50 * time.Second}
		})
		if !Is(err, Throttled) || tries != 4 || time.Since(start) != 150*time.Second {
			t.Errorf("%d tries in %s; %v", tries, time.Since(start), err)
		}
	})
}

func TestEachFaultClassHasItsOwnRetryTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		faults := []error{&Fault{Class: Throttled, RetryAfter: time.Minute}, &Fault{}, &Fault{}, &Fault{}, &Fault{}, nil}
		_, err := Read(t.Context(), func(context.Context) (None, error) {
			next := faults[0]
			faults = faults[1:]
			return None{}, next
		})
		if err != nil {
			t.Errorf("gave up with %d answers to go", len(faults))
		}
	})
}

func TestALimiterBoundsRequestsAndSlowsUnderThrottling(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		limiter := NewLimiter("s", slog.New(slog.DiscardHandler))
		var inFlight atomic.Int32
		var all sync.WaitGroup
		for range 40 {
			all.Go(func() {
				err := limiter.Pass(t.Context(), "hang", func(ctx context.Context) error {
					inFlight.Add(1)
					<-ctx.Done()
					return ctx.Err()
				})
				if !errors.Is(err, context.DeadlineExceeded) {
					t.Errorf("a request with no reply gave %v", err)
				}
			})
		}
		if synctest.Wait(); inFlight.Load() != 16 {
			t.Errorf("%d requests are in flight", inFlight.Load())
		}
		all.Wait()
		start := time.Now()
		for range 10 {
			_ = limiter.Pass(t.Context(), "busy", func(context.Context) error { return &Fault{Class: Throttled} })
		}
		if took := time.Since(start); took < 500*time.Millisecond {
			t.Errorf("ten throttled requests went out in %s", took)
		}
	})
}

func TestALimiterSendsNothingOnceTheRunIsStopped(t *testing.T) {
	limiter, stopped := NewLimiter("s", slog.New(slog.DiscardHandler)), errors.New("stopped")
	ctx, stop := context.WithCancelCause(t.Context())
	stop(stopped)
	sent := 0
	// A select picks at random among the cases that are ready, so one try proves little.
	for range 200 {
		if err := limiter.Pass(ctx, "create", func(context.Context) error { sent++; return nil }); !errors.Is(err, stopped) {
			t.Fatalf("%d requests went out, and the last gave %v", sent, err)
		}
	}
}
