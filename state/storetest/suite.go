package storetest

import (
	"errors"
	"testing"

	"github.com/shiftwiz/shiftwiz/state"
)

// pair is two processes that use the same storage. The links are nil for a directory.
type pair struct {
	*testing.T
	a, b         state.Home
	linkA, linkB *Link
}

type testCase struct {
	name string
	run  func(pair)
}

// OnDirectory runs the suite on a local directory.
func OnDirectory(t *testing.T) {
	for _, c := range homeCases {
		t.Run(c.name, func(t *testing.T) {
			dir := t.TempDir()
			c.run(pair{T: t, a: state.InDirectory(dir), b: state.InDirectory(dir)})
		})
	}
}

// OnStore runs the suite on shared state, with the tests of leases. Each call of newStore must return an empty folder of private storage.
// No test waits for a lease to lapse.
func OnStore(t *testing.T, newStore func(*testing.T) state.ObjectStore) {
	for _, cases := range [][]testCase{homeCases, leaseCases} {
		for _, c := range cases {
			t.Run(c.name, func(t *testing.T) {
				store := newStore(t)
				p := pair{T: t, linkA: &Link{ObjectStore: store}, linkB: &Link{ObjectStore: store}}
				p.a, p.b = NewHome(t, "suite", p.linkA), NewHome(t, "suite", p.linkB)
				c.run(p)
			})
		}
	}
}

// NewHome returns a new machine's Home on a store, under the URL s3://bucket.
func NewHome(t *testing.T, bucket string, store state.ObjectStore) state.Home {
	return state.Shared(t.Context(), t.TempDir(), state.Location{Service: state.S3, Bucket: bucket}, store)
}

// Begin returns a record that begins an apply.
func Begin(name, runID string) state.Record {
	return state.Record{Begin: &state.Begin{Operation: state.Apply, Name: name, RunID: runID}}
}

// Node returns a record of a node.
func Node(id string, stage state.Stage) state.Record {
	return state.Record{Node: &state.Node{ID: id, Stage: stage}}
}

// End returns a record that ends an operation.
func End(phase state.Phase) state.Record { return state.Record{End: &state.End{Phase: phase}} }

func (p pair) ok(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

func (p pair) fails(err, want error) {
	p.Helper()
	if !errors.Is(err, want) {
		p.Fatalf("got the error %v, want %v", err, want)
	}
}

// open begins the run prod, or another operation of it.
func (p pair) open(home state.Home) *state.Journal {
	p.Helper()
	j, err := home.Open("prod")
	p.ok(err)
	// Some tests have ended with a lost lease, and the others have checked Close themselves.
	p.Cleanup(func() { _ = j.Close() })
	p.ok(j.Append(Begin("prod", "id")))
	return j
}

// ready leaves the run prod with three records and a password.
func (p pair) ready(home state.Home) *state.Run {
	p.Helper()
	j := p.open(home)
	p.save(home, "password", "first")
	p.ok(errors.Join(j.Append(Node("a", state.Done), End(state.PhaseReady)), j.Close()))
	return j.Run()
}

func (p pair) read(home state.Home) *state.Run {
	p.Helper()
	run, err := home.Read("prod")
	p.ok(err)
	return run
}

func (p pair) save(home state.Home, name, text string) {
	p.Helper()
	_, err := home.SaveSecret("prod", name, state.NewSecret(text))
	p.ok(err)
}

func (p pair) expectSecret(home state.Home, name, want string) {
	p.Helper()
	got, err := home.Secret("prod", name)
	if p.ok(err); got.Reveal() != want {
		p.Fatalf("the secret %s is %q, want %q", name, got.Reveal(), want)
	}
}

func (p pair) expectExport(home state.Home, run *state.Run, want string) {
	p.Helper()
	got, err := home.Exported(run)
	if p.ok(err); got != want {
		p.Fatalf("the export is %q, want %q", got, want)
	}
}

// expectObjects counts the objects of secrets in shared storage.
func (p pair) expectObjects(want int) {
	p.Helper()
	if p.linkA == nil {
		return
	}
	infos, err := p.linkA.ObjectStore.List(p.Context(), "secrets/")
	if p.ok(err); len(infos) != want {
		p.Fatalf("the secrets' objects are %v, want %d", infos, want)
	}
}
