package reliability

import (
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

// truncation cuts a journal before the first line of a node, or the given number of lines later.
type truncation struct {
	name, node string
	more       int
	on         []offering
}

var truncations = []truncation{
	{"before any node", "", 0, allOfferings},
	{"before the cluster", "cluster/c", 0, clusterOfferings},
	{"after the intent of the cluster", "cluster/c", 1, []offering{onHCP, onOSD, onCCS, onARO}},
	{"after the intent of the OIDC config", "oidc-config/", 1, []offering{onClassic, onRoleConfig}},
	{"before the OIDC provider", "oidc-provider/", 0, []offering{onRoleConfig}},
	{"after the intent of the access key", "access-key/", 1, []offering{onCCS}},
	{"before the client secret", "client-secret/", 0, []offering{onARO}},
}

func withTruncatedJournal(t *testing.T, test func(w *world, whole []string)) {
	t.Parallel()
	for _, cut := range truncations {
		onEach(t, cut.on, cut.name, func(w *world, o offering) {
			s, node := o.cheapSpec(""), `"node":{"id":"`+cut.node
			if o == onHCP && cut.node == "" {
				// The journal then lacks a network too.
				s = o.spec("")
			}
			w.wants(w.tryApply(s), state.PhaseReady)
			path := filepath.Join(w.Home.Dir(), "runs", "c", "journal.jsonl")
			lines := slices.Collect(strings.Lines(string(flowtest.Must(os.ReadFile(path)))))
			first := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, node) })
			if first < 0 {
				w.Fatalf("the journal has no line with %s", node)
			}
			flowtest.Must(0, os.WriteFile(path, []byte(strings.Join(lines[:first+cut.more], "")), 0o600))
			time.Sleep(time.Minute)
			test(w, w.Inventory())
		})
	}
}

// answeringQuestions repeats a command that asks about ownership, and adopts the resources that the run created.
func (w *world) answeringQuestions(command func() commandEnd, own []flowtest.Resource) commandEnd {
	first := command()
	if !strings.Contains(first.message, "--adopt") {
		return first
	}
	w.Logf("the command asked: %s", first.message)
	var ids []string
	for _, r := range own {
		if strings.Contains(first.message, r.ID) && (r.Type == "oidc-config" || r.Type == "access-key") {
			ids = append(ids, r.ID)
		}
	}
	w.Adopt = strings.Join(ids, ",")
	defer func() { w.Adopt = "" }()
	return command()
}

func TestDestroyFindsResourcesMissingFromATruncatedJournal(t *testing.T) {
	withTruncatedJournal(t, func(w *world, whole []string) {
		got := w.answeringQuestions(w.tryDestroy, w.Resources(""))
		if len(w.clusters()) > 0 {
			w.stillHas(whole)
		}
		w.wants(got, state.PhaseDestroyed)
		w.Holds(w.Before)
	})
}

func TestResumeOfATruncatedJournalCreatesNoDuplicates(t *testing.T) {
	withTruncatedJournal(t, func(w *world, whole []string) {
		w.wants(w.answeringQuestions(w.tryResume, w.Resources("")), state.PhaseReady)
		w.Holds(whole)
		w.wants(w.tryDestroy(), state.PhaseDestroyed)
		w.Holds(w.Before)
	})
}

func TestARepeatedDestroyFindsWhatAnEarlierOneLeft(t *testing.T) {
	t.Parallel()
	onEach(t, sampled(allOfferings), "", func(w *world, o offering) {
		w.wants(w.tryApply(o.spec("")), state.PhaseReady)
		// A copy of the cloud from before the destroy is paired with the journal from after it.
		dir := w.TempDir()
		flowtest.Must(0, os.CopyFS(filepath.Join(dir, "cloud"), os.DirFS(filepath.Join(w.dir, "cloud"))))
		w.Clean("c")
		flowtest.Must(0, os.Rename(w.Home.Dir(), filepath.Join(dir, "home")))
		time.Sleep(time.Hour)

		left := openWorld(w.T, dir, sandbox.Options{Speed: instant})
		left.wants(left.tryDestroy(), state.PhaseDestroyed)
		left.Holds(w.Before)
	})
}

func TestAReadyRunThatHasLostItsClusterOrARoleIsNotVerified(t *testing.T) {
	t.Parallel()
	onEach(t, sampled(allOfferings), "", func(w *world, o offering) {
		w.wants(w.tryApply(o.cheapSpec("")), state.PhaseReady)
		time.Sleep(time.Minute)
		w.Expect(flowtest.Must(w.Verify(w.Context(), "c")), state.PhaseReady)
		lost := "cluster/c"
		if o.roleConfig {
			lost = w.named("role", "Worker-Role").Name
			w.deleteRoleByHand(lost)
		} else {
			w.deleteClusterByHand()
		}
		w.writesNothing(func() { w.Expect(flowtest.Must(w.Verify(w.Context(), "c")), state.PhaseFailed, lost) })
	})
}
