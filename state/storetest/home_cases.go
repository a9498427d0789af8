package storetest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/shiftwiz/shiftwiz/state"
)

// homeCases hold for every backend.
var homeCases = []testCase{
	{"a new home is empty", pair.empty},
	{"an append is read at once", pair.appends},
	{"there is one writer", pair.oneWriter},
	{"concurrent appends are all stored", pair.concurrentAppends},
	{"names ignore letter case", pair.names},
	{"secrets are saved, replaced and dropped", pair.secrets},
	{"a large journal is compacted", pair.compaction},
	{"adopt needs an unchanged run", pair.adopt},
	{"an export is marked", pair.export},
	{"forget removes a run", pair.forget},
	{"a lock has one holder", pair.exclusive},
	{"a run moves out and back", pair.move},
}

func (p pair) empty() {
	_, err := p.a.Read("prod")
	p.fails(err, state.ErrNotFound)
	names, err := p.a.Names()
	if p.ok(err); len(names) > 0 || p.a.Has("prod") || p.a.Busy("prod") {
		p.Errorf("the names are %v, or prod exists or is busy", names)
	}
	p.expectSecret(p.a, "password", "")
}

func (p pair) appends() {
	j := p.open(p.a)
	p.ok(j.Append(Node("a", state.Intended)))
	if run := p.read(p.b); run.Seq != 2 || run.Nodes["a"].Stage != state.Intended {
		p.Errorf("after an append, the run is %+v", run)
	}
	p.ok(errors.Join(j.Note(Node("a", state.Created)), j.Sync()))
	if run := p.read(p.b); run.Nodes["a"].Stage != state.Created {
		p.Errorf("after a sync, the run is %+v", run)
	}
	p.ok(errors.Join(j.Note(End(state.PhaseReady)), j.Close()))
	if run := p.read(p.b); run.Seq != 4 || !run.Ended(state.PhaseReady) {
		p.Errorf("after a close, the run is %+v", run)
	}
}

func (p pair) oneWriter() {
	j := p.open(p.a)
	for _, home := range []state.Home{p.a, p.b} {
		p.fails(home.CheckFree("prod"), state.ErrBusy)
	}
	_, err := p.b.Open("PROD")
	p.fails(err, state.ErrBusy)
	other, err := p.b.Open("other")
	p.ok(err)
	p.ok(errors.Join(other.Close(), j.Close(), p.b.CheckFree("prod")))
	if next := p.open(p.b); next.Run().Seq != 2 {
		p.Errorf("the next writer has %+v", next.Run())
	}
}

func (p pair) concurrentAppends() {
	j := p.open(p.a)
	errs := make([]error, 20)
	var all sync.WaitGroup
	for i := range errs {
		all.Go(func() { errs[i] = j.Append(Node(fmt.Sprint(i), state.Intended)) })
	}
	all.Wait()
	if p.ok(errors.Join(errs...)); len(p.read(p.b).Nodes) != len(errs) {
		p.Errorf("the run is %+v", p.read(p.b))
	}
}

func (p pair) names() {
	stamps := map[string]bool{}
	for _, name := range []string{"Shop.(EU)_1", "shop", "a"} {
		p.ok(p.a.Adopt(name, 0, nil, []state.Record{Begin(name, "id")}))
		home, names, err := p.b.ReadAll()
		p.ok(err)
		run, err := home.Read(strings.ToUpper(name))
		if p.ok(err); run.Name != name || !slices.Contains(names, strings.ToLower(name)) || !slices.IsSorted(names) {
			p.Errorf("%s was read as %s, and the names are %v", name, run.Name, names)
		}
		stamps[p.b.Contents().Stamp] = true
	}
	if len(stamps) != 3 {
		p.Errorf("the stamps are %v", stamps)
	}
}

func (p pair) secrets() {
	p.ready(p.a)
	p.expectSecret(p.b, "password", "first")
	j := p.open(p.a)
	p.ok(p.a.SaveSecrets("prod", map[string]state.Secret{"password": state.NewSecret("second"), "key": state.NewSecret("k\x00\n")}))
	p.expectSecret(p.b, "password", "second")
	p.expectSecret(p.b, "key", "k\x00\n")
	p.expectObjects(2)
	p.ok(errors.Join(p.a.DropSecret("prod", "key"), p.a.DropSecret("prod", "absent")))
	if names := p.b.SecretNames("prod"); !slices.Equal(names, []string{"password"}) {
		p.Errorf("the secrets are %v", names)
	}
	p.ok(errors.Join(p.a.DropSecrets("prod"), p.a.DropSecrets("prod"), j.Close()))
	p.expectSecret(p.b, "password", "")
	p.expectObjects(0)
}

