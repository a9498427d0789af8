package reliability

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/provision/sandbox"
	"github.com/shiftwiz/shiftwiz/state"
)

// onePerProduct has an example of each product, with its install time in the sandbox at a speed of 1.
var onePerProduct = map[string]time.Duration{
	"rosa-hcp": 10 * time.Minute, "rosa-classic-private": 13 * time.Minute, "osd": 13 * time.Minute, "aro": 13 * time.Minute}

// withSlowInstall runs a test for each product, in a world where the install takes the given time.
func withSlowInstall(t *testing.T, install time.Duration, test func(w *world, s subject)) {
	t.Parallel()
	for name, usual := range onePerProduct {
		simulated(t, name, func(t *testing.T) {
			w := openWorld(t, t.TempDir(), sandbox.Options{Speed: sandbox.Speed(usual.Seconds() / install.Seconds())})
			// Hours of frequent polls would take seconds of real time.
			w.Timing.MinPoll, w.Timing.MaxPoll = 2*time.Second, 2*time.Minute
			test(w, example(name))
		})
	}
}

// createClusterAction matches the actions CreateCluster and PutCluster.
const createClusterAction = "[CP][ru]*Cluster"

func createsCluster(r sandbox.Request) bool {
	return r.Mutating && r.Status < http.StatusBadRequest && (r.Action == "CreateCluster" || r.Action == "PutCluster")
}

func TestUninstallThatTimesOutBlocksAllOtherDeletes(t *testing.T) {
	withSlowInstall(t, time.Hour, func(w *world, s subject) {
		w.Expect(w.Apply(s.spec), state.PhaseReady)
		writes := len(w.Writes())
		for range 2 {
			w.restart()
			status := w.within(10*time.Minute, flowtest.Must(w.PreviewDestroy(w.Context(), s.spec.Name)))
			if w.Expect(status, state.PhaseFailed, "still not done after 10m", "shiftwiz resume"); status.Outputs.ClusterID == "" {
				w.Error("the cluster's record is gone")
			}
		}
		for _, kind := range []string{"error", "expired"} {
			w.fault(sandbox.Fault{Action: "GetCluster"}, kind)
			w.fault(sandbox.Fault{Action: "GetOperationStatus"}, kind)
			if status := w.Resume(s.spec.Name); !status.Unfinished() {
				w.Fatalf("with the fault %s the run is %s", kind, status.Phase)
			}
			w.clearFaults()
		}
		if later := w.Writes()[writes:]; len(later) != 1 || !strings.HasSuffix(later[0], "DeleteCluster") {
			w.Errorf("want only the cluster's delete, got %v", later)
		}
		w.Expect(w.Resume(s.spec.Name), state.PhaseDestroyed)
		w.Holds(w.Before)
	})
}

func TestLongInstallSurvivesALostReplyAndAnOutage(t *testing.T) {
	withSlowInstall(t, 70*time.Minute, func(w *world, s subject) {
		began := time.Now()
		// Throttling delays the first attempt until the new roles work, so that the lost reply belongs to an accepted create.
		w.fault(sandbox.Fault{Action: createClusterAction, Times: 1, Seconds: 100}, "throttle")
		w.fault(sandbox.Fault{Action: createClusterAction, Times: 1}, "lose-reply")
		outage := time.AfterFunc(30*time.Minute, func() { w.fault(sandbox.Fault{}, "lose-request") })
		defer outage.Stop()
		w.Expect(w.Apply(s.spec), state.PhaseFailed, "no reply from", "shiftwiz resume")
		w.clearFaults()
		w.restart()
		w.Expect(w.Resume(s.spec.Name), state.PhaseReady)
		if sent := w.requests(createsCluster); len(sent) != 1 || sent[0].Fault != "lose-reply" || time.Since(began) < 70*time.Minute {
			w.Errorf("after %s, the requests to create the cluster were %+v", time.Since(began), sent)
		}
	})
}

func signsIn(r sandbox.Request) bool { return r.Action == "Token" }

