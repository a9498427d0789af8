//go:build unix

package main

import (
	"flag"
	"fmt"
	"net/http"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/shiftwiz/shiftwiz/provision/sandbox"
	"github.com/shiftwiz/shiftwiz/state"
)

var diskSizes = flag.Int("disk-sizes", 0, "fill the disk at this many points of every frozen spec's apply and destroy")

// withFileSizeLimit is a shell whose commands can make no file longer than that, rounded down to a block.
func (sh shell) withFileSizeLimit(bytes int) shell {
	sh.alter = func(c *exec.Cmd) {
		c.Path, c.Args = "/bin/sh", append([]string{"sh", "-c", `ulimit -f "$0" && exec "$@"`, strconv.Itoa(bytes / 512)}, c.Args...)
	}
	return sh
}

// runsOutOfSpace expects the command to fail for that cause, having sent no write that the journal
// lacks. It returns the arguments of the command that it names as the next.
func (sh shell) runsOutOfSpace(room int, line, name string) string {
	sh.Helper()
	earlier, sent := sh.journal(name), len(sh.writes())
	var stderr strings.Builder
	command := sh.withFileSizeLimit(room).command(line)
	command.Stderr = &stderr
	err := command.Run()
	_, next, _ := strings.Cut(stderr.String(), "\nNext: ")
	if command.ProcessState.ExitCode() != int(exitFailed) || !strings.Contains(stderr.String(), "file too large") ||
		!strings.Contains(stderr.String(), "Make room") || next == "" {
		sh.Fatalf("%s: %v:\n%s", line, err, &stderr)
	}
	recorded, nodes := 0, sh.journal(name).Nodes
	for id, n := range nodes {
		// A role's delete detaches its policies first, on the strength of the one record.
		if n.Owner != "" && (n.Stage != earlier.Nodes[id].Stage || nodes[n.PartOf].Stage == state.Deleting) {
			recorded++
		}
	}
	refused := func(r sandbox.Request) bool { return r.Status >= http.StatusBadRequest }
	if writes := slices.DeleteFunc(sh.writes()[sent:], refused); len(writes) > recorded {
		sh.Fatalf("%s recorded %d changes, and sent %d: %v", line, recorded, len(writes), writes)
	}
	return strings.Join(strings.Fields(next)[1:], " ")
}

func TestAFullDiskStopsARunThatResumesOnceThereIsSpace(t *testing.T) {
	t.Parallel()
	// OSD's steps come one by one, and HCP's many at once.
	percents := map[string][]int{"osd-ready": {0, 50, 80}, "rosa-hcp-interrupted": {30}}
	for _, r := range recipes {
		for i := range *diskSizes {
			percents[r.title] = append(percents[r.title], 100*i / *diskSizes)
		}
		if len(percents[r.title]) > 0 {
			t.Run(r.title, func(t *testing.T) {
				t.Parallel()
				fillTheDisk(t, r, slices.Compact(slices.Sorted(slices.Values(percents[r.title]))))
			})
		}
	}
}

func fillTheDisk(t *testing.T, r recipe, percents []int) {
	apply, destroy, journal := "apply -f spec.yaml --sandbox --yes", "destroy --yes "+r.name, "state/sandbox/runs/"+r.name+"/journal.jsonl"
	undisturbed := newShell(t)
	r.writeSpec(undisturbed)
	before := undisturbed.resources()
	undisturbed.run(exitDone, apply)
	ready, applied := undisturbed.resources(), len(undisturbed.read(journal))
	undisturbed.run(exitDone, destroy)
	destroyed := len(undisturbed.read(journal)) - applied

	for i, percent := range percents {
		t.Run(fmt.Sprint(percent, "%"), func(t *testing.T) {
			t.Parallel()
			sh := newShell(t)
			r.writeSpec(sh)
			sh.serve(sandbox.Options{})
			next := sh.runsOutOfSpace(applied*percent/100, apply, r.name)
			if i%2 == 1 && sh.journal(r.name).Seq > 0 {
				// What the journal does not have, this would leave behind.
				sh.runAdopting(destroy)
				sh.holds(before)
				return
			}
			sh.runAdopting(next)
			sh.holds(ready)
			sh.run(exitDone, sh.runsOutOfSpace(len(sh.read(journal))+destroyed*percent/100, destroy, r.name))
			if sh.holds(before); !sh.journal(r.name).Ended(state.PhaseDestroyed) {
				t.Errorf("the run ended in %+v", sh.journal(r.name).End)
			}
		})
	}
}
