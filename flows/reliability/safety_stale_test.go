package reliability

import (
	"cmp"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/shiftwiz/shiftwiz/provision/sandbox"
	"github.com/shiftwiz/shiftwiz/state"
)

var removes = regexp.MustCompile(`^(Delete|Detach|Remove|Release|Disassociate|Purge)`)

// staleReads selects the reads that lag, and the products that send them.
type staleReads struct {
	service, action string
	times           int
	on              []offering
}

// withStaleReads runs a test 16 s after an apply, which is just after the grace period, with reads that lag.
func withStaleReads(t *testing.T, all []staleReads, test func(w *world, o offering, reads staleReads)) {
	t.Parallel()
	for _, reads := range all {
		for _, lag := range []time.Duration{30 * time.Second, 10 * time.Minute} {
			for _, o := range reads.on {
				name := fmt.Sprint(o.name, "/", cmp.Or(reads.action, reads.service, "everything"), "/", lag)
				if reads.times > 0 {
					name += "/once"
				}
				simulated(t, name, func(t *testing.T) {
					w := guardedWorld(t, lag)
					// The sandbox keeps its history only while a stale rule exists. This rule matches no read.
					w.fault(sandbox.Fault{Action: "DeleteCluster", Seconds: lag.Seconds()}, "stale")
					s := o.cheapSpec("")
					if reads.service == "ec2" {
						s = o.spec("")
					}
					w.wants(w.tryApply(s), state.PhaseReady)
					time.Sleep(16 * time.Second)
					w.pollSlowly(lag)
					w.fault(sandbox.Fault{Service: reads.service, Action: reads.action, Times: reads.times,
						Seconds: lag.Seconds()}, "stale")
					test(w, o, reads)
				})
			}
		}
	}
}

// guardedWorld fails the test if anything else is deleted while a cluster exists. With a long lag, an uninstall
// takes about a minute, so that stale reads can miss a cluster that is still being deleted.
func guardedWorld(t *testing.T, lag time.Duration) (w *world) {
	options, gone := sandbox.Options{Speed: instant}, atomic.Bool{}
	if lag > time.Minute {
		options.Speed = 10
	}
	options.Around = func(r sandbox.Request, answer func()) {
		if r.Mutating && removes.MatchString(r.Action) && r.Action != "DeleteCluster" && !gone.Load() {
			if len(w.clusters()) > 0 {
				t.Errorf("%s %s was sent while the cluster exists", r.Action, r.Path)
			} else {
				gone.Store(true)
			}
		}
		answer()
	}
	w = openWorld(t, t.TempDir(), options)
	return w
}

// checkDestroyCompletes accepts a destroy that stops, if the next one finishes once the reads have caught up.
func checkDestroyCompletes(w *world, _ offering, _ staleReads) {
	if first := w.tryDestroy(); first.phase == state.PhaseDestroyed {
		w.Holds(w.Before)
	} else {
		w.Logf("the first destroy ended %q: %s", first.phase, first.message)
		time.Sleep(11 * time.Minute)
	}
	w.wants(w.tryDestroy(), state.PhaseDestroyed)
	w.Holds(w.Before)
}

func TestClusterThatStaleReadsMissIsDeletedBeforeAnythingElse(t *testing.T) {
	withStaleReads(t, []staleReads{
		{action: "GetCluster", times: 1, on: []offering{onHCP, onARO}},
		{action: "GetCluster", on: sampled(clusterOfferings)},
		{service: "ocm", on: sampled(ocmOfferings)},
		{service: "arm", on: []offering{onARO}},
	}, checkDestroyCompletes)
}

func TestADestroyThatSucceedsLeavesNothingThatStaleReadsMissed(t *testing.T) {
	withStaleReads(t, []staleReads{
		{service: "iam", on: []offering{onRoleConfig, onClassic, onCCS}},
		{service: "ocm", on: []offering{onRoleConfig}},
		{service: "ec2", on: []offering{onHCP}},
		{service: "graph", on: []offering{onARO}},
		{on: []offering{onCCS}},
	}, checkDestroyCompletes)
}

