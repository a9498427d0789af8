package reliability

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/provision/sandbox"
	"github.com/shiftwiz/shiftwiz/state"
)

// ends is empty if a preview, carried out, ends in the phase with an inventory of that shape.
func (w *world) ends(p *flows.Preview, phase state.Phase, shape []string) []string {
	if rejection := p.Rejection(); rejection != nil {
		return []string{fmt.Sprintf("the %s is refused: %v", p.Operation(), rejection)}
	}
	status := w.answering(p)
	if status.Phase == state.PhaseDestroyed && status.Next != nil && strings.Contains(status.Next.Reason, "its create got no reply") {
		// Nothing may be left even now. The next destroy only has to become sure of it.
		if wrong := differences(w.shape(), shape); wrong != nil {
			return wrong
		}
		time.Sleep(w.Timing.ReadLag)
		status = w.answering(flowtest.Must(w.PreviewDestroy(w.Context(), status.Name)))
	}
	if status.Phase != phase || status.Next != nil {
		return []string{fmt.Sprintf("it is %s, want %s: %+v", status.Phase, phase, status.Next)}
	}
	return differences(w.shape(), shape)
}

// resume says what is wrong after going on from a crash. A finished apply must have nothing
// left to plan, and must still know all that it has made.
func (r recording) resume(w *world, c crash) []string {
	p := flowtest.Must(w.PreviewResume(w.Context(), r.spec.Name))
	if c.operation == state.Destroy {
		return w.ends(p, state.PhaseDestroyed, r.empty)
	}
	if wrong := w.ends(p, state.PhaseReady, r.whole); wrong != nil {
		return wrong
	}
	if p := w.Plan(r.spec); len(p.Changes) > 0 || p.Rejection() != nil {
		return []string{fmt.Sprint("the plan is not empty: ", p.Changes, p.Problems())}
	}
	return r.destroy(w, c)
}

// destroy says what is wrong after giving up at a crash.
func (r recording) destroy(w *world, _ crash) []string {
	want := r.empty
	if r.bare {
		// What serves the whole account stays, if the run got as far as to make it.
		want = surplus(want, surplus(want, w.shape()))
	}
	return w.ends(flowtest.Must(w.PreviewDestroy(w.Context(), r.spec.Name)), state.PhaseDestroyed, want)
}

func (r recording) recoveries() map[string]func(*world, crash) []string {
	return map[string]func(*world, crash) []string{"resume": r.resume, "destroy": r.destroy}
}

// firsts keeps, of the crashes at one moment, the first that any subject has for each action.
type firsts struct {
	moment string
	seen   map[string]bool
}

func (f firsts) of(r recording) []crash {
	return slices.DeleteFunc(slices.Clone(r.crashes), func(c crash) bool {
		action := c.action
		// One call makes the clusters and OIDC configs of several kinds.
		if strings.HasPrefix(action, "ocm:Create") {
			action += string(r.spec.Product) + string(r.spec.Kind)
		}
		if c.moment != f.moment || f.seen[action] {
			return true
		}
		f.seen[action] = true
		return false
	})
}

// matrix tries both recoveries at the chosen crashes of every subject.
func matrix(t *testing.T, choose func(recording) []crash, faults ...sandbox.Fault) {
	t.Parallel()
	var writes, points int
	for _, s := range subjects() {
		r := record(t, s, faults...)
		if len(r.crashes) == 0 {
			t.Fatalf("no write of %s was seen", s.name)
		}
		chosen := choose(r)
		writes, points = writes+len(r.crashes)/3, points+len(chosen)
		t.Run(s.name, func(t *testing.T) {
			for _, c := range chosen {
				for name, recovery := range r.recoveries() {
					simulated(t, c.String()+"/"+name, func(t *testing.T) {
						for _, wrong := range recovery(c.reopen(t), c) {
							t.Error(wrong)
						}
					})
				}
			}
		})
	}
	count(t, fmt.Sprintf("%d writes, %d crash points, %d recoveries", writes, points, 2*points))
}

func TestARunKilledAtAnyWriteResumesAndDestroys(t *testing.T) {
	choose := firsts{beforeTheReply, map[string]bool{}}.of
	if *full {
		choose = func(r recording) []crash { return r.crashes }
	}
	matrix(t, choose)
}

func TestTheMatrixFailsWhenAKindCannotFindWhatItMade(t *testing.T) {
	t.Parallel()
	r := record(t, example("rosa-hcp"))
	// An address is looked for under a tag that it does not have.
	broken := func(t *testing.T, c crash) *world {
		w := c.reopen(t)
		w.transport = editing{w.transport, func(body string) string {
			if strings.Contains(body, "Action=DescribeAddresses") {
				return strings.ReplaceAll(body, "shiftwiz-run", "shiftwiz-ran")
			}
			return body
		}}
		w.restart()
		return w
	}
	crashes := slices.DeleteFunc(r.crashes, func(c crash) bool { return c.action != "ec2:AllocateAddress" })
	if len(crashes) != 3 {
		t.Fatalf("the address has these crash points: %v", crashes)
	}
	for _, c := range crashes {
		for name, recovery := range r.recoveries() {
			simulated(t, c.moment+"/"+name, func(t *testing.T) {
				wrong := recovery(broken(t, c), c)
				if caught := len(wrong) == 1 && strings.HasPrefix(wrong[0], "too many: elastic-ip "); caught == (c.moment == beforeTheRequest) {
					t.Errorf("the matrix says %q", wrong)
				}
			})
		}
	}
}
