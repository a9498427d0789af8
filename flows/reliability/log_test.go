package reliability

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision/sandbox"
	"github.com/shiftwiz/shiftwiz/state"
)

func (w *world) readLog(ctx context.Context, name string, every time.Duration) string {
	var lines []string
	product := w.Products[spec.CloudAWS]
	flowtest.Must(0, product.Log(ctx, w.Home, flowtest.Must(w.Home.Read(name)), every, func(line string) error {
		lines = append(lines, line)
		return nil
	}))
	return strings.Join(lines, "\n")
}

func TestAFollowedLogHasEachLineOnceThroughFaults(t *testing.T) {
	t.Parallel()
	simulate(t, func(t *testing.T) {
		w, s := openWorld(t, t.TempDir(), sandbox.Options{Speed: 1}), flowtest.Example("osd")
		w.NoWait = true
		w.Expect(w.Apply(s), state.PhaseWaiting)
		w.fault(sandbox.Fault{Rate: 0.1, Service: "ocm"}, "error", "lose-reply", "html")
		followed := w.readLog(t.Context(), s.Name, 20*time.Second)
		if whole := w.readLog(t.Context(), s.Name, 0); followed != whole || strings.Count(whole, "\n") < 3 {
			t.Errorf("followed:\n%s\nwhole:\n%s", followed, whole)
		}
		w.clearFaults()
		w.Expect(w.within(time.Second, flowtest.Must(w.PreviewDestroy(t.Context(), s.Name))), state.PhaseFailed)
		if uninstall := w.readLog(t.Context(), s.Name, 20*time.Second); uninstall == "" || strings.Contains(followed, uninstall) {
			t.Errorf("the uninstall's log is:\n%s", uninstall)
		}
		w.Holds(w.Before)
	})
}
