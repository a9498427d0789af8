package export

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestNoFileIsWrittenOutsideTheDirectory(t *testing.T) {
	for _, name := range []string{"../a.yaml", "a/../../a.yaml", "a/b.yaml", "/a.yaml", "..", ""} {
		around := t.TempDir()
		_, err := Bundle{Files: []File{{Name: "first.yaml"}, {Name: name}}}.Save(filepath.Join(around, "out"), true)
		if written, _ := os.ReadDir(around); err == nil || len(written) > 0 {
			t.Errorf("%q: got %v, and %v", name, err, written)
		}
	}
}

func TestAForcedExportReplacesALinkAndNotItsTarget(t *testing.T) {
	out, outside := t.TempDir(), filepath.Join(t.TempDir(), "mine")
	if err := os.WriteFile(outside, []byte("mine"), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(outside, filepath.Join(out, "a.yaml")); err != nil {
		t.Skip(err)
	}
	_, err := Bundle{Files: []File{{Name: "a.yaml", Content: "new"}}}.Save(out, true)
	written, _ := os.ReadFile(filepath.Join(out, "a.yaml"))
	if kept, _ := os.ReadFile(outside); err != nil || string(written) != "new" || string(kept) != "mine" {
		t.Errorf("wrote %q and kept %q, %v", written, kept, err)
	}
}

func TestAHandOverIsRecordedBeforeAnyFileAndOnlyForAnAcceptedSave(t *testing.T) {
	out, calls, failure := t.TempDir(), 0, errors.New("read-only")
	b := Bundle{Files: []File{{Name: "a.tf"}}, HandOver: func() error {
		if written, _ := os.ReadDir(out); len(written) > 0 {
			t.Errorf("%v came before the record", written)
		}
		calls++
		return failure
	}}
	if _, err := b.Save(out, false); !errors.Is(err, failure) {
		t.Errorf("got %v", err)
	}
	failure = nil
	if _, err := b.Save(out, false); err != nil {
		t.Error(err)
	}
	if _, err := b.Save(out, false); !errors.Is(err, os.ErrExist) || calls != 2 {
		t.Errorf("got %v after %d records", err, calls)
	}
}
