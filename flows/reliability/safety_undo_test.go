package reliability

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision/sandbox"
	"github.com/shiftwiz/shiftwiz/state"
)

func (w *world) keepsHistory() { w.fault(keepHistory, "stale") }

// A stale read shows exactly the values that the reverted spec asks for.
func TestImmediateRevertIsSentDespiteStaleReads(t *testing.T) {
	t.Parallel()
	for _, c := range saveUserFiles(t).changes() {
		// No cluster can be downgraded, and no vnet can shrink.
		if c.before.Version != c.after.Version || c.name == "aro-network" {
			continue
		}
		for seed := range uint64(sampleOrFull(1, 4)) {
			simulated(t, fmt.Sprint(c.name, "/seed ", *firstSeed+seed), func(t *testing.T) {
				w := newWorld(t)
				w.keepsHistory()
				w.applyNew(c.before)
				time.Sleep(time.Hour)
				w.wants(w.tryApply(c.after), state.PhaseReady)
				w.pollSlowly(time.Minute)
				// The Kubernetes API is omitted, because its reads are consistent.
				for _, service := range []string{"ocm", "iam", "ec2", "s3", "secretsmanager", "arm"} {
					w.fault(sandbox.Fault{Service: service, Seconds: 300, Rate: 0.5, Seed: *firstSeed + seed}, "stale")
				}
				// A plan may be refused until the reads have caught up.
				for tries := 1; w.tryApply(c.before).phase != state.PhaseReady; tries++ {
					if time.Sleep(10 * time.Second); tries == 60 {
						t.Fatal(w.tryApply(c.before).message)
					}
				}
				time.Sleep(time.Hour)
				w.clearFaults()
				w.restart()
				if p := w.Plan(c.before); len(p.Changes) > 0 || p.Rejection() != nil {
					t.Error("the run was ready, but the plan is not empty: ", p.Changes, p.Problems())
				}
			})
		}
	}
}

func TestRevertOfAnInterruptedChangeIsSent(t *testing.T) {
	t.Parallel()
	simulate(t, func(t *testing.T) {
		w, before := newWorld(t), onRoleConfig.spec("tags: {team: a}")
		w.keepsHistory()
		w.applyNew(before)
		time.Sleep(time.Hour)
		w.fault(sandbox.Fault{Action: "TagRole", Times: 11}, "hang")
		w.Expect(w.within(10*time.Second, w.Plan(onRoleConfig.spec("tags: {team: b}"))), state.PhaseFailed)
		w.Mentions(fmt.Sprint(w.Inventory()), "team:b")
		w.fault(sandbox.Fault{Service: "iam", Seconds: 120}, "stale")
		w.wants(w.tryApply(before), state.PhaseReady)
		w.hasNoTag("team:b")
	})
}

func TestRevertIsSentWhenReadsMissTheResource(t *testing.T) {
	t.Parallel()
	onEach(t, []offering{onRoleConfig}, "", func(w *world, o offering) {
		w.keepsHistory()
		time.Sleep(time.Hour)
		w.wants(w.tryApply(o.spec("tags: {team: a}")), state.PhaseReady)
		time.Sleep(2 * time.Minute)
		w.wants(w.tryApply(o.spec("tags: {team: b}")), state.PhaseReady)
		w.fault(sandbox.Fault{Service: "iam", Seconds: 180}, "stale")
		w.wants(w.tryApply(o.spec("tags: {team: a}")), state.PhaseReady)
		w.hasNoTag("team:b")
	})
}

func (w *world) hasNoTag(tag string) {
	w.Helper()
	for _, line := range w.Inventory() {
		if strings.Contains(line, tag) {
			w.Errorf("the run is ready with %s", line)
		}
	}
}

func TestAMemberThatIsPrunedAndThenAddedToTheSpecIsCreated(t *testing.T) {
	t.Parallel()
	for _, lost := range []bool{false, true} {
		simulated(t, fmt.Sprint("lost request ", lost), func(t *testing.T) {
			w := newWorld(t)
			w.keepsHistory()
			w.applyNew(onOSD.spec(""))
			w.addAdministrator("c", "bob")
			time.Sleep(time.Hour)
			w.Prune = new(true)
			w.wants(w.tryApply(onOSD.spec("")), state.PhaseReady)
			w.Prune = nil
			w.fault(sandbox.Fault{Service: "ocm", Seconds: 30}, "stale")
			if lost {
				w.fault(sandbox.Fault{Service: "ocm", Writes: true, Times: 1}, "lose-request")
			}
			w.wants(w.tryApply(onOSD.spec("groups: {cluster-admins: [bob]}")), state.PhaseReady)
			w.clearFaults()
			w.Mentions(w.callOCM(http.MethodGet, "/clusters/"+w.named("cluster", "c").ID+"/groups/cluster-admins/users", ""), `"bob"`)
		})
	}
}

func TestUnansweredProviderCreateDoesNotCountAsSendingItsPassword(t *testing.T) {
	t.Parallel()
	files := saveUserFiles(t)
	withPassword := func(secret string) spec.Spec {
		return files.parse(onOSD.head + "identityProviders: [{name: local, htpasswd: {users: [{name: ann, password: " + secret + "}]}}]")
	}
	simulate(t, func(t *testing.T) {
		w := newWorld(t)
		w.keepsHistory()
		w.applyNew(onOSD.spec(""))
		time.Sleep(time.Hour)
		w.wants(w.tryApply(withPassword("SECRET1")), state.PhaseReady)
		time.Sleep(16 * time.Second)
		w.fault(sandbox.Fault{Action: "ListIdentityProviders", Seconds: 60}, "stale")
		w.fault(sandbox.Fault{Action: "CreateIdentityProvider"}, "lose-request")
		w.Expect(w.within(5*time.Second, w.Plan(withPassword("SECRET2"))), state.PhaseFailed)
		w.clearFaults()
		w.restart()
		w.Plans(withPassword("SECRET2"), "update identity-provider/local users.ann")
	})
}

func TestAResumeDoesNotRepeatAPruneThatHasFinished(t *testing.T) {
	t.Parallel()
	onEach(t, []offering{onRoleConfig}, "", func(w *world, o offering) {
		w.applyNew(o.spec(""))
		worker := w.named("role", "Worker-Role").Name
		w.attach(worker, administratorAccess)
		w.Prune = new(true)
		w.wants(w.tryApply(o.spec("")), state.PhaseReady)
		w.Prune = nil
		w.attach(worker, administratorAccess)
		w.writesNothing(func() { w.wants(w.tryResume(), state.PhaseReady) })
	})
}
