package flowtest

import (
	"strings"
	"time"

	"github.com/shiftwiz/shiftwiz/flows/outline"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
)

// Expiring returns the spec with that expiresAfter.
func Expiring(s spec.Spec, after string) spec.Spec {
	s.ExpiresAfter = after
	return s
}

// Outlive applies a spec with the shortest lifetime, and returns the run's creation once that lifetime is over.
func (w *World) Outlive(s spec.Spec) (created time.Time) {
	w.Helper()
	at := w.Ready(Expiring(s, "1s")).ExpiresAt
	time.Sleep(time.Until(at))
	return at.Add(-time.Second)
}

// Expires checks the expiry in a run's status and on its resources. The zero time stands for none.
func (w *World) Expires(name string, want time.Time) {
	w.Helper()
	if got := Must(w.Status(name)).ExpiresAt; !got.Equal(want) {
		w.Errorf("%s expires at %v, want %v", name, got, want)
	}
	tagged := 0
	for _, r := range w.Resources("") {
		if _, has := r.Tags[provision.ExpiresKey]; has {
			if tagged++; want.IsZero() || !provision.ExpiryOf(r.Tags).At.Equal(want) {
				w.Errorf("%s %s has the tags %v, want the expiry %v", r.Type, r.ID, r.Tags, want)
			}
		} else if r.Type == provision.ClusterType && !want.IsZero() {
			w.Errorf("the cluster has no expiry: %v", r.Tags)
		}
	}
	if tagged == 0 && !want.IsZero() {
		w.Error("no resource has the expiry")
	}
}

// LivesAndExpires takes a spec through every change of its expiry.
func (w *World) LivesAndExpires(s spec.Spec) {
	w.Helper()
	cautions := func(s spec.Spec) string { return strings.Join(outline.Of(w.Plan(s)).Cautions(), "\n") }
	created, threeDays := w.Outlive(s), Expiring(s, "3d")
	w.Expires(s.Name, created.Add(time.Second))

	if got := cautions(threeDays); got != "" {
		w.Errorf("a longer life has the cautions %q", got)
	}
	w.Ready(threeDays)
	w.Ready(Expiring(s, "72h"))
	w.Expires(s.Name, created.Add(72*time.Hour))

	w.Lose(s.Name)
	w.Expect(w.Recover(threeDays), state.PhaseReady)
	w.Plans(threeDays)
	// An out-of-date file does not shorten the life before it is applied.
	w.Lose(s.Name)
	w.Expect(w.Recover(Expiring(s, "1s")), state.PhaseInterrupted)
	w.Expires(s.Name, created.Add(72*time.Hour))
	w.Mentions(cautions(Expiring(s, "1s")), "already expired")

	w.Ready(threeDays)
	w.Ready(s)
	w.Expires(s.Name, time.Time{})
	w.Mentions(cautions(threeDays), "lets destroy --expired delete "+s.Name)
	w.Ready(threeDays)
	w.Expires(s.Name, created.Add(72*time.Hour))

	// After a recovery, tags that the file lacks are unmanaged.
	w.Lose(s.Name)
	if status := w.Recover(s); !status.ExpiresAt.IsZero() {
		w.Errorf("a file without the key leaves the expiry %v", status.ExpiresAt)
	}
	w.Prune = new(true)
	w.Ready(s)
	w.Prune = nil
	w.Expires(s.Name, time.Time{})

	w.Clean(s.Name)
	if again := w.Plan(threeDays).ExpiresAt; !again.After(created.Add(72 * time.Hour)) {
		w.Errorf("a new run expires at %v, as the destroyed one did", again)
	}
}
