package state

import (
	"errors"
	"testing"
)

func TestARunIsForgottenOnlyAsItWasSeen(t *testing.T) {
	home := Home(t.TempDir())
	journal, err := home.Open("c")
	if err == nil {
		err = journal.Append(Record{Begin: &Begin{Name: "c", RunID: "one"}}, Record{End: &End{Phase: PhaseReady}})
	}
	if err != nil {
		t.Fatal(err)
	}
	whileWritten := home.Forget("c", 2)
	if err := journal.Close(); err != nil {
		t.Fatal(err)
	}
	if afterAChange := home.Forget("c", 1); !errors.Is(whileWritten, ErrBusy) || !errors.Is(afterAChange, ErrBusy) || !home.Has("c") {
		t.Fatalf("got %v and %v", whileWritten, afterAChange)
	}
	if err := home.Forget("c", 2); err != nil || home.Has("c") {
		t.Errorf("got %v", err)
	}
}
