package home

import (
	"context"
	"slices"
	"time"

	"github.com/shiftwiz/shiftwiz/flows"
)

// fleet is all that is known about the clusters. Only the goroutine of the screen uses it.
type fleet struct {
	source  Source
	runs    []*entry
	suggest func(command string) string
	// problem, stamp and unavailable are those of the last listing.
	problem, stamp string
	unavailable    error
	// inFlight counts the calls of each check that have not returned.
	inFlight [checkCount]int

	others others
}

// others are the clusters that no run manages.
type others struct {
	shown, loading, loaded bool
	entries                []*entry
	err                    error
}

// update replaces the entry of each run that has changed, so that no check's result outlives the state that it describes.
func (f *fleet) update(l listing) {
	if f.unavailable = l.unavailable; f.unavailable != nil {
		f.problem, f.stamp = "The list may be out of date: "+f.unavailable.Error(), ""
		return
	}
	known := make(map[string]*entry, len(f.runs))
	for _, e := range f.runs {
		known[e.key] = e
	}
	f.runs, f.problem, f.stamp = make([]*entry, len(l.runs)), l.problem, l.stamp
	for i, run := range l.runs {
		e := known[runKey(run.Name)]
		// A draft has no Seq, and an export adds nothing to the journal.
		if e == nil || e.Seq != run.Seq || e.Phase != run.Phase || e.Product != run.Product || e.Exported != run.Exported {
			e = f.newEntry(run, e)
		}
		f.runs[i], e.progress = e, l.progress[run.Name]
	}
}

// newEntry starts with the cost of the entry that it replaces, which may be nil, or else with the cached prices if they are complete.
func (f *fleet) newEntry(run flows.Status, old *entry) *entry {
	e := &entry{key: runKey(run.Name), Status: run}
	if run.Imported || run.Exported != "" {
		e.forget = f.suggest("shiftwiz forget " + run.Name)
	}
	if !e.priced() {
		return e
	}
	if old != nil && !old.results[checkCost].pending && samePrice(old.Status, run) {
		e.cost, e.results[checkCost] = old.cost, old.results[checkCost]
	} else if cached := f.source.CachedCost(pricedSpec(run)); len(cached.Unknown) == 0 {
		e.cost = &cached
	}
	return e
}

// reconnect abandons the calls in flight, and makes the checks that were abandoned or had failed due again.
func (f *fleet) reconnect(source Source) {
	f.source, f.stamp, f.inFlight = source, "", [checkCount]int{}
	f.others.loading, f.others.loaded = false, false
	for _, e := range f.runs {
		for i, r := range e.results {
			if r.pending || r.err != nil {
				e.results[i].expire()
			}
		}
	}
}

// listOthers returns the call that finds the clusters that no run manages, or nil if it is not needed.
func (f *fleet) listOthers() call {
	if !f.others.shown || f.others.loading || f.others.loaded {
		return nil
	}
	f.others.loading = true
	source := f.source
	return func(ctx context.Context) func() {
		found, err := source.Unmanaged(ctx)
		return func() {
			f.others = others{shown: f.others.shown, loaded: true, err: err}
			for _, cluster := range found {
				f.others.entries = append(f.others.entries, unmanagedEntry(cluster))
			}
		}
	}
}

// visible lists the entries that match a filter.
func (f *fleet) visible(filter string, now time.Time) []*entry {
	all := slices.Clone(f.runs)
	if f.others.shown {
		all = append(all, f.others.entries...)
	}
	return slices.DeleteFunc(all, func(e *entry) bool { return e.vanished() || !e.matches(filter, now) })
}

func (f *fleet) find(key string) *entry {
	if at := slices.IndexFunc(f.runs, func(e *entry) bool { return e.key == key }); at >= 0 {
		return f.runs[at]
	}
	return nil
}

// firstToSelect is the key of the first unfinished run, or empty for the first row.
func (f *fleet) firstToSelect() string {
	if at := slices.IndexFunc(f.runs, (*entry).Unfinished); at >= 0 {
		return f.runs[at].key
	}
	return ""
}
