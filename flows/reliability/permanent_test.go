package reliability

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/sandbox"
	"github.com/shiftwiz/shiftwiz/state"
)

var requestID = regexp.MustCompile(`\((request|operation) [0-9a-f]{8}-[-0-9a-f]{27}\)`)

func TestADeniedWriteIsSentOnceAndExplained(t *testing.T) {
	t.Parallel()
	actions, services := firstCrashes{beforeTheRequest, map[string]bool{}}, map[string]bool{}
	defer func() { printFigure(t, fmt.Sprint(len(actions.seen), " types of write")) }()
	for _, s := range subjects() {
		r := record(t, s)
		for _, c := range actions.of(r) {
			service, action, _ := strings.Cut(c.action, ":")
			if !*full && services[service+string(c.operation)] {
				continue
			}
			services[service+string(c.operation)] = true
			simulated(t, s.name+"/"+c.action, func(t *testing.T) {
				w := c.reopen(t)
				w.fault(sandbox.Fault{Service: service, Action: action, Message: "Not you"}, "deny")
				status := w.within(time.Hour, flowtest.Must(w.PreviewResume(t.Context(), s.spec.Name)))
				// A Kubernetes denial means that the kubeconfig is inadequate, and only the user can replace it.
				phase, stopped := state.PhaseFailed, func(step provision.Step) bool { return step.State == provision.StepFailed }
				if service == "kube" {
					phase, stopped = state.PhaseWaiting, func(step provision.Step) bool { return !step.State.Settled() }
				}
				w.Expect(status, phase, "Not you", "shiftwiz resume "+s.spec.Name)
				steps := slices.DeleteFunc(status.Steps, func(step provision.Step) bool { return !stopped(step) })
				if sent := len(w.requests(faulted)); sent == 0 || sent > len(steps) {
					t.Fatalf("the write was sent %d times, for the steps %v", sent, steps)
				}
				named := func(step provision.Step) bool { return strings.HasPrefix(status.Next.Reason, step.ID+": ") }
				if !slices.ContainsFunc(steps, named) || !requestID.MatchString(status.Next.Reason) {
					t.Errorf("the resource or the request id is missing from: %s", status.Next.Reason)
				}
				w.clearFaults()
				for _, wrong := range r.resume(w, c) {
					t.Error(wrong)
				}
			})
		}
	}
}
