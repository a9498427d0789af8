package storetest

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/shiftwiz/shiftwiz/state"
)

// leaseCases hold for shared storage.
var leaseCases = []testCase{
	{"a refusal names the holder", pair.holder},
	{"one of two racing writers wins", pair.race},
	{"a takeover stops the earlier writer", pair.takeover},
	{"a stale writer cannot touch the secrets", pair.staleSecrets},
	{"lost replies lose nothing", pair.lostReplies},
	{"a draft stays local", pair.drafts},
}

func (p pair) holder() {
	p.open(p.a)
	host, err := os.Hostname()
	p.ok(err)
	_, err = p.b.Open("prod")
	p.fails(err, state.ErrBusy)
	for _, phrase := range []string{fmt.Sprintf(" on %s (pid %d) since 2", host, os.Getpid()), "lapses in"} {
		if !strings.Contains(err.Error(), phrase) {
			p.Errorf("%q lacks %q", err, phrase)
		}
	}
}

func (p pair) race() {
	// The first race creates the object, and the second replaces it.
	for range 2 {
		var journals [2]*state.Journal
		var errs [2]error
		var both sync.WaitGroup
		for i, home := range []state.Home{p.a, p.b} {
			home.Has("prod")
			both.Go(func() { journals[i], errs[i] = home.Open("prod") })
		}
		both.Wait()
		winner := slices.Index(errs[:], nil)
		if winner < 0 {
			p.Fatal(errs)
		}
		p.fails(errs[1-winner], state.ErrBusy)
		p.ok(journals[winner].Close())
	}
}

// takeOver returns the writer of b, after the lease of a has lapsed.
func (p pair) takeOver() *state.Journal {
	p.linkB.Age(time.Minute)
	defer p.linkB.Age(0)
	p.ok(p.b.CheckFree("prod"))
	return p.open(p.b)
}

func (p pair) takeover() {
	stale := p.open(p.a)
	next := p.takeOver()
	p.fails(stale.Append(Node("stale", state.Intended)), state.ErrLeaseLost)
	p.fails(stale.Confirm(), state.ErrLeaseLost)
	p.fails(stale.Close(), state.ErrLeaseLost)
	p.fails(p.a.CheckFree("prod"), state.ErrBusy)
	p.ok(errors.Join(next.Append(Node("next", state.Intended)), next.Close()))
	if run := p.read(p.a); len(run.Nodes) != 1 || !run.Nodes["next"].Live() {
		p.Errorf("the run is %+v", run)
	}
}

func (p pair) staleSecrets() {
	for _, change := range []func() error{
		func() error { return p.a.DropSecrets("prod") },
		func() error { return p.a.DropSecret("prod", "password") },
		func() error {
			return p.a.SaveSecrets("prod", map[string]state.Secret{"password": state.NewSecret("stale")})
		},
	} {
		stale := p.open(p.a)
		p.save(p.a, "password", "first")
		next := p.takeOver()
		p.save(p.b, "password", "next")
		p.fails(change(), state.ErrLeaseLost)
		p.fails(stale.Close(), state.ErrLeaseLost)
		p.ok(next.Close())
		p.expectSecret(p.a, "password", "next")
		p.expectObjects(1)
	}
}

func (p pair) lostReplies() {
	var lose atomic.Bool
	p.linkA.Intercept(func(r Request, send func() error) error {
		// Each write takes effect, and its retry is then refused.
		err := send()
		if r.Call == "Put" && err == nil {
			lose.Store(true)
			return ErrDown
		}
		return err
	})
	p.ready(p.a)
	if p.expectSecret(p.b, "password", "first"); !lose.Load() || p.read(p.b).Seq != 3 || p.b.Busy("prod") {
		p.Errorf("no reply was lost, or the run is busy, or is %+v", p.read(p.b))
	}
}

func (p pair) drafts() {
	p.ok(p.a.SaveDraft(state.Draft{Name: "prod"}))
	p.save(p.a.Local(), "typed-1", "typed")
	if !p.a.Has("prod") || p.b.Has("prod") {
		p.Error("the draft is missing, or is shared")
	}
	p.ok(p.a.Forget("prod", 0))
	if p.expectSecret(p.a.Local(), "typed-1", ""); p.a.Has("prod") || slices.ContainsFunc(p.linkA.Requests(), Request.Writes) {
		p.Error("the draft remains, or the storage was written")
	}
}
