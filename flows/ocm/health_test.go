package ocm_test

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/sandbox"
	"github.com/shiftwiz/shiftwiz/state"
)

func describeCluster(c *flows.ClusterSummary) string {
	if c == nil {
		return "no cluster"
	}
	text := c.Version
	for _, p := range c.Pools {
		text += fmt.Sprintf(" %s=%s*%s", p.Name, p.Workers(), p.MachineType)
	}
	return fmt.Sprint(text, " ", c.AvailableUpgrades)
}

// shows checks the cluster of the only run, in its status and in both forms of the list, and that this asks no service.
func (w *world) shows(want string) {
	w.Helper()
	w.Inject(func(c flowtest.Call, send func() *http.Response) (*http.Response, error) {
		w.Errorf("it sent %s", c.Name)
		return send(), nil
	})
	defer w.Inject(nil)
	for _, status := range []flows.Status{flowtest.Must(w.Status("c")),
		flowtest.Must(w.List(flows.Summary))[0], flowtest.Must(w.List(flows.Full))[0]} {
		if got := describeCluster(status.Cluster); got != want || status.Resolved.Name != "c" {
			w.Errorf("the cluster of the spec %q is %q, want %q", status.Resolved.Name, got, want)
		}
	}
}

func (w *world) healthIs(want string) flows.Health {
	w.Helper()
	health := flowtest.Must(w.Health(w.Context(), "c"))
	if got := strings.TrimSpace(describeCluster(&health.Cluster) + " " + health.State); got != want {
		w.Errorf("the health is %q, want %q", got, want)
	}
	return health
}

func TestHealthAndStatusDescribeTheCluster(t *testing.T) {
	t.Parallel()
	const rest = "version: 4.19.9\nnetwork: {multiAZ: true}\n" +
		"pools: [{name: main, replicas: 9}, {name: batch, machineType: r5.xlarge, minReplicas: 3, maxReplicas: 9}]"
	const pools = "4.19.9 main=9*m5.xlarge batch=3-9*r5.xlarge "
	for _, s := range []spec.Spec{cluster("c", rest), classic("c", rest), osd("c", rest)} {
		t.Run(string(s.Product), func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			w.Expect(w.Apply(s), state.PhaseReady)
			w.shows(pools + "[]")

			requests, journal := len(flowtest.Must(w.box.Requests())), w.journal("c")
			health := w.healthIs(pools + "[4.19.18 4.19.12]")
			if sent := flowtest.Must(w.box.Requests())[requests:]; len(sent) != 3 || w.journal("c") != journal {
				t.Errorf("the journal has changed, or it did not send 3 requests: %v", sent)
			}
			if health.Cluster.Workers() != "12-18" || health.EndOfLife.Before(time.Now()) || health.EndsSoon(time.Now()) ||
				health.LimitedSupport != nil {
				t.Errorf("the health is %+v", health)
			}
			if running := health.Cluster.Pools[0].CurrentReplicas; (running != nil && *running == 9) != s.Offering().Hosted {
				t.Errorf("the running workers are %v", running)
			}
			w.shows(pools + "[4.19.18 4.19.12]")

			w.Expect(w.Destroy("c"), state.PhaseDestroyed)
			w.shows("no cluster")
			if _, err := w.Health(t.Context(), "c"); err == nil || err.Error() != "c has no cluster" {
				t.Errorf("the error is %v", err)
			}
		})
	}
}

func TestTheVersionChangesOnlyOnceAnUpgradeHasFinished(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Ready(osd("c", "version: 4.19.9\npools: [{name: main, replicas: 4}]"))
	w.Ready(osd("c", "version: 4.19.12"))
	w.shows("4.19.12 main=4*m5.xlarge []")

	slow := w.atRealSpeed()
	slow.Expect(slow.Apply(osd("c", "version: 4.19.18")), state.PhaseWaiting)
	slow.shows("4.19.12 main=4*m5.xlarge []")
	slow.healthIs("4.19.12 main=4*m5.xlarge [4.19.18]")
	slow.Expect(slow.Resume("c"), state.PhaseWaiting)
	slow.shows("4.19.12 main=4*m5.xlarge [4.19.18]")

	// The upgrade finishes while no process runs.
	w.healthIs("4.19.18 main=4*m5.xlarge []")
	w.shows("4.19.18 main=4*m5.xlarge []")
	w.Expect(w.Resume("c"), state.PhaseReady)
	w.shows("4.19.18 main=4*m5.xlarge []")
}

func TestAnUnfinishedRunShowsOnlyWhatTheServiceHasAccepted(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	s := osd("c", "version: 4.19.18\npools: [{name: main, replicas: 4}, {name: batch, replicas: 2}]")
	w.Inject(flowtest.On("POST /clusters", ocmError(http.StatusForbidden, "no")))
	w.Expect(w.Apply(s), state.PhaseFailed)
	w.shows("no cluster")

	slow := w.atRealSpeed()
	slow.Expect(slow.Resume("c"), state.PhaseWaiting)
	slow.shows("4.19.18 main=4*m5.xlarge []")
	slow.healthIs("4.19.18 main=4*m5.xlarge [] validating")

	w.Expect(w.Resume("c"), state.PhaseReady)
	w.shows("4.19.18 main=4*m5.xlarge batch=2*m5.xlarge []")
}