func (p pair) compaction() {
	j := p.open(p.a)
	large := state.Record{Node: &state.Node{ID: "a", Stage: state.Done, Note: strings.Repeat("x", 10<<10)}}
	p.ok(errors.Join(j.Append(slices.Repeat([]state.Record{large}, 30)...), j.Close()))
	p.ok(p.open(p.b).Close())
	if run := p.read(p.a); run.Seq != 32 || run.Nodes["a"].Note != large.Node.Note {
		p.Errorf("the run has %d records", run.Seq)
	}
	if p.linkA != nil {
		_, body, err := p.linkA.Get(p.Context(), "runs/prod.jsonl")
		if p.ok(err); len(body) > 20<<10 {
			p.Errorf("the object has %d bytes", len(body))
		}
	}
}

func (p pair) adopt() {
	secrets := map[string]state.Secret{"password": state.NewSecret("adopted")}
	records := []state.Record{Begin("prod", "id"), Node("a", state.Done), End(state.PhaseReady)}
	p.ok(p.a.Adopt("prod", 0, secrets, records))
	p.fails(p.b.Adopt("prod", 0, map[string]state.Secret{"password": state.NewSecret("late")}, records), state.ErrBusy)
	if p.expectSecret(p.b, "password", "adopted"); p.read(p.b).Seq != 3 || p.a.Busy("prod") {
		p.Errorf("the run is busy, or is %+v", p.read(p.b))
	}
}

func (p pair) export() {
	run := p.ready(p.a)
	p.expectExport(p.b, run, "")
	p.ok(p.a.MarkExported(run, "hcl"))
	p.expectExport(p.b, run, "hcl")
	p.expectExport(p.b, &state.Run{Begin: state.Begin{Name: "prod", RunID: "later"}}, "")
	p.ok(p.open(p.b).Close())
	p.fails(p.a.MarkExported(run, "capi"), state.ErrExportNotRecorded)
	p.expectExport(p.b, run, "hcl")
}

func (p pair) forget() {
	run := p.ready(p.a)
	p.ok(p.a.MarkExported(run, "hcl"))
	p.fails(p.b.Forget("prod", run.Seq-1), state.ErrBusy)
	p.expectSecret(p.a, "password", "first")
	p.ok(errors.Join(p.b.Forget("prod", run.Seq), p.b.Forget("prod", 0)))
	_, err := p.a.Read("prod")
	p.fails(err, state.ErrNotFound)
	p.expectSecret(p.a, "password", "")
	p.expectExport(p.a, run, "")
	if p.expectObjects(0); p.a.Has("prod") || p.open(p.a).Run().Seq != 1 {
		p.Error("the name is not free")
	}
}

func (p pair) exclusive() {
	release, err := p.a.Exclusive(p.Context(), "purpose")
	p.ok(err)
	brief, cancel := context.WithTimeout(p.Context(), 50*time.Millisecond)
	defer cancel()
	_, err = p.b.Exclusive(brief, "purpose")
	p.fails(err, context.DeadlineExceeded)
	release()

	var holders atomic.Int32
	var all sync.WaitGroup
	for _, home := range []state.Home{p.a, p.b, p.a, p.b} {
		all.Go(func() {
			release, err := home.Exclusive(p.Context(), "purpose")
			if err != nil {
				p.Error(err)
				return
			}
			defer release()
			defer holders.Add(-1)
			if holders.Add(1) > 1 {
				p.Error("two processes have the lock")
			}
			// A request gives another holder the time to appear.
			home.Has("prod")
		})
	}
	all.Wait()
}

func (p pair) move() {
	run, elsewhere := p.ready(p.a), state.InDirectory(p.TempDir())
	p.ok(p.a.MarkExported(run, "hcl"))
	for _, places := range [][2]state.Home{{p.a, elsewhere}, {elsewhere, p.b}} {
		from, to := places[0], places[1]
		p.ok(errors.Join(state.Move(p.Context(), "prod", from, to), state.Move(p.Context(), "prod", from, to)))
		if got := p.read(to); got.Seq != run.Seq || !got.Ended(state.PhaseReady) {
			p.Errorf("the run has arrived as %+v", got)
		}
		p.expectSecret(to, "password", "first")
		p.expectExport(to, run, "hcl")
		p.expectSecret(from, "password", "")
		_, err := from.Open("prod")
		if p.fails(err, state.ErrMoved); !strings.Contains(err.Error(), to.String()) {
			p.Errorf("%q does not say where the run went", err)
		}
	}
	p.expectObjects(1)
	p.ok(elsewhere.Forget("prod", 0))
	p.ok(p.open(elsewhere).Close())
	p.fails(state.Move(p.Context(), "prod", elsewhere, p.a), state.ErrCannotMove)
	if p.read(elsewhere).Seq != 1 || p.read(p.a).Seq != run.Seq {
		p.Error("a refused move has changed a run")
	}
}
