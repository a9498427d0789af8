package state

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"
)

// nightly is one apply, which replaces one of a few resources.
func nightly(night int) []Record {
	spec := fmt.Appendf(nil, "%q", strings.Repeat("x", 1000))
	n := Node{ID: fmt.Sprint("pool/", night%7), Stage: Gone, Owner: "one", Inputs: []byte("{}"), Generation: night}
	made := n
	made.Stage, made.Handle = Done, []byte("{}")
	return []Record{{Begin: &Begin{Name: "r", RunID: "one", Typed: spec, Resolved: spec}},
		{Node: &n}, {Node: &made}, {End: &End{Phase: PhaseReady}}}
}

func appendRecords(t *testing.T, text []byte, records ...Record) []byte {
	t.Helper()
	lines := countLines(text)
	for i, record := range records {
		line, err := encode(lines+1+i, record)
		check(t, err)
		text = append(text, line...)
	}
	return text
}

func journalOf(t *testing.T, home Home) []byte {
	t.Helper()
	text, err := os.ReadFile(home.journalPath("r"))
	check(t, err)
	return text
}

// overgrown returns a home whose run r is due for compaction, its journal, and the run.
func overgrown(t *testing.T) (Home, []byte, *Run) {
	t.Helper()
	home, text := written(t)
	for night := 0; len(text) <= compactAbove; night++ {
		text = appendRecords(t, text, nightly(night)...)
	}
	check(t, os.WriteFile(home.journalPath("r"), text, 0o600))
	return home, text, decodeAsDocumented(t, text)
}

// acceptsAppend checks that the journal replays to want, and accepts one more record.
func acceptsAppend(t *testing.T, home Home, want *Run) {
	t.Helper()
	before, err := home.Read("r")
	check(t, err)
	j, err := home.Open("r")
	check(t, err)
	if !reflect.DeepEqual(before, want) || !reflect.DeepEqual(j.Run(), want) {
		t.Errorf("got Seq %d and then %d, want the run at %d", before.Seq, j.Run().Seq, want.Seq)
	}
	check(t, errors.Join(j.Append(node("added", Done)), j.Close()))
	after, err := home.Read("r")
	check(t, err)
	if after.Seq != want.Seq+1 || len(after.Nodes) != len(want.Nodes)+1 {
		t.Errorf("got Seq %d and %d nodes after one more record", after.Seq, len(after.Nodes))
	}
}

func TestYearsOfNightlyAppliesStayBoundedAndReadable(t *testing.T) {
	home, _ := written(t)
	var reader sync.WaitGroup
	var done atomic.Bool
	defer reader.Wait()
	defer done.Store(true)
	reader.Go(func() {
		for seq := 0; !done.Load(); {
			run, err := home.Read("r")
			if err != nil || run.Seq < seq || !run.Nodes["a"].Live() {
				t.Errorf("after Seq %d, a reader got %v", seq, err)
				return
			}
			seq = run.Seq
		}
	})
	const nights, nightsPerWriter = 2000, 20
	for night := 0; night < nights; {
		j, err := home.Open("r")
		check(t, err)
		if seq := j.Run().Seq; seq != 3+4*night {
			t.Errorf("night %d has Seq %d", night, seq)
		}
		var records []Record
		for range nightsPerWriter {
			records = append(records, nightly(night)...)
			night++
		}
		check(t, errors.Join(j.Append(records...), j.Close()))
		if size := len(journalOf(t, home)); size > compactAbove+nightsPerWriter*3000 {
			t.Fatalf("night %d leaves %d bytes", night, size)
		}
	}
	info, err := os.Stat(home.journalPath("r"))
	check(t, err)
	if runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("the journal has the mode %s", info.Mode())
	}
}

func randomRecord(random *rand.Rand, runID *string) Record {
	record := Record{Time: time.Unix(random.Int64N(1e9), 0).UTC()}
	switch random.IntN(8) {
	case 0:
		*runID = fmt.Sprint("run", random.IntN(3))
		fallthrough
	case 1:
		record.Begin = &Begin{RunID: *runID, Caller: fmt.Sprint(random.Int())}
	case 2:
		record.End = &End{Phase: PhaseFailed, Failed: []string{fmt.Sprint(random.Int())}}
	default:
		stages := []Stage{Intended, Created, Done, Deleting, Kept, Gone, Gone, Gone}
		record.Node = &Node{ID: fmt.Sprint("n", random.IntN(5)), Stage: stages[random.IntN(len(stages))],
			Generation: random.IntN(100), Inputs: []byte(`{"a":1,"dropped":7}`)}
		if random.IntN(3) == 0 {
			record.Node.Owner, record.Node.Handle = *runID, []byte("{}")
		}
	}
	return record
}

func TestACompactedJournalReplaysToTheSameRun(t *testing.T) {
	for seed := range uint64(300) {
		random, runID := rand.New(rand.NewPCG(seed, 0)), "first"
		full := appendRecords(t, nil, Record{Begin: &Begin{RunID: runID}})
		short := bytes.Clone(full)
		for range 5 {
			for range random.IntN(25) {
				record := randomRecord(random, &runID)
				full, short = appendRecords(t, full, record), appendRecords(t, short, record)
			}
			want := decodeAsDocumented(t, full)
			short = compact(short, want)
			if got := decodeAsDocumented(t, short); !sameRun(*got, *want) || countLines(short) > len(want.Nodes)+5 {
				t.Fatalf("seed %d:\n%sbecame\n%s", seed, full, short)
			}
			skimmed, _, err := replay("j", short, false)
			if err != nil || skimmed.Seq != want.Seq || !reflect.DeepEqual(skimmed.Begin, want.Begin) {
				t.Fatalf("seed %d: a skim gives %+v, %v", seed, skimmed, err)
			}
			if first, _, _ := bytes.Cut(short, []byte("\n")); !bytes.Contains(first, []byte(`"begin":`)) {
				t.Fatalf("seed %d: the first line is %s", seed, first)
			}
		}
	}
}

