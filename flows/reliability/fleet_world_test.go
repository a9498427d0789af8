package reliability

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/shiftwiz/shiftwiz/flows/fleet"
	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/internal/slice"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
)

const (
	preparedSubnets = "network: {subnets: [subnet-0a000000000000001, subnet-0b000000000000001]}\n"
	hcpInOhio       = "product: rosa-hcp\nregion: us-east-2\n"
	onTheRoleConfig = hcpInOhio + preparedSubnets + "roles: {ref: roles}"
	onSharedRoles   = hcpInOhio + preparedSubnets + "roles: {accountPrefix: shared}"
)

// files returns a spec of the kind for each name.
func files(kind spec.Kind, text string, names ...string) []*spec.File {
	return slice.Map(names, func(name string) *spec.File {
		whole := fmt.Sprintf("apiVersion: shiftwiz/v1\nkind: %s\nname: %s\n%s", kind, name, text)
		return flowtest.Must(spec.Load(name+".yaml", strings.NewReader(whole), ""))
	})
}

func clusterFiles(text string, names ...string) []*spec.File {
	return files(spec.KindCluster, text, names...)
}

func theRoleConfig() []*spec.File { return files(spec.KindRoleConfig, hcpInOhio, "roles") }

func namesOf(all []*spec.File) []string {
	return slice.Map(all, func(file *spec.File) string { return file.Spec.Name })
}

// planFleet and planTeardown begin as a new process would.
func (w *world) planFleet(all ...[]*spec.File) *fleet.Fleet {
	w.restart()
	return fleet.Plan(w.Context(), w.Runner, slices.Concat(all...))
}

func (w *world) storedRuns(names ...string) []fleet.Stored {
	return slice.Map(names, func(name string) fleet.Stored {
		return fleet.Stored{Runner: w.Runner, Status: flowtest.Must(w.Status(name))}
	})
}

func (w *world) planTeardown(names ...string) *fleet.Fleet {
	w.restart()
	return flowtest.Must(fleet.PlanDestroy(w.Context(), w.storedRuns(names...)))
}

// operateFleet returns the last phase that the events give for each run, as "name phase, name phase".
func (w *world) operateFleet(ctx context.Context, f *fleet.Fleet) string {
	events, last := provision.NewStream(), map[string]provision.Event{}
	go f.Operate(ctx, events, fleet.Options{Timeout: 2 * time.Hour})
	for event := range events.Events() {
		if last[event.Name] = event; event.Name == "" {
			w.Errorf("an event has no name: %+v", event)
		}
	}
	return strings.Join(slice.Map(f.Runs, func(r *fleet.Run) string { return r.Name + " " + string(last[r.Name].Phase) }), ", ")
}

func (w *world) expectFleet(f *fleet.Fleet, want string) *fleet.Fleet {
	w.Helper()
	if got := w.operateFleet(w.Context(), f); got != want {
		for _, r := range f.Runs {
			w.Logf("%s: %v %+v", r.Name, r.Err, r.Status.Next)
		}
		w.Fatalf("got  %s\nwant %s", got, want)
	}
	return f
}

// expectAll also checks that no run has kept anything.
func (w *world) expectAll(f *fleet.Fleet, phase state.Phase) {
	w.Helper()
	w.expectFleet(f, strings.Join(slice.Map(f.Runs, func(r *fleet.Run) string { return r.Name + " " + string(phase) }), ", "))
	for _, r := range f.Runs {
		if r.Status.Next != nil {
			kept := slice.Filter(r.Status.Steps, func(s provision.Step) bool { return s.Detail != "" })
			w.Errorf("%s: %s: %+v", r.Name, r.Status.Next.Reason, kept)
		}
	}
}

// expectNoChanges checks the runs against their stored specs.
func (w *world) expectNoChanges(names ...string) {
	w.Helper()
	for _, r := range fleet.PlanStored(w.Context(), w.storedRuns(names...)).Runs {
		if r.Err != nil || len(r.Preview.Changes) > 0 {
			w.Fatalf("the plan of %s has the error %v, or changes: %+v", r.Name, r.Err, r.Preview)
		}
	}
}
