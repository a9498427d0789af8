package wizard

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/shiftwiz/shiftwiz/state"
)

func TestLeavingBeforeAnyAnswerSavesNothing(t *testing.T) {
	newDriver(t, false).start().press("ctrl+c").hasDrafts().ends(Result{})
}

func TestEveryKeyIsSavedAndADraftReopensWhereItStopped(t *testing.T) {
	d := newDriver(t, false).start().press("enter pay enter enter enter not/valid")
	d.start().sees("Open draft pay", "stopped at Prefixes", "Start a new one")
	d.press("enter").sees("> not/valid", "not a valid role prefix").press("ctrl+c").ends(Result{Draft: "pay"})
}

func TestTheDraftFollowsTheName(t *testing.T) {
	d := newDriver(t, false).start().press("enter").hasDrafts("my-cluster")
	d.press("pay").hasDrafts("my-cluster").press("ctrl+c").hasDrafts("pay").ends(Result{Draft: "pay"})
}

func TestADraftNeverTakesAnothersName(t *testing.T) {
	d := newDriver(t, true)
	d.taken = []string{"live"}
	d.saveDraft(state.Draft{Name: "other", Page: "oidc"})
	d.start().press("enter enter live enter").sees(`a run named "live" exists`)
	d.press("ctrl+u other enter").sees(`a draft named "other" exists`)
	d.press("ctrl+c").hasDrafts("demo", "other").ends(Result{Draft: "demo"})
	if other, err := d.options.Home.Draft("other"); err != nil || other.Page != "oidc" {
		t.Errorf("the other draft is %+v, %v", other, err)
	}
}

func TestGoingBackToTheStartKeepsTheDraftsPage(t *testing.T) {
	d := newDriver(t, false)
	d.saveDraft(state.Draft{Name: "pay", Page: "cluster"})
	d.start().press("enter esc esc").sees("Go on where you left off?").press("ctrl+c").ends(Result{Draft: "pay"})
	d.start().sees("stopped at Product")
}

func TestAFailedSaveIsShownAndNotFatal(t *testing.T) {
	d := newDriver(t, true)
	if err := os.WriteFile(filepath.Join(string(d.options.Home), "drafts"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	d.start().press("enter").sees("Your answers are not saved", "Name and region")
	if d.press("ctrl+c"); d.m.err == nil || d.m.result.Draft != "" {
		t.Errorf("quitting claims %+v, %v", d.m.result, d.m.err)
	}
}

func TestADamagedDraftDoesNotEndTheWizard(t *testing.T) {
	d := newDriver(t, false)
	d.saveDraft(state.Draft{Name: "pay"})
	if err := os.WriteFile(filepath.Join(string(d.options.Home), "drafts", "pay.json"), []byte("{"), 0o600); err != nil {
		t.Fatal(err)
	}
	d.start().press("enter").sees("damaged").press("down enter").sees("What do you want to create?")
}

func TestAnUnfinishedRunIsOfferedFirst(t *testing.T) {
	d := newDriver(t, false)
	d.options.Unfinished = []Unfinished{{Name: "pay", Operation: state.Destroy, Phase: state.PhaseInterrupted}}
	d.start().sees("> Resume destroying pay", "interrupted").press("enter").ends(Result{Resume: "pay"})
}
