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

// journalCuts say how many lines are kept, given the index of the first line of the cluster, or of a RoleConfig's OIDC provider.
var journalCuts = map[string]func(first int) int{
	"after the first line":   func(int) int { return 1 },
	"halfway to the cluster": func(first int) int { return (first + 1) / 2 },
	"before the cluster":     func(first int) int { return first },
	"after its intent":       func(first int) int { return first + 1 },
}

func withCutJournal(t *testing.T, test func(w *world, whole []string)) {
	t.Parallel()
	for name, keep := range journalCuts {
		onEach(t, allOfferings, name, func(w *world, o offering) {
			s, node := o.lean(""), `"node":{"id":"cluster/c"`
			switch o {
			case onHCP:
				s = o.spec("")
			case onRoleConfig:
				node = `"node":{"id":"oidc-provider/`
			}
			w.wants(w.tryApply(s), state.PhaseReady)
			path := filepath.Join(string(w.Home), "runs", "c", "journal.jsonl")
			lines := slices.Collect(strings.Lines(string(flowtest.Must(os.ReadFile(path)))))
			first := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, node) })
			if first < 0 {
				w.Fatalf("the journal has no line with %s", node)
			}
			flowtest.Must(0, os.WriteFile(path, []byte(strings.Join(lines[:keep(first)], "")), 0o600))
			time.Sleep(time.Minute)
			w.pollSlowly()
			test(w, w.Inventory())
		})
	}
}

// answering repeats a command that asks, and says that all that the run has made is its own.
func (w *world) answering(command func() ending, own []flowtest.Resource) ending {
	first := command()
	if !strings.Contains(first.says, "--adopt") {
		return first
	}
	w.Logf("it asked: %s", first.says)
	var ids []string
	for _, r := range own {
		if strings.Contains(first.says, r.ID) && (r.Type == "oidc-config" || r.Type == "access-key") {
			ids = append(ids, r.ID)
		}
	}
	w.Adopt = strings.Join(ids, ",")
	defer func() { w.Adopt = "" }()
	return command()
}

func TestADestroyFindsWhatACutJournalLacks(t *testing.T) {
	withCutJournal(t, func(w *world, _ []string) {
		w.wants(w.answering(w.tryDestroy, w.Resources("")), state.PhaseDestroyed)
		w.Holds(w.Before)
	})
}

func TestAResumeCreatesNoDuplicateOfWhatACutJournalLacks(t *testing.T) {
	withCutJournal(t, func(w *world, whole []string) {
		w.wants(w.answering(w.tryResume, w.Resources("")), state.PhaseReady)
		w.Holds(whole)
		w.wants(w.tryDestroy(), state.PhaseDestroyed)
		w.Holds(w.Before)
	})
}

func TestARepeatedDestroyFindsWhatAnEarlierOneLeft(t *testing.T) {
	t.Parallel()
	onEach(t, allOfferings, "", func(w *world, o offering) {
		w.wants(w.tryApply(o.spec("")), state.PhaseReady)
		// The copy of the cloud gets the journal of a destroy that it never saw.
		dir := w.TempDir()
		flowtest.Must(0, os.CopyFS(filepath.Join(dir, "cloud"), os.DirFS(filepath.Join(w.dir, "cloud"))))
		w.Clean("c")
		flowtest.Must(0, os.Rename(string(w.Home), filepath.Join(dir, "home")))
		time.Sleep(time.Hour)

		left := openWorld(w.T, dir, sandbox.Options{Speed: instant})
		left.wants(left.tryDestroy(), state.PhaseDestroyed)
		left.Holds(w.Before)
	})
}

func TestAReadyRunThatHasLostItsClusterOrARoleIsNotVerified(t *testing.T) {
	t.Parallel()
	onEach(t, allOfferings, "", func(w *world, o offering) {
		w.wants(w.tryApply(o.lean("")), state.PhaseReady)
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
