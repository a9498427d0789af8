package reliability

import (
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/provision/sandbox"
	"github.com/shiftwiz/shiftwiz/state"
)

// copyJournal returns a function that restores the journal to its current contents.
func (w *world) copyJournal() (restore func()) {
	path := filepath.Join(w.Home.Dir(), "runs", "c", "journal.jsonl")
	text := flowtest.Must(os.ReadFile(path))
	return func() { flowtest.Must(0, os.WriteFile(path, text, 0o600)) }
}

// rebuildAfterADestroyUpTo stops a destroy at an action, and then recovers the run and applies it again.
func (w *world) rebuildAfterADestroyUpTo(action string, o offering, rest string) {
	w.Helper()
	w.fault(sandbox.Fault{Action: action}, "deny")
	w.wants(w.tryDestroy(), state.PhaseFailed)
	w.clearFaults()
	time.Sleep(time.Hour)
	w.tryRecover(o.spec(rest))
	w.wants(w.tryApply(o.spec(rest)), state.PhaseReady)
	time.Sleep(time.Hour)
}

func TestOldJournalCopyDestroysARunThatWasRebuiltSince(t *testing.T) {
	t.Parallel()
	onEach(t, []offering{onHCP}, "", func(w *world, o offering) {
		const network = "network: {zones: [us-east-2a]}\n"
		w.wants(w.tryApply(o.spec(network)), state.PhaseReady)
		restore, first := w.copyJournal(), w.clusters()[0].ID
		w.rebuildAfterADestroyUpTo("DeleteSubnet", o, network)
		if w.clusters()[0].ID == first {
			t.Fatal("the cluster was not replaced")
		}
		restore()
		w.wants(w.tryDestroy(), state.PhaseDestroyed)
		w.Holds(w.Before)
	})
}

func TestADestroyedRunDestroysWhatAnOlderCopyHasCreatedSince(t *testing.T) {
	t.Parallel()
	onEach(t, []offering{onCCS}, "", func(w *world, o offering) {
		s := o.spec("network: {zones: [us-east-2a]}")
		w.fault(sandbox.Fault{Action: "CreateVpc", Times: 1}, "deny")
		w.wants(w.tryApply(s), state.PhaseFailed)
		unfinished := w.copyJournal()
		w.wants(w.tryResume(), state.PhaseReady)
		w.wants(w.tryDestroy(), state.PhaseDestroyed)
		destroyed := w.copyJournal()
		time.Sleep(time.Hour)

		unfinished()
		w.wants(w.tryResume(), state.PhaseReady)
		time.Sleep(time.Hour)
		destroyed()
		w.wants(w.tryDestroy(), state.PhaseDestroyed)
		w.Holds(w.Before)
	})
}

func TestAnOldCopyDoesNotClaimSomeoneElsesIdentityProviderByItsName(t *testing.T) {
	t.Parallel()
	onEach(t, []offering{onOSD}, "", func(w *world, o offering) {
		withHub := o.spec("identityProviders: [{name: hub, ldap: {url: \"ldap://ours.example.org/dc=example\"}}]")
		w.fault(sandbox.Fault{Action: "CreateCluster", Times: 1}, "deny")
		w.wants(w.tryApply(withHub), state.PhaseFailed)
		restore := w.copyJournal()
		w.wants(w.tryApply(o.spec("")), state.PhaseReady)
		providers := "/clusters/" + w.clusters()[0].ID + "/identity_providers"
		w.callOCM(http.MethodPost, providers, `{"type":"LDAPIdentityProvider","name":"hub","mapping_method":"claim",
			"ldap":{"url":"ldap://theirs.example.org/dc=example","attributes":{"id":["dn"]}}}`)
		time.Sleep(time.Hour)

		restore()
		w.wants(w.tryResume(), "", "has no record of creating it")
		w.wants(w.tryApply(o.spec("")), state.PhaseReady)
		if !slices.ContainsFunc(w.Inventory(), func(line string) bool { return strings.HasPrefix(line, "identity-provider ") }) {
			t.Error("their provider is gone")
		}
	})
}
