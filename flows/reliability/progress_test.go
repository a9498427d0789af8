package reliability

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/sandbox"
	"github.com/shiftwiz/shiftwiz/state"
)

// pacedWorld runs ten times as fast as the real services, so that a test makes few polls.
func pacedWorld(t *testing.T, s subject) *world {
	const speed = 10
	w := openWorld(t, t.TempDir(), sandbox.Options{Speed: speed, Bare: s.bare})
	w.Pace = flows.Pace{Speed: speed, LongestInstall: sandbox.LongestInstall}
	w.prepare(s)
	// New roles take a while to propagate.
	time.Sleep(time.Minute)
	return w
}

// watched is an operation as another process saw it each second.
type watched struct {
	flows.Status
	samples []flows.Progress
}

// watch runs a preview for at most the limit, and checks what must hold of the progress and the counts of any operation.
func (w *world) watch(p *flows.Preview, limit time.Duration) (seen watched) {
	w.Helper()
	ctx, cancel := context.WithTimeoutCause(w.Context(), limit, flows.ErrInterrupted)
	defer cancel()
	name, operation := p.Resolved.Name, flowtest.Must(w.Start(p))
	events, finished := provision.NewStream(), make(chan flows.Status, 1)
	seen.samples = []flows.Progress{flowtest.Must(w.Progress(name))}
	go func() { finished <- operation.Run(ctx, events) }()
	for synctest.Wait(); len(finished) == 0; synctest.Wait() {
		now, before := flowtest.Must(w.Progress(name)), seen.samples[len(seen.samples)-1]
		if now.Percent < before.Percent || now.Percent > 99 || now != operation.Progress() {
			w.Errorf("after %+v, the journal gives %+v and the operation %+v", before, now, operation.Progress())
		}
		seen.samples = append(seen.samples, now)
		time.Sleep(time.Second)
	}
	seen.Status = <-finished
	var tally flows.Tally
	for event := range events.Events() {
		tally.Add(event)
	}
	succeeded := seen.Phase == state.PhaseReady || seen.Phase == state.PhaseDestroyed
	if last := flowtest.Must(w.Progress(name)); succeeded != (last.Percent == 100) {
		w.Errorf("the operation is %s at %d%%", seen.Phase, last.Percent)
	}
	unchanged := slices.DeleteFunc(slices.Clone(seen.Steps), func(s provision.Step) bool { return s.Action == "" || s.Changed() })
	if done, planned := tally.Count(); planned != len(p.Changes) || succeeded && (done != planned || len(unchanged) > 0) {
		w.Errorf("the plan has %d changes, the events count %d of %d, and the summary omits %v", len(p.Changes), done, planned, unchanged)
	}
	return seen
}

// followsTheClock checks that the percentage of a long operation was never far from the share of its time that had passed.
func (w *world) followsTheClock(seen watched, goal string) {
	w.Helper()
	worst := 0
	for second, p := range seen.samples {
		off := p.Percent - 100*second/len(seen.samples)
		if worst = max(worst, off, -off); p.Goal != goal {
			w.Fatalf("the goal is %s, want %s", p.Goal, goal)
		}
	}
	if len(seen.samples) > 30 && worst > 15 {
		w.Errorf("while %s, the percentage was %d points off: %v", goal, worst, seen.samples)
	}
	printFigure(w.T, fmt.Sprintf("%s for %d s, at most %d points off", goal, len(seen.samples), worst))
}

// edited changes something that the product can change in place.
func edited(s spec.Spec) spec.Spec {
	if s.Offering().OnAzure() || s.Kind == spec.KindRoleConfig {
		s.Tags = map[string]string{"edited": "yes"}
	} else {
		s.Pools = slices.Concat(s.WithDefaults().Pools, []spec.Pool{{Name: "added"}})
	}
	return s
}

