package home

import (
	"errors"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/state"
)

// phaseUnreadable is that of a run or draft whose file cannot be read. The reason is in its Next.
const phaseUnreadable state.Phase = "unreadable"

// listing is one reading of the state directory.
type listing struct {
	runs []flows.Status
	// progress has the runs that a process is working on.
	progress map[string]flows.Progress
	// problem is what could not be read, apart from single runs.
	problem string
	// unavailable is the error of shared storage that could not be read at all.
	unavailable error
	// stamp is that of the files before they were read. It is empty if the listing can change without them.
	stamp string
}

func readListing(source Source) listing {
	contents := source.Contents()
	runs, err := source.List(flows.Summary)
	l := listingOf(source, runs, err)
	// A process that is killed changes no file, and an error may be temporary.
	if err == nil && !slices.ContainsFunc(runs, flows.Status.Busy) {
		l.stamp = contents.Stamp
	}
	return l
}

// listingOf completes the result of Source.List.
func listingOf(source Source, runs []flows.Status, err error) listing {
	if len(runs) == 0 && state.FromStorage(err) {
		return listing{unavailable: err}
	}
	l := listing{runs: runs, progress: map[string]flows.Progress{}}
	if err != nil {
		l.problem = err.Error()
		l.addUnreadable(source)
	}
	for _, run := range runs {
		if !run.Busy() {
			continue
		}
		// Without it, the row shows only the phase.
		if progress, err := source.Progress(run.Name); err == nil {
			l.progress[run.Name] = progress
		}
	}
	return l
}

// addUnreadable gives a row to each run that List has omitted, because such a run may have a cluster.
func (l *listing) addUnreadable(source Source) {
	byName := func(s flows.Status, name string) int { return strings.Compare(runKey(s.Name), name) }
	for _, name := range source.Contents().Names {
		at, listed := slices.BinarySearchFunc(l.runs, name, byName)
		if listed {
			continue
		}
		if _, err := source.Status(name); err != nil && !errors.Is(err, state.ErrNotFound) {
			row := flows.Status{Name: name, Phase: phaseUnreadable, Next: &state.Next{Reason: err.Error()}}
			l.runs = slices.Insert(slices.Clip(l.runs), at, row)
			l.problem = strings.TrimSpace(strings.Replace(l.problem, err.Error(), "", 1))
		}
	}
}

func runKey(name string) string { return strings.ToLower(name) }
