package state_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/shiftwiz/shiftwiz/state"
	"github.com/shiftwiz/shiftwiz/state/storetest"
)

// place is a directory or a bucket.
type place struct {
	dir, bucket string
	store       *storetest.Memory
}

func newPlace(t *testing.T, kind string) place {
	if kind == "local" {
		return place{dir: t.TempDir()}
	}
	return place{bucket: kind, store: &storetest.Memory{}}
}

// home is that of a new process.
func (p place) home(t *testing.T, intercept storetest.Interceptor) state.Home {
	if p.store == nil {
		return state.InDirectory(p.dir)
	}
	m := newMachine(t, p.bucket, p.store)
	m.Intercept(intercept)
	return m.Home
}

func (p place) create(t *testing.T, runID string) {
	home := p.home(t, nil)
	must(0, home.Adopt("prod", 0, map[string]state.Secret{"password": state.NewSecret("password of " + runID)},
		[]state.Record{storetest.Begin("prod", runID), storetest.Node("a", state.Done), storetest.End(state.PhaseReady)}))
	must(0, home.MarkExported(must(home.Read("prod")), "hcl"))
}

// writable returns the id of the run if a writer can open it. That run must be complete.
func (p place) writable(t *testing.T) string {
	home := p.home(t, nil)
	j, err := home.Open("prod")
	if errors.Is(err, state.ErrMoved) {
		return ""
	}
	run := must(j, err).Run()
	if must(0, j.Close()); run.Seq > 0 && (must(home.Secret("prod", "password")).Reveal() != "password of "+run.RunID ||
		must(home.Exported(run)) != "hcl" || !run.Nodes["a"].Live()) {
		t.Errorf("the run in %s is incomplete", home)
	}
	return run.RunID
}

func (p place) hasSecrets(t *testing.T) bool {
	return len(p.home(t, nil).SecretNames("prod")) > 0 || p.store != nil && len(p.store.Mentions("password of")) > 0
}

// interruptedMoves calls the test after a move that was cut off before or after each of its writes.
func interruptedMoves(t *testing.T, test func(t *testing.T, from, to place)) {
	for _, kinds := range [][2]string{{"local", "team"}, {"team", "local"}, {"team", "other"}} {
		for at, finished := int32(2), false; !finished; at++ {
			t.Run(fmt.Sprint(kinds[0], "-", kinds[1], "-", at), func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) {
					from, to := newPlace(t, kinds[0]), newPlace(t, kinds[1])
					from.create(t, "moved")
					var writes atomic.Int32
					cutOff := func(r storetest.Request, send func() error) error {
						if writes.Load() >= at/2 {
							return storetest.ErrDown
						}
						if !r.Writes() || writes.Add(1) < at/2 {
							return send()
						}
						if at%2 == 1 {
							must(0, send())
						}
						return storetest.ErrDown
					}
					err := state.Move(t.Context(), "prod", from.home(t, cutOff), to.home(t, cutOff))
					if finished = writes.Load() < at/2; finished {
						expect(t, err, nil)
					}
					time.Sleep(time.Minute)
					test(t, from, to)
				})
			})
		}
	}
}

func move(t *testing.T, from, to place) error {
	return state.Move(t.Context(), "prod", from.home(t, nil), to.home(t, nil))
}

func TestAnInterruptedMoveCanBeRepeated(t *testing.T) {
	t.Parallel()
	interruptedMoves(t, func(t *testing.T, from, to place) {
		if from.writable(t) != "" && to.writable(t) != "" {
			t.Error("both copies are writable")
		}
		if expect(t, move(t, from, to), nil); from.writable(t) != "" || to.writable(t) != "moved" || from.hasSecrets(t) {
			t.Error("the move did not finish")
		}
	})
}

func TestAnInterruptedMoveNeverMakesASecondCopy(t *testing.T) {
	t.Parallel()
	interruptedMoves(t, func(t *testing.T, from, to place) {
		third := newPlace(t, "third")
		// Each of these may be refused, depending on how far the move has come.
		for _, step := range [][2]place{{to, third}, {from, third}, {from, to}, {to, from}} {
			if err := move(t, step[0], step[1]); err != nil && !errors.Is(err, state.ErrMoved) && !errors.Is(err, state.ErrNotFound) {
				t.Fatal(err)
			}
		}
		if copies := from.writable(t) + to.writable(t) + third.writable(t); copies != "moved" {
			t.Errorf("the writable copies are %q", copies)
		}
	})
}

func TestAMoveGivesWayToARunThatAppearsAtTheDestination(t *testing.T) {
	t.Parallel()
	interruptedMoves(t, func(t *testing.T, from, to place) {
		if to.home(t, nil).Has("prod") {
			return
		}
		to.create(t, "theirs")
		if expect(t, move(t, from, to), state.ErrCannotMove); from.writable(t) != "moved" || to.writable(t) != "theirs" {
			t.Error("a run was lost")
		}
	})
}

func TestAMovedJournalHasAFormatThatEarlierReleasesRefuse(t *testing.T) {
	from := newPlace(t, "local")
	from.create(t, "moved")
	expect(t, move(t, from, newPlace(t, "team")), nil)
	if text := must(os.ReadFile(filepath.Join(from.dir, "runs", "prod", "journal.jsonl"))); !strings.HasPrefix(string(text), `{"v":2,`) {
		t.Errorf("the journal is %s", text)
	}
}

func TestATypedSecretIsFoundByThePathOfAnySystem(t *testing.T) {
	for path, want := range map[string]string{
		"/home/ann/.local/state/shiftwiz/runs/shop+eu/secrets/typed-abc-1":   "shop.eu typed-abc-1",
		`C:\Users\ann\shiftwiz\shared\team-12\runs\con+\secrets\typed-abc-2`: "con typed-abc-2",
		"/home/ann/runs/shop/secrets/mark-key":                               " ",
		"/home/ann/secrets/typed-abc-1":                                      " ",
	} {
		if run, name, ok := state.TypedSecret(path); run+" "+name != want || ok != (want != " ") {
			t.Errorf("%s gives %q, %q and %t", path, run, name, ok)
		}
	}
}