func TestProgressFollowsTheClockAndCountsThePlansChanges(t *testing.T) {
	t.Parallel()
	for _, s := range subjects() {
		if len(s.spec.Manual) > 0 {
			// No estimate can follow the time that another team takes.
			continue
		}
		simulated(t, s.name, func(t *testing.T) {
			w := pacedWorld(t, s)
			created := w.watch(w.Plan(s.spec), time.Hour)
			w.Expect(created.Status, state.PhaseReady)
			w.followsTheClock(created, "creating")
			if s.spec.Kind == spec.KindCluster {
				at := slices.IndexFunc(created.samples, func(p flows.Progress) bool { return p.Doing == "installing" })
				if at < 0 || created.samples[at].Percent > 15 {
					t.Errorf("the install began at sample %d of %v", at, created.samples)
				}
			}

			p := w.Plan(edited(s.spec))
			if len(p.Changes) == 0 {
				t.Fatal("the edit changes nothing: ", p.Problems())
			}
			changed := w.watch(p, time.Hour)
			w.Expect(changed.Status, state.PhaseReady)
			w.followsTheClock(changed, "changing")

			destroyed := w.watch(flowtest.Must(w.PreviewDestroy(w.Context(), s.spec.Name)), time.Hour)
			w.Expect(destroyed.Status, state.PhaseDestroyed)
			w.followsTheClock(destroyed, "destroying")
		})
	}
}

// interrupt stops an operation after the time and resumes it. It checks that the two together look like one operation.
func (w *world) interrupt(p *flows.Preview, after time.Duration, goal string, end state.Phase) {
	w.Helper()
	first := w.watch(p, after)
	w.Expect(first.Status, state.PhaseInterrupted)
	w.Reinstall = false
	second := w.watch(flowtest.Must(w.PreviewResume(w.Context(), first.Name)), time.Hour)
	w.Expect(second.Status, end)
	if stopped, resumed := first.samples[len(first.samples)-1], second.samples[0]; resumed.Percent < stopped.Percent {
		w.Errorf("it stopped at %+v, and resumed at %+v", stopped, resumed)
	}
	w.followsTheClock(watched{samples: append(first.samples, second.samples...)}, goal)
}

func TestProgressContinuesAfterAResume(t *testing.T) {
	t.Parallel()
	for _, s := range []subject{example("rosa-hcp"), example("aro")} {
		simulated(t, s.name, func(t *testing.T) {
			w := pacedWorld(t, s)
			w.interrupt(w.Plan(s.spec), 40*time.Second, "creating", state.PhaseReady)
			w.interrupt(flowtest.Must(w.PreviewDestroy(w.Context(), s.spec.Name)), 30*time.Second, "destroying", state.PhaseDestroyed)
		})
		simulated(t, s.name+"-reinstall", func(t *testing.T) {
			w := pacedWorld(t, s)
			w.fault(sandbox.Fault{Times: 1, Message: "No room"}, "fail-install")
			w.Expect(w.watch(w.Plan(s.spec), time.Hour).Status, state.PhaseFailed)
			w.Reinstall = true
			w.interrupt(w.Plan(s.spec), 30*time.Second, "reinstalling", state.PhaseReady)
		})
	}
	for _, product := range []string{"rosa-hcp", "rosa-classic"} {
		simulated(t, product+"-upgrade", func(t *testing.T) {
			head := "product: " + product + "\nregion: us-east-2\nnetwork: {" + inOneZone + "}\nversion: "
			w := pacedWorld(t, subject{})
			w.Expect(w.Apply(parse(head+"4.19.18")), state.PhaseReady)
			w.interrupt(w.Plan(parse(head+"4.20.10")), 100*time.Second, "upgrading", state.PhaseReady)
			w.Expect(w.watch(flowtest.Must(w.PreviewDestroy(w.Context(), "c")), time.Hour).Status, state.PhaseDestroyed)
		})
	}
}

func TestAStepThatIsLateDoesNotReachItsEnd(t *testing.T) {
	t.Parallel()
	simulate(t, func(t *testing.T) {
		w := pacedWorld(t, subject{})
		w.Pace.Speed *= 4
		samples := w.watch(w.Plan(flowtest.Example("aro")), time.Hour).samples
		if late := samples[len(samples)*3/4]; !late.Overdue || late.Left <= 0 || late.Percent < 90 || samples[5].Overdue {
			t.Errorf("an install that takes four times as long as usual has the progress %v", samples)
		}
	})
}