func TestTokensAreRenewedDuringAnInstall(t *testing.T) {
	withSlowInstall(t, 50*time.Minute, func(w *world, s subject) {
		w.fault(sandbox.Fault{Seconds: 15 * 60}, "short-tokens")
		w.Expect(w.Apply(s.spec), state.PhaseReady)
		refused := w.requests(func(r sandbox.Request) bool { return r.Status == http.StatusUnauthorized })
		if tokens := w.requests(signsIn); len(tokens) < 4 || len(refused) > 0 {
			w.Errorf("%d tokens were issued, and these were refused: %v", len(tokens), refused)
		}
	})
}

func TestSignInThatExpiresDuringAnInstallWaitsForTheUser(t *testing.T) {
	withSlowInstall(t, 50*time.Minute, func(w *world, s subject) {
		w.fault(sandbox.Fault{Action: "Token", Skip: 2}, "expired")
		w.fault(sandbox.Fault{Seconds: 15 * 60}, "short-tokens")
		login := "rosa login"
		if s.name == "aro" {
			login = "az login"
		}
		w.Expect(w.Apply(s.spec), state.PhaseWaiting, login, "shiftwiz resume "+s.spec.Name)
		w.clearFaults()
		w.restart()
		w.Expect(w.Resume(s.spec.Name), state.PhaseReady)
		if sent := w.requests(createsCluster); len(sent) != 1 {
			w.Errorf("the requests to create the cluster were %+v", sent)
		}
	})
}

func TestExpiredAWSCredentialsWaitForTheUserInEveryService(t *testing.T) {
	t.Parallel()
	s := example("rosa-hcp")
	for _, service := range []string{"iam", "ec2"} {
		simulated(t, service, func(t *testing.T) {
			w := newWorld(t)
			w.fault(sandbox.Fault{Service: service, Writes: true, Skip: 2}, "expired")
			w.Expect(w.Apply(s.spec), state.PhaseWaiting, "aws sso login", "shiftwiz resume demo")
			w.clearFaults()
			w.Expect(w.Resume("demo"), state.PhaseReady)
			w.Clean("demo")
		})
	}
}

func TestARefusedClusterLeavesARunThatCanBeDestroyed(t *testing.T) {
	t.Parallel()
	for name := range onePerProduct {
		simulated(t, name, func(t *testing.T) {
			w, s := newWorld(t), flowtest.Example(name)
			w.fault(sandbox.Fault{Action: createClusterAction}, "echo")
			w.Expect(w.Apply(s), state.PhaseFailed, "cluster/"+s.Name+": ")
			w.Clean(s.Name)
		})
	}
}

func TestRetryAfterIsHonoured(t *testing.T) {
	t.Parallel()
	for name, services := range map[string][]string{"rosa-hcp": {"iam", "ec2", "ocm"}, "aro-two-ingresses": {"arm", "graph", "kube"}} {
		for _, service := range services {
			simulated(t, service, func(t *testing.T) {
				w := newWorld(t)
				w.fault(sandbox.Fault{Service: service, Writes: true, Times: 1, Seconds: 45}, "throttle")
				w.Expect(w.Apply(flowtest.Example(name)), state.PhaseReady)
				first := w.requests(faulted)[0]
				same := w.requests(func(r sandbox.Request) bool { return r.Action == first.Action })
				if !slices.ContainsFunc(same, func(r sandbox.Request) bool { return r.Time.Sub(first.Time) >= 45*time.Second }) {
					t.Errorf("%s was not waited for: %+v", first.Action, same)
				}
			})
		}
	}
	simulated(t, "of a day", func(t *testing.T) {
		w := newWorld(t)
		w.fault(sandbox.Fault{Writes: true, Seconds: 24 * 60 * 60}, "throttle")
		w.Expect(w.Apply(flowtest.Example("osd")), state.PhaseFailed, "Rate exceeded", "shiftwiz resume")
		if time.Since(simulationStart) > time.Minute {
			t.Errorf("the apply waited %s", time.Since(simulationStart))
		}
	})
}
