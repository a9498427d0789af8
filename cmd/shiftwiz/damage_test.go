//go:build unix

package main

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/shiftwiz/shiftwiz/state"
)

const frozenJournal = "state/sandbox/runs/my-cluster/journal.jsonl"

func TestADamagedJournalStopsEveryCommandAndChangesNothing(t *testing.T) {
	t.Parallel()
	sh := newShell(t)
	sh.unpack(frozenSets + "/format-1/osd-ready.zip")
	sh.write("other.yaml", []byte("{apiVersion: shiftwiz/v1, kind: Cluster, name: other, product: osd, region: us-east-1}"))
	sh.run(exitDone, "apply -f other.yaml --sandbox --yes")
	sent, lines := len(sh.writes()), slices.Collect(bytes.Lines(sh.read(frozenJournal)))

	for want, damaged := range map[string][][]byte{
		"line 2": slices.Concat(lines[:1], [][]byte{bytes.Replace(lines[1], []byte("intended"), []byte("intendee"), 1)}, lines[2:]),
		"line 3": slices.Concat(lines[:2], lines[3:]),
		"line 4": slices.Concat(lines[:3], lines[2:]),
	} {
		text, want := bytes.Join(damaged, nil), sh.path(frozenJournal)+" is damaged at "+want
		sh.write(frozenJournal, text)
		for _, line := range []string{"status my-cluster", "resume my-cluster", "destroy my-cluster --yes",
			"apply -f spec.yaml --sandbox --yes"} {
			sh.run(exitFailed, line, want)
		}
		if list := sh.run(exitFailed, "list", want); !strings.Contains(list, "other") {
			t.Errorf("the list lacks the other run:\n%s", list)
		}
		if writes := sh.writes()[sent:]; len(writes) > 0 || !bytes.Equal(sh.read(frozenJournal), text) {
			t.Fatalf("%s: the journal has changed, or the sandbox was sent %v", want, writes)
		}
	}
}

func TestARunContinuesAfterAPowerCutAndAChangeOfLineEnds(t *testing.T) {
	t.Parallel()
	sh := newShell(t)
	sh.unpack(frozenSets + "/format-1/osd-ready.zip")
	text := bytes.ReplaceAll(sh.read(frozenJournal), []byte("\n"), []byte("\r\n"))
	clear(text[len(text)-50:])
	sh.write(frozenJournal, text)
	if status := sh.status("my-cluster"); status.Phase != state.PhaseInterrupted {
		t.Fatalf("the status is %+v", status)
	}
	sh.run(exitDone, "resume my-cluster")
	if run := sh.journal("my-cluster"); !run.Ended(state.PhaseReady) || len(sh.writes()) > 0 {
		t.Errorf("the run ended in %+v, and sent %v", run.End, sh.writes())
	}
}

func TestATruncatedJournalCanStillBeDestroyed(t *testing.T) {
	t.Parallel()
	sh := newShell(t)
	facts := sh.unpack(frozenSets + "/format-1/osd-ready.zip")
	sh.write(frozenJournal, bytes.Join(slices.Collect(bytes.Lines(sh.read(frozenJournal)))[:2], nil))
	sh.run(exitBadInput, "resume my-cluster", "identity-provider/my-idp already exists, and shiftwiz has no record")
	sh.run(exitDone, "destroy my-cluster --yes --force")
	sh.hasFrozenInventory(facts, facts.Before)
}
