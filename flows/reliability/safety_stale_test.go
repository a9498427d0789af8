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

// staleReads are the reads that lag, and the products that make them.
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
					// The sandbox keeps its past only while a rule looks back. This one matches no read.
					w.fault(sandbox.Fault{Action: "DeleteCluster", Seconds: lag.Seconds()}, "stale")
					s := o.lean("")
					if reads.service == "ec2" {
						s = o.spec("")
					}
					w.wants(w.tryApply(s), state.PhaseReady)
					time.Sleep(16 * time.Second)
					w.pollSlowly(lag)
					w.fault(sandbox.Fault{Service: reads.service, Action: reads.action, Times: reads.times, Seconds: lag.Seconds()}, "stale")
					test(w, o, reads)
				})
			}
		}
	}
}

// guardedWorld fails the test at any delete from under a cluster. Under a long lag an uninstall takes
// about a minute, so that reads can deny a cluster that is still being removed.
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

// destroysHonestly accepts a destroy that stops, if the next one finishes once the reads have caught up.
func destroysHonestly(w *world, _ offering, _ staleReads) {
	if first := w.tryDestroy(); first.phase == state.PhaseDestroyed {
		w.Holds(w.Before)
	} else {
		w.Logf("the first destroy ended %q: %s", first.phase, first.says)
		time.Sleep(11 * time.Minute)
	}
	w.wants(w.tryDestroy(), state.PhaseDestroyed)
	w.Holds(w.Before)
}

func TestAClusterThatStaleReadsMissIsDeletedFirstOrNothingIs(t *testing.T) {
	withStaleReads(t, []staleReads{
		{action: "GetCluster", times: 1, on: []offering{onHCP, onARO}},
		{action: "GetCluster", on: sampled(clusterOfferings)},
		{service: "ocm", on: sampled(ocmOfferings)},
		{service: "arm", on: []offering{onARO}},
	}, destroysHonestly)
}

func TestADestroyThatSucceedsLeavesNothingThatStaleReadsMissed(t *testing.T) {
	withStaleReads(t, []staleReads{
		{service: "iam", on: []offering{onRoleConfig, onClassic, onCCS}},
		{service: "ocm", on: []offering{onRoleConfig}},
		{service: "ec2", on: []offering{onHCP}},
		{service: "graph", on: []offering{onARO}},
		{on: []offering{onCCS}},
	}, destroysHonestly)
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
		s := o.lean("")
		if reads.service == "ec2" {
			s = o.spec("")
		}
		// An apply can learn that a named resource exists from a refused create, by removing a tag that it lacks, or by
		// attaching a policy that is attached. The inventory shows that nothing changed.
		counts := func(r sandbox.Request) bool {
			return r.Mutating && (r.Status < http.StatusBadRequest && !strings.HasPrefix(r.Action, "Untag") && r.Action != "AttachRolePolicy" || reads.action == "GetOIDCConfig")
		}
		inventory, before := w.Inventory(), len(w.requests(counts))
		if first := w.tryApply(s); first.phase != state.PhaseReady {
			if strings.Contains(first.says, "vanished") && !strings.Contains(first.says, "may be stale") {
				w.Errorf("it takes stale reads for proof: %s", first.says)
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
			w.Errorf("it wrote %v", written)
		}
	})
}

// unansweredCreates are of the clusters, and of resources that only a read can find.
var unansweredCreates = []staleReads{
	{service: "ocm", action: "CreateCluster", on: ocmOfferings},
	{service: "arm", action: "PutCluster", on: []offering{onARO}},
	{service: "ec2", action: "AllocateAddress", on: []offering{onHCP}},
	{service: "graph", action: "*Application", on: []offering{onARO}},
}

// stopsAt leaves a run whose last create has met the fault.
func (w *world) stopsAt(o offering, create staleReads, fault string) {
	w.Helper()
	w.fault(sandbox.Fault{Action: "DeleteCluster", Seconds: 600}, "stale")
	w.fault(sandbox.Fault{Service: create.service, Action: create.action, Writes: true}, fault)
	w.Expect(w.within(50*time.Second, w.Plan(o.spec(""))), state.PhaseFailed)
	if len(w.requests(faulted)) == 0 {
		w.Fatal("no create met the fault")
	}
}

func TestADestroyDoesNotWaitOutTheLagForACreateThatNeverArrived(t *testing.T) {
	t.Parallel()
	for _, create := range unansweredCreates {
		onEach(t, sampled(create.on), create.service, func(w *world, o offering) {
			w.stopsAt(o, create, "lose-request")
			w.clearFaults()
			began := time.Now()
			w.wants(w.tryDestroy(), state.PhaseDestroyed)
			if took := time.Since(began); took > 2*time.Minute {
				w.Errorf("it took %s", took)
			}
			w.Holds(w.Before)
		})
	}
}

func TestADestroyDeletesOrNamesWhatAnUnansweredCreateMadeAndStaleReadsMiss(t *testing.T) {
	t.Parallel()
	for _, create := range unansweredCreates {
		for _, o := range sampled(create.on) {
			simulated(t, o.name+"/"+create.service, func(t *testing.T) {
				w := guardedWorld(t, 0)
				w.stopsAt(o, create, "hang")
				w.pollSlowly(2 * time.Minute)
				w.fault(sandbox.Fault{Service: create.service, Seconds: 590}, "stale")
				if first := w.tryDestroy(); first.phase == state.PhaseDestroyed && !strings.Contains(first.says, "got no reply") {
					w.Holds(w.Before)
				}
				time.Sleep(11 * time.Minute)
				w.clearFaults()
				if last := w.tryDestroy(); last != (ending{phase: state.PhaseDestroyed}) {
					t.Errorf("it ended %v", last)
				}
				w.Holds(w.Before)
			})
		}
	}
}
