package ocm_test

import (
	"strings"
	"testing"
	"time"

	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/state"
)

func TestAnExpiryCountsFromTheCreation(t *testing.T) {
	t.Parallel()
	for _, s := range []spec.Spec{cluster("hcp", "tags: {team: a}"), osd("osd", ""), roleConfig("roles", "")} {
		t.Run(s.Name, func(t *testing.T) {
			t.Parallel()
			newWorld(t).LivesAndExpires(s)
		})
	}
}

func TestAnExpiryThatIsAddedLaterCanBeOverAlready(t *testing.T) {
	t.Parallel()
	w, s := newWorld(t), osd("old", "")
	w.Ready(s)
	w.lacks(w.journal("old"), "expir")
	created := flowtest.Must(w.Home.Read("old")).Created().Truncate(time.Second)
	time.Sleep(time.Until(created.Add(time.Second)))

	s.ExpiresAfter = "1s"
	w.Mentions(warnings(w.Plan(s)), "old expired at", "counts from its creation")
	w.Ready(s)
	w.Expires("old", created.Add(time.Second))
	w.Mentions(w.journal("old"), `{"v":2,`)
}

func TestADestroyOfExpiredRunsSparesOneThatWasExtended(t *testing.T) {
	t.Parallel()
	w, s := newWorld(t), osd("lab", "")
	w.Outlive(s)
	w.OnlyExpired = true
	if expired := flowtest.Must(w.Expired()); len(expired) != 1 {
		t.Fatalf("expired: %+v", expired)
	}
	planned := flowtest.Must(w.PreviewDestroy(t.Context(), "lab"))
	w.Ready(flowtest.Expiring(s, "3d"))
	if _, err := w.Start(planned); err == nil {
		t.Fatal("a destroy that was planned before the extension has started")
	}
	if _, err := w.PreviewDestroy(t.Context(), "lab"); err == nil || !strings.Contains(err.Error(), "has been extended") {
		t.Fatalf("after the extension: %v", err)
	}

	w.Ready(flowtest.Expiring(s, "1s"))
	w.Elsewhere(w.newHome(), func() {
		w.Recover(flowtest.Expiring(s, "3d"))
		w.Ready(flowtest.Expiring(s, "3d"))
	})
	if _, err := w.PreviewDestroy(t.Context(), "lab"); err == nil {
		t.Fatal("an extension from another state directory is ignored")
	} else {
		w.Mentions(err.Error(), "it is tagged to expire at")
	}
}

func TestAnUnfinishedDestroyIsStillExpired(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Outlive(roleConfig("lab", ""))
	w.OnlyExpired = true
	w.Inject(flowtest.On("DeleteRole", iamError("AccessDenied")))
	w.Expect(w.Destroy("lab"), state.PhaseFailed)
	w.Inject(nil)
	if expired := flowtest.Must(w.Expired()); len(expired) != 1 {
		t.Fatalf("expired: %+v", expired)
	}
	w.Clean("lab")
	if expired := flowtest.Must(w.Expired()); len(expired) != 0 {
		t.Errorf("after the destroy: %+v", expired)
	}
}

func TestAnImportedClusterCannotExpire(t *testing.T) {
	t.Parallel()
	w, s := newWorld(t), osd("lab", "expiresAfter: 3d")
	w.Ready(s)
	w.Lose("lab")
	if status := w.Expect(w.Import(s), state.PhaseReady); !status.ExpiresAt.IsZero() {
		t.Errorf("it expires at %v", status.ExpiresAt)
	}
	w.Refused(flowtest.Expiring(w.Reloaded("lab"), "3d"), "was imported")
}