func TestAnApplyChangesNothingThatStaleReadsMiss(t *testing.T) {
	withStaleReads(t, []staleReads{
		{action: "GetOIDCConfig", on: sampled([]offering{onRoleConfig, onClassic})},
		{action: "GetCluster", on: []offering{onOSD, onARO}},
		{service: "ocm", on: []offering{onRoleConfig, onHCP, onOSD}},
		{service: "iam", on: []offering{onRoleConfig, onCCS}},
		{service: "ec2", on: []offering{onHCP}},
		{service: "arm", on: []offering{onARO}},
		{service: "graph", on: []offering{onARO}},
	}, func(w *world, o offering, reads staleReads) {
		s := o.cheapSpec("")
		if reads.service == "ec2" {
			s = o.spec("")
		}
		// An apply can learn that a named resource exists from a refused create, by removing a tag that it lacks, or by
		// attaching a policy that is attached. The inventory shows that nothing changed.
		counts := func(r sandbox.Request) bool {
			changes := r.Status < http.StatusBadRequest && !strings.HasPrefix(r.Action, "Untag") && r.Action != "AttachRolePolicy"
			return r.Mutating && (changes || reads.action == "GetOIDCConfig")
		}
		inventory, before := w.Inventory(), len(w.requests(counts))
		if first := w.tryApply(s); first.phase != state.PhaseReady {
			if strings.Contains(first.message, "no longer exists") && !strings.Contains(first.message, "may be stale") {
				w.Errorf("the apply treats stale reads as proof: %s", first.message)
			}
			time.Sleep(11 * time.Minute)
			w.wants(w.tryApply(s), state.PhaseReady)
		}
		w.Holds(inventory)
		written := map[string]int{}
		for _, r := range w.requests(counts)[before:] {
			written[r.Action]++
		}
		if len(written) > 0 {
			w.Errorf("shiftwiz wrote %v", written)
		}
	})
}

// unansweredCreates are the creates of clusters, and of resources that only a read can find.
var unansweredCreates = []staleReads{
	{service: "ocm", action: "CreateCluster", on: ocmOfferings},
	{service: "arm", action: "PutCluster", on: []offering{onARO}},
	{service: "ec2", action: "AllocateAddress", on: []offering{onHCP}},
	{service: "graph", action: "*Application", on: []offering{onARO}},
}

// stopsAt leaves a run that stopped because its last create had the fault.
func (w *world) stopsAt(o offering, create staleReads, fault string) {
	w.Helper()
	w.fault(sandbox.Fault{Action: "DeleteCluster", Seconds: 600}, "stale")
	w.fault(sandbox.Fault{Service: create.service, Action: create.action, Writes: true}, fault)
	w.Expect(w.within(50*time.Second, w.Plan(o.spec(""))), state.PhaseFailed)
	if len(w.requests(faulted)) == 0 {
		w.Fatal("no create had the fault")
	}
}

func TestDestroyDoesNotWaitForACreateThatNeverArrived(t *testing.T) {
	t.Parallel()
	for _, create := range unansweredCreates {
		onEach(t, sampled(create.on), create.service, func(w *world, o offering) {
			w.stopsAt(o, create, "lose-request")
			w.clearFaults()
			began := time.Now()
			w.wants(w.tryDestroy(), state.PhaseDestroyed)
			if took := time.Since(began); took > 2*time.Minute {
				w.Errorf("the operation took %s", took)
			}
			w.Holds(w.Before)
		})
	}
}

func TestDestroyDeletesOrReportsAnUnansweredCreateHiddenByStaleReads(t *testing.T) {
	t.Parallel()
	for _, create := range unansweredCreates {
		for _, o := range sampled(create.on) {
			simulated(t, o.name+"/"+create.service, func(t *testing.T) {
				w := guardedWorld(t, 0)
				w.stopsAt(o, create, "hang")
				w.pollSlowly(2 * time.Minute)
				w.fault(sandbox.Fault{Service: create.service, Seconds: 590}, "stale")
				if first := w.tryDestroy(); first.phase == state.PhaseDestroyed && !strings.Contains(first.message, "got no reply") {
					w.Holds(w.Before)
				}
				time.Sleep(11 * time.Minute)
				w.clearFaults()
				if last := w.tryDestroy(); last != (commandEnd{phase: state.PhaseDestroyed}) {
					t.Errorf("the command ended %v", last)
				}
				w.Holds(w.Before)
			})
		}
	}
}
