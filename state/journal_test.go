package state

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gofrs/flock"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func node(id string, stage Stage) Record {
	return Record{Node: &Node{ID: id, Stage: stage, Inputs: []byte(`{"text":"<a> & b"}`)}}
}

// written returns a home whose run r has three records, and the journal's bytes.
func written(t *testing.T) (Home, []byte) {
	t.Helper()
	home := InDirectory(t.TempDir())
	j, err := home.Open("r")
	check(t, err)
	check(t, j.Append(Record{Begin: &Begin{Name: "r", RunID: "one"}}, node("a", Done), node("b", Gone)))
	check(t, j.Close())
	text, err := os.ReadFile(home.journalPath("r"))
	check(t, err)
	return home, text
}

func TestSkimIsReadWithoutTheNodesAndFindsTheirDamage(t *testing.T) {
	home, text := written(t)
	run, err := home.ReadSummary("r")
	if err != nil || run.RunID != "one" || run.Seq != 3 || len(run.Nodes) != 0 {
		t.Errorf("got %+v, %v", run, err)
	}
	check(t, os.WriteFile(home.journalPath("r"), []byte(strings.Replace(string(text), `"a"`, `"c"`, 1)), 0o600))
	if _, err := home.ReadSummary("r"); err == nil || !strings.Contains(err.Error(), "damaged at line 2,") {
		t.Errorf("got %v, want damage at line 2", err)
	}
}

func TestAJournalCutAtAnyByteKeepsItsWholeLines(t *testing.T) {
	home, text := written(t)
	for cut := range len(text) + 1 {
		check(t, os.WriteFile(home.journalPath("r"), text[:cut], 0o600))
		j, err := home.Open("r")
		check(t, err)
		err = j.write([]Record{node("c", Intended)})
		check(t, errors.Join(err, j.Close()))
		run, err := home.Read("r")
		check(t, err)
		if want := bytes.Count(text[:cut], []byte("\n")) + 1; run.Seq != want || run.Nodes["c"].Stage != Intended {
			t.Fatalf("cut at %d: %d records, want %d", cut, run.Seq, want)
		}
	}
}

func TestDamageAndNewerFormatsAreErrorsThatChangeNothing(t *testing.T) {
	home, clean := written(t)
	lines := strings.SplitAfter(string(clean), "\n")
	for text, want := range map[string]string{
		strings.Replace(string(clean), `"id":"a"`, `"id":"x"`, 1): "damaged at line 2",
		strings.Replace(string(clean), `"id":"b"`, `"id":"x"`, 1): "damaged at line 3",
		lines[0] + lines[2]:                               "damaged at line 2",
		lines[0] + "\x00\x00\n" + lines[2]:                "damaged at line 2",
		lines[0] + strings.TrimSpace(lines[1]) + lines[2]: "damaged at line 2",
		string(clean) + `{"v":3,"seq":4}` + "\n":          "in format 3, from a newer shiftwiz",
	} {
		check(t, os.WriteFile(home.journalPath("r"), []byte(text), 0o600))
		_, readErr := home.Read("r")
		_, openErr := home.Open("r")
		after, err := os.ReadFile(home.journalPath("r"))
		check(t, err)
		if !strings.Contains(fmt.Sprint(readErr), want) || !strings.Contains(fmt.Sprint(openErr), want) || string(after) != text {
			t.Errorf("want %q and no change; got %v and %v", want, readErr, openErr)
		}
	}
}

func TestOneWriterAndAnyNumberOfReaders(t *testing.T) {
	home, _ := written(t)
	j, err := home.Open("r")
	check(t, err)
	if _, err := home.Open("r"); !errors.Is(err, ErrBusy) || !home.Busy("r") || !errors.Is(home.Clear(), ErrBusy) {
		t.Errorf("a second writer got %v", err)
	}
	var all sync.WaitGroup
	for i := range 20 {
		all.Go(func() {
			id := fmt.Sprint("n", i)
			appendErr := j.Append(node(id, Done))
			if run, err := home.Read("r"); appendErr != nil || err != nil || !run.Nodes[id].Live() {
				t.Errorf("%s: %v, %v", id, appendErr, err)
			}
		})
	}
	all.Wait()
	check(t, j.Close())
	if home.Busy("r") {
		t.Errorf("the lock outlived its writer")
	}
}

func TestASlowReaderDoesNotTurnAWriterAway(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		home, _ := written(t)
		reader := flock.New(home.lockPath("r"))
		check(t, reader.RLock())
		time.AfterFunc(10*writerPatience, func() { _ = reader.Close() })
		j, err := home.Open("r")
		check(t, err)
		check(t, j.Close())
	})
}

func TestNothingIsWrittenAfterAFailedWrite(t *testing.T) {
	home, before := written(t)
	j, err := home.Open("r")
	check(t, err)
	f := j.sink.(*journalFile)
	writable := f.file
	f.file, err = os.Open(home.journalPath("r"))
	check(t, err)
	failed := j.Append(node("c", Intended))
	check(t, f.file.Close())
	f.file = writable
	later := j.Append(node("d", Intended))
	check(t, j.Close())
	after, err := os.ReadFile(home.journalPath("r"))
	check(t, err)
	if !errors.Is(failed, ErrUnwritable) || !errors.Is(later, ErrUnwritable) || j.Node("c").Live() || !bytes.Equal(after, before) {
		t.Errorf("got %v, then %v, and the journal %s", failed, later, after)
	}
}

func TestANewRunKeepsOnlyLiveNodes(t *testing.T) {
	home, _ := written(t)
	j, err := home.Open("r")
	check(t, err)
	check(t, errors.Join(j.Append(Record{Begin: &Begin{RunID: "two"}}), j.Close()))
	if nodes := j.Run().Nodes; len(nodes) != 1 || !nodes["a"].Live() {
		t.Errorf("got %v", nodes)
	}
}

func TestACopyOfARunsFolderIsRefused(t *testing.T) {
	home, _ := written(t)
	check(t, os.CopyFS(home.runDir("backup"), os.DirFS(home.runDir("r"))))
	if _, err := home.Read("backup"); !strings.Contains(fmt.Sprint(err), `contains the journal of "r"`) {
		t.Errorf("got %v", err)
	}
}

func TestNoNameLeadsOutOfTheStateDirectory(t *testing.T) {
	home := InDirectory(t.TempDir())
	for _, name := range []string{"", "..", "../x", "a/b", `a\b`, "/etc"} {
		_, readErr := home.Read(name)
		_, openErr := home.Open(name)
		if !errors.Is(readErr, ErrNotFound) || openErr == nil || home.SaveDraft(Draft{Name: name}) == nil || home.DropDraft(name) == nil {
			t.Errorf("%q was accepted", name)
		}
	}
}

func TestStateIsPrivate(t *testing.T) {
	home, _ := written(t)
	check(t, home.SaveDraft(Draft{Name: "d", Answers: map[string]string{"a": "b"}}))
	if draft, err := home.Draft("d"); err != nil || draft.Answers["a"] != "b" {
		t.Errorf("got %v, %v", draft, err)
	}
	draft, err := home.draftPath("d")
	check(t, err)
	for _, path := range []string{home.runDir("r"), home.journalPath("r"), draft} {
		info, err := os.Stat(path)
		check(t, err)
		if runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has the mode %s", path, info.Mode())
		}
	}
}
