package home

import (
	"errors"
	"testing"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/state"
)

const storageURL = "s3://acme/prod"

// remote is a cloud whose runs are in shared storage.
type remote struct {
	*cloud
	outage error
}

func (r *remote) List(detail flows.Detail) ([]flows.Status, error) {
	if r.outage != nil {
		return nil, &state.StorageError{Err: r.outage}
	}
	return r.cloud.List(detail)
}

func (r *remote) screen() *Screen {
	local := r.cloud.screen()
	options := local.options
	options.Storage, options.Connect = storageURL, func() Source { return r }
	s := New(options, nil, nil)
	s.now, s.after, r.listings = local.now, local.after, 0
	return s
}

func TestSharedStateIsReadOnlyInTheBackground(t *testing.T) {
	r := &remote{cloud: newCloud()}
	s := r.screen()
	d := show(t, s, true).shows("Reading " + storageURL).hides("0 clusters")
	if r.listings > 0 {
		t.Fatal("the first frame waited for the storage")
	}
	d.resume()
	d.shows("4 clusters", storageURL, "payments")

	d.paused = true
	d.on("payments").press("x").shows("Export of payments", "Reading")
	d.resume()
	d.hides("Reading")

	r.listings, r.runs = 0, append(r.runs, run("web", "rosa-hcp", "us-east-2", "4.20.8", state.PhaseReady, 2))
	s.Return(Outcome{Name: "web"})
	if d = show(t, s, true).shows("payments"); r.listings > 0 {
		t.Fatal("the return from an action waited for the storage")
	}
	if d.resume(); d.selected != "web" {
		t.Errorf("%s is selected", d.selected)
	}
}

func TestAnOutageKeepsTheLastList(t *testing.T) {
	r := &remote{cloud: newCloud()}
	d := show(t, r.screen(), false)
	r.outage = errors.New("no reply")
	d.send(pollMsg{})
	d.shows("payments", "The list may be out of date", "no reply")
	r.outage = nil
	d.send(pollMsg{})
	d.shows("payments").hides("out of date")
}

func TestTheFirstListingOfSharedStateCanCloseTheScreen(t *testing.T) {
	if d := show(t, (&remote{cloud: &cloud{}}).screen(), false); d.action.Verb != Create || d.err != nil {
		t.Errorf("empty storage gave %v, %v", d.action.Verb, d.err)
	}
	if d := show(t, (&remote{newCloud(), state.ErrNoStorage}).screen(), false); !d.done || !errors.Is(d.err, state.ErrNoStorage) {
		t.Errorf("missing storage gave %v", d.err)
	}
}

func TestARunThatTheStorageDeniesHidesNoOther(t *testing.T) {
	r := &remote{cloud: newCloud()}
	r.damaged = map[string]error{"locked": &state.StorageError{Err: state.ErrStorageRefused}}
	show(t, r.screen(), false).shows("payments", "locked", "unreadable")
}

func TestTheHolderOfALeaseIsNamed(t *testing.T) {
	held := run("web", "rosa-hcp", "us-east-2", "4.20.8", state.PhaseRunning, 2)
	held.Holder = "ana on ci-7"
	r := &remote{cloud: &cloud{runs: []flows.Status{held}}}
	show(t, r.screen(), false).shows("on it: ana on ci-7").press("d").shows("on web: ana on ci-7")
}