func TestHealthShowsWhatOthersHaveDone(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	path := "/clusters/" + w.Ready(osd("c", "version: 4.19.18\npools: [{name: main, replicas: 4}]")).Outputs.ClusterID
	w.ocm(http.MethodPatch, path+"/machine_pools/worker", `{"replicas":5}`)
	w.ocm(http.MethodPost, path+"/machine_pools", `{"id":"extra","instance_type":"r5.xlarge","replicas":1}`)
	const changed = "4.19.18 main=5*m5.xlarge extra=1*r5.xlarge []"
	w.healthIs(changed)
	w.shows(changed)

	w.ocm(http.MethodPost, path+"/hibernate", "")
	w.healthIs(changed + " hibernating")
	w.ocm(http.MethodPost, path+"/resume", "")

	const stored = "4.19.18 main=4*m5.xlarge [] "
	notFound := flowtest.On("GET /clusters/", ocmError(http.StatusNotFound, "no"))
	w.Inject(notFound)
	w.healthIs(stored + flows.ClusterNotFound)

	organization := flowtest.Must(w.Status("c")).Target.Organization
	w.Inject(func(c flowtest.Call, send func() *http.Response) (*http.Response, error) {
		if strings.HasSuffix(c.Name, "current_account") {
			return flowtest.Rewrite(organization, "another")(c, send)
		}
		return notFound(c, send)
	})
	_, err := w.Health(t.Context(), "c")
	w.Mentions(fmt.Sprint(err), "is in organization "+organization+", but you are signed in to another")

	w.Inject(nil)
	w.ocm(http.MethodDelete, path, "")
	w.healthIs(stored + flows.ClusterGone)
}

func TestLimitedSupportReasonsAreRedactedAndEscaped(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	const password = "Correct-horse-battery-7"
	w.Ready(osd("c", "version: 4.18.28\nidentityProviders: [{name: local, htpasswd: {users: [{name: u, password: {file: "+
		w.file(password)+"}}]}}]"))
	flowtest.Must(0, w.box.AddFault(sandbox.Fault{Kinds: []string{"limited-support"}, Message: "bad\x1b[2J\n" + password}))
	// Another process is writing the run.
	journal := flowtest.Must(w.Home.Open("c"))
	var readers sync.WaitGroup
	for range 4 {
		readers.Go(func() {
			health, err := w.Health(t.Context(), "c")
			if err != nil || !reflect.DeepEqual(health.LimitedSupport, []string{"bad [redacted]"}) || health.State != "" ||
				!health.EndsSoon(time.Now()) {
				t.Errorf("the health is %+v: %v", health, err)
			}
		})
	}
	readers.Wait()
	flowtest.Must(0, errors.Join(journal.Close(), w.box.ClearFaults()))
	if health := flowtest.Must(w.Health(t.Context(), "c")); health.LimitedSupport != nil {
		t.Errorf("the reasons remain: %q", health.LimitedSupport)
	}

	w.Inject(flowtest.On("GET /clusters/", ocmError(http.StatusForbidden, "bad\n"+password)))
	_, err := w.Health(t.Context(), "c")
	if w.Mentions(fmt.Sprint(err), "could not read the health of c", "bad [redacted]"); !provision.Is(err, provision.Permanent) {
		t.Errorf("the error has lost its class: %v", err)
	}
}

func TestTheHealthCacheIsNeverNeeded(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	s := osd("c", "version: 4.19.12\npools: [{name: main, replicas: 4}]")
	const stored, seen = "4.19.12 main=4*m5.xlarge []", "4.19.12 main=4*m5.xlarge [4.19.18]"
	w.Ready(s)
	w.healthIs(seen)
	path := filepath.Join(w.Home.Dir(), "runs", "c", "health.json")
	cache := string(flowtest.Must(os.ReadFile(path)))
	for text, want := range map[string]string{
		"": stored, cache[:len(cache)/2]: stored, "null": stored, `{"cluster":[]}`: stored,
		strings.Replace(cache, `"4.19.12"`, `"4.19.9"`, 1):           stored,
		strings.Replace(cache, `"4.19.18"`, `"4.19\u001b[2J.18"`, 1): seen,
	} {
		flowtest.Must(0, os.WriteFile(path, []byte(text), 0o600))
		w.shows(want)
	}

	// A later apply replaces the cached pools, but not the upgrades of the same version.
	w.healthIs(seen)
	w.Ready(osd("c", "version: 4.19.12\npools: [{name: main, replicas: 5}]"))
	w.shows("4.19.12 main=5*m5.xlarge [4.19.18]")

	w.Expect(w.Destroy("c"), state.PhaseDestroyed)
	w.Ready(s)
	w.shows(stored)

	// The file cannot be replaced.
	flowtest.Must(0, errors.Join(os.Remove(path), os.Mkdir(path, 0o700)))
	w.healthIs(seen)
	w.shows(stored)

	flowtest.Must(0, w.Home.Forget("c", flowtest.Must(w.Home.Read("c")).Seq))
	if left := flowtest.Must(os.ReadDir(filepath.Dir(path))); len(left) != 1 || left[0].Name() != "lock" {
		t.Errorf("forget left %v", left)
	}
}