func TestCompactionKeepsWhatOnlyALaterBuildKnows(t *testing.T) {
	home, text, _ := overgrown(t)
	later := []string{
		`{"time":"2030-01-01T00:00:00Z","begin":{"runID":"one","name":"r","later":1},"beside":2}`,
		`{"time":"2030-01-01T00:00:00Z","node":{"id":"x","kind":"k","stage":"gone","later":[3]},"beside":4}`,
		`{"time":"2030-01-01T00:00:00Z","later":{"a":5}}`,
	}
	for _, record := range later {
		text = appendLine(text, countLines(text)+1, []byte(record))
	}
	// CRLF and a torn line must not stop it either.
	check(t, os.WriteFile(home.journalPath("r"), append(bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n")), `{"v":1,`...), 0o600))
	acceptsAppend(t, home, decodeAsDocumented(t, text))
	short := string(journalOf(t, home))
	for _, record := range later {
		if len(short) > compactAbove || !strings.Contains(short, strings.TrimSuffix(record, "}")) {
			t.Errorf("%d bytes are left, and should have %s", len(short), record)
		}
	}
}

func TestAJournalThatIsSmallOrMostlyCurrentIsNotRewritten(t *testing.T) {
	_, large, _ := overgrown(t)
	small := wholeLines(large[:compactAbove])
	for i := range 50 {
		n := Node{ID: fmt.Sprint(i), Inputs: nightly(0)[0].Begin.Typed, Note: strings.Repeat("x", 1000)}
		large = appendRecords(t, large, Record{Node: &n})
	}
	for _, text := range [][]byte{small, large} {
		home, _ := written(t)
		check(t, os.WriteFile(home.journalPath("r"), text, 0o600))
		if acceptsAppend(t, home, decodeAsDocumented(t, text)); !bytes.HasPrefix(journalOf(t, home), text) {
			t.Errorf("a journal of %d bytes was rewritten", len(text))
		}
	}
}

func TestASeqFromBeforeACompactionIsValidUntilTheNextRecord(t *testing.T) {
	home, _, run := overgrown(t)
	j, err := home.Open("r")
	check(t, err)
	check(t, j.Close())
	lines := countLines(journalOf(t, home))
	if err := home.Adopt("r", lines, nil, nil); !errors.Is(err, ErrBusy) {
		t.Errorf("a plan from when the journal last had %d lines got %v", lines, err)
	}
	check(t, home.Adopt("r", run.Seq, nil, []Record{node("adopted", Done)}))
	if err := home.Forget("r", run.Seq); !errors.Is(err, ErrBusy) {
		t.Errorf("a plan from before the last record got %v", err)
	}
	check(t, home.Forget("r", run.Seq+1))
}

func TestACompactionThatFailsOrIsKilledAtAnyStepLosesNothing(t *testing.T) {
	for stop := range len(InDirectory("").replaceSteps("r", nil)) + 1 {
		for _, killed := range []bool{false, true} {
			home, text, run := overgrown(t)
			short := compact(text, run)
			steps := home.replaceSteps("r", short)
			if killed {
				check(t, home.replaceJournal("r", steps[:stop]))
			} else if stop < len(steps) {
				err := home.replaceJournal("r", slices.Insert(steps, stop, func() error { return syscall.ENOSPC }))
				if _, left := os.Stat(home.replacementPath("r")); !errors.Is(err, syscall.ENOSPC) || !errors.Is(left, fs.ErrNotExist) {
					t.Errorf("step %d: got %v, and for the new file %v", stop, err, left)
				}
			}
			if now := journalOf(t, home); !bytes.Equal(now, text) && (stop < len(steps) || !bytes.Equal(now, short)) {
				t.Errorf("step %d leaves a journal of %d bytes", stop, len(now))
			}
			acceptsAppend(t, home, run)
			_, left := os.Stat(home.replacementPath("r"))
			if !errors.Is(left, fs.ErrNotExist) || !bytes.HasPrefix(journalOf(t, home), short) {
				t.Errorf("step %d: the next writer did not finish the compaction", stop)
			}
		}
	}
}

func TestAHalfWrittenReplacementIsIgnored(t *testing.T) {
	home, text, run := overgrown(t)
	check(t, os.WriteFile(home.replacementPath("r"), text[:len(text)/2], 0o600))
	if acceptsAppend(t, home, run); !bytes.HasPrefix(journalOf(t, home), compact(text, run)) {
		t.Error("the journal was not compacted")
	}
}

func TestAWriterThatCannotCompactAppendsToTheOldJournal(t *testing.T) {
	home, text, run := overgrown(t)
	check(t, os.MkdirAll(filepath.Join(home.replacementPath("r"), "in-the-way"), 0o700))
	if acceptsAppend(t, home, run); !bytes.HasPrefix(journalOf(t, home), text) {
		t.Error("the old journal was changed")
	}
}
