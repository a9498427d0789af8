package reliability

import (
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/provision/sandbox"
	"github.com/shiftwiz/shiftwiz/state"
)

// azureLag is within the ten minutes that Azure's Terraform providers allow.
const azureLag = 9 * time.Minute

// laggingAzure keeps the sandbox's history from the start, so that a rule that is added later can serve stale reads.
func laggingAzure(t *testing.T) *world {
	w := newWorld(t)
	w.fault(sandbox.Fault{Action: "DeleteCluster", Seconds: azureLag.Seconds()}, "stale")
	w.pollSlowly(20 * time.Second)
	return w
}

func TestResourceGroupIsDeletedAfterItsListingCatchesUp(t *testing.T) {
	t.Parallel()
	simulate(t, func(t *testing.T) {
		w := laggingAzure(t)
		w.wants(w.tryApply(onARO.spec("")), state.PhaseReady)
		time.Sleep(time.Hour)
		w.fault(sandbox.Fault{Action: "ListResources", Seconds: azureLag.Seconds()}, "stale")
		w.wants(w.tryDestroy(), state.PhaseDestroyed)
		w.Holds(w.Before)
	})
}

func TestAnApplyWaitsForAzureToAcceptWritesToANewObject(t *testing.T) {
	t.Parallel()
	for _, action := range []string{"PutVirtualNetwork", "AddPassword", "CreateServicePrincipal"} {
		simulated(t, action, func(t *testing.T) {
			w := laggingAzure(t)
			w.fault(sandbox.Fault{Action: action, Seconds: azureLag.Seconds()}, "lag")
			w.wants(w.tryApply(onARO.spec("")), state.PhaseReady)
			w.Mentions(w.Counts(), "1 application", "1 password-credential")
		})
	}
}

func TestDestroyDeletesAnApplicationThatGraphDoesNotShowYet(t *testing.T) {
	t.Parallel()
	simulate(t, func(t *testing.T) {
		w := laggingAzure(t)
		w.wants(w.tryApply(onARO.spec("")), state.PhaseReady)
		time.Sleep(time.Minute)
		w.fault(sandbox.Fault{Service: "graph", Seconds: azureLag.Seconds()}, "stale", "lag")
		w.wants(w.tryDestroy(), state.PhaseDestroyed)
		w.Holds(w.Before)
	})
}

func TestADestroyDoesNotWaitForAnApplicationThatGraphShowsAsDeleted(t *testing.T) {
	t.Parallel()
	simulate(t, func(t *testing.T) {
		w := newWorld(t)
		w.wants(w.tryApply(onARO.spec("")), state.PhaseReady)
		w.callGraph("DELETE", "/applications/"+w.Resources("application")[0].ID, "")
		began := time.Now()
		w.wants(w.tryDestroy(), state.PhaseDestroyed)
		if took := time.Since(began); took > time.Minute {
			t.Errorf("the operation took %s of simulated time", took)
		}
		w.Holds(w.Before)
	})
}

func TestIntermittentNotFoundFromAzureCausesNoDuplicateOrLeftover(t *testing.T) {
	t.Parallel()
	simulate(t, func(t *testing.T) {
		w := laggingAzure(t)
		for _, service := range []string{"arm", "graph"} {
			w.fault(sandbox.Fault{Service: service, Rate: 0.5, Seed: 1, Seconds: azureLag.Seconds()}, "stale")
		}
		w.wants(w.tryApply(onARO.spec("")), state.PhaseReady)
		w.Mentions(w.Counts(), "1 application", "1 aro-cluster", "1 password-credential")
		checkDestroyCompletes(w, onARO, staleReads{})
	})
}

// before calls a function ahead of each request.
type before struct {
	next http.RoundTripper
	call func(*http.Request)
}

func (b before) RoundTrip(r *http.Request) (*http.Response, error) {
	b.call(r)
	return b.next.RoundTrip(r)
}

func TestANewResourceGroupThatReadsAsMissingAfterAGoodReadIsStillDeleted(t *testing.T) {
	t.Parallel()
	simulate(t, func(t *testing.T) {
		w := laggingAzure(t)
		w.wants(w.tryApply(onARO.spec("")), state.PhaseReady)
		var once sync.Once
		w.transport = before{w.transport, func(r *http.Request) {
			// The listing comes between the read that shows the group and its delete.
			if strings.HasSuffix(r.URL.Path, "/rg-c/resources") {
				once.Do(func() { w.fault(sandbox.Fault{Service: "arm", Seconds: azureLag.Seconds()}, "stale") })
			}
		}}
		w.wants(w.tryDestroy(), state.PhaseDestroyed)
		w.Holds(w.Before)
	})
}

func TestARecordIsWrittenOnceAzureDNSHasFinishedAnotherOperation(t *testing.T) {
	t.Parallel()
	simulate(t, func(t *testing.T) {
		w := newWorld(t)
		flowtest.Must(0, w.box.OccupyAzureDNS(time.Now().Add(time.Minute)))
		s := onARO.spec("domain: aro.example.org\nazure: {dnsZone: {name: example.org, resourceGroup: rg-dns}}")
		w.wants(w.tryApply(s), state.PhaseReady)
		flowtest.Must(0, w.box.OccupyAzureDNS(time.Now().Add(time.Minute)))
		w.wants(w.tryDestroy(), state.PhaseDestroyed)
		w.Holds(w.Before)
	})
}
