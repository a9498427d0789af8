package state

import (
	"errors"
	"testing"
)

func TestARunIsForgottenOnlyAsItWasSeen(t *testing.T) {
	home := InDirectory(t.TempDir())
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

func TestAnExportIsRecordedOnlyForTheRunAsItWasSeen(t *testing.T) {
	home := InDirectory(t.TempDir())
	apply := func(runID string) *Run {
		journal, err := home.Open("c")
		if err == nil {
			err = journal.Append(Record{Begin: &Begin{Name: "c", RunID: runID}}, Record{End: &End{Phase: PhaseReady}})
		}
		run, readErr := home.Read("c")
		if err := errors.Join(err, readErr); err != nil {
			t.Fatal(err)
		}
		if err := home.MarkExported(run, "hcl"); !errors.Is(err, ErrBusy) {
			t.Errorf("while the run is written, got %v", err)
		}
		if err := journal.Close(); err != nil {
			t.Fatal(err)
		}
		return run
	}
	earlier, later := apply("one"), apply("two")
	if err := home.MarkExported(later, "capi"); err != nil {
		t.Fatal(err)
	}
	stale := home.MarkExported(earlier, "hcl")
	if format, err := home.Exported(later); !errors.Is(stale, ErrExportNotRecorded) || format != "capi" || err != nil {
		t.Errorf("got %v, and then %q, %v", stale, format, err)
	}
}
