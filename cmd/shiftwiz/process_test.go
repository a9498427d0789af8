//go:build unix

package main

import (
	"bufio"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/shiftwiz/shiftwiz/state"
)

// smallRun is a shell whose c.yaml takes few requests, and what its sandbox holds at first.
func smallRun(t *testing.T) (shell, map[string]int) {
	sh := newShell(t)
	sh.write("c.yaml", []byte("apiVersion: shiftwiz/v1\nkind: Cluster\nname: c\nproduct: osd\nregion: us-east-1\n"))
	return sh, sh.resources()
}

// slowly is a shell in whose sandbox an install outlasts any test. One request from a shell at instant speed ends the install,
// so every command that runs in the meantime must use this shell too.
func (sh shell) slowly() shell { return sh.with("SHIFTWIZ_SANDBOX_SPEED=1") }

func (sh shell) awaitInstall() {
	sh.Helper()
	if !eventually(func() bool { return sh.journal("c").Nodes["cluster/c"].Stage == state.Created }) {
		sh.Fatalf("the install never began: %+v", sh.journal("c"))
	}
}

// resumesToOneCluster expects the run to be interrupted, and to continue from there.
func (sh shell) resumesToOneCluster(before map[string]int) {
	sh.Helper()
	if status := sh.status("c"); status.Phase != state.PhaseInterrupted {
		sh.Fatalf("the status is %+v", status)
	}
	sh.run(exitDone, "resume c")
	sh.hasOneCluster(before)
}

func (sh shell) hasOneCluster(before map[string]int) {
	sh.Helper()
	if now, run := sh.resources(), sh.journal("c"); !run.Ended(state.PhaseReady) || now["cluster"] != before["cluster"]+1 {
		sh.Fatalf("the run ended in %+v, and the sandbox holds %v", run.End, now)
	}
}

// race takes each command as far as its question, so that all have planned on the same journal,
// and then answers them at once. It expects one to win and the others to be refused, and returns the winner.
func (sh shell) race(lines ...string) string {
	sh.Helper()
	var terminals []*terminal
	for _, line := range lines {
		terminals = append(terminals, startCommand(sh.TB, ownTerminal, sh.command(line)))
	}
	for _, term := range terminals {
		term.press("", "Type yes")
	}
	for _, term := range terminals {
		term.press("yes" + enter)
	}
	var codes []exitCode
	for _, term := range terminals {
		_ = term.command.Wait()
		if codes = append(codes, exitCode(term.command.ProcessState.ExitCode())); codes[len(codes)-1] == exitBadInput {
			term.press("", "another shiftwiz")
		}
	}
	want := append([]exitCode{exitDone}, slices.Repeat([]exitCode{exitBadInput}, len(lines)-1)...)
	if !slices.Equal(slices.Sorted(slices.Values(codes)), want) {
		sh.Fatalf("%q ended in %v", lines, codes)
	}
	return lines[slices.Index(codes, exitDone)]
}

func TestOfTwoWritersExactlyOneWorks(t *testing.T) {
	t.Parallel()
	sh, before := smallRun(t)
	apply := "apply --sandbox -f " + sh.path("c.yaml")
	sh.race(apply, apply)
	if sh.hasOneCluster(before); len(sh.writes()) != 1 {
		t.Fatalf("the sandbox was sent %v", sh.writes())
	}

	sh.write("c.yaml", append(sh.read("c.yaml"), administrator...))
	if sh.race(apply, "destroy c") == apply {
		sh.hasOneCluster(before)
		sh.run(exitDone, "destroy c --yes")
	}
	sh.holds(before)
}

func TestReadersNeverFailWhileARunIsWritten(t *testing.T) {
	t.Parallel()
	sh := newShell(t)
	sh.unpack(frozenSets + "/format-1/rosa-hcp-interrupted.zip")
	question, _ := sh.command("resume demo").CombinedOutput()
	// The writer begins by trimming this.
	const journal = "state/sandbox/runs/demo/journal.jsonl"
	sh.write(journal, append(sh.read(journal), `{"v":1,"seq":`...))
	resume, ended := sh.command("resume demo --adopt "+string(candidate.FindSubmatch(question)[1])), make(chan error, 1)
	sh.must(resume.Start())
	go func() { ended <- resume.Wait() }()
	var phases []state.Phase
	// The limit keeps a slow machine's readers from starving the writer.
	for reads := 0; reads < 20 && len(ended) == 0; reads++ {
		phases = append(phases, sh.status("demo").Phase)
		if list := sh.run(exitDone, "list"); !strings.Contains(list, "demo") {
			t.Errorf("the list is:\n%s", list)
		}
	}
	sh.must(<-ended)
	order := []state.Phase{state.PhaseWaiting, state.PhaseRunning, state.PhaseReady}
	if slices.ContainsFunc(phases, func(p state.Phase) bool { return !slices.Contains(order, p) }) ||
		!slices.IsSortedFunc(phases, func(a, b state.Phase) int { return slices.Index(order, a) - slices.Index(order, b) }) {
		t.Errorf("the readers saw %v", phases)
	}
}

// installing starts an apply, and returns once it waits for its cluster.
func (sh shell) installing() (apply *exec.Cmd, stderr *strings.Builder) {
	sh.Helper()
	apply, stderr = sh.slowly().command("apply -f c.yaml --sandbox --yes"), &strings.Builder{}
	apply.Stderr = stderr
	sh.must(apply.Start())
	sh.awaitInstall()
	return apply, stderr
}

func TestSIGTERMInterruptsARunThatTurnsOtherWritersAway(t *testing.T) {
	t.Parallel()
	sh, before := smallRun(t)
	apply, stderr := sh.installing()
	sh.slowly().run(exitBadInput, "apply -f c.yaml --sandbox --yes", "another shiftwiz process is working on it")
	sh.must(apply.Process.Signal(syscall.SIGTERM))
	err := apply.Wait()
	if apply.ProcessState.ExitCode() != int(exitInterrupted) || !strings.Contains(stderr.String(), "Next: shiftwiz resume c") {
		t.Fatalf("%v:\n%s", err, stderr)
	}
	if end := sh.journal("c").End; end == nil {
		t.Fatal("the journal has no end")
	}
	sh.resumesToOneCluster(before)
}

func TestUnderNohupAHangupStopsNothing(t *testing.T) {
	t.Parallel()
	sh, before := smallRun(t)
	nohup := sh.slowly()
	nohup.alter = func(c *exec.Cmd) {
		c.Path, c.Args = "/bin/sh", append([]string{"sh", "-c", `trap '' HUP && exec "$@"`, "sh"}, c.Args...)
	}
	apply := nohup.command("apply -f c.yaml --sandbox --yes")
	sh.must(apply.Start())
	sh.awaitInstall()
	sh.must(apply.Process.Signal(syscall.SIGHUP))
	// A look at instant speed ends the install.
	sh.resources()
	sh.must(apply.Wait())
	sh.hasOneCluster(before)
}

func TestARunOutlivesTheReaderOfItsOutput(t *testing.T) {
	t.Parallel()
	for _, format := range []string{"json", "text"} {
		t.Run(format, func(t *testing.T) {
			t.Parallel()
			sh, before := smallRun(t)
			reader, writer, err := os.Pipe()
			sh.must(err)
			apply := sh.slowly().command("apply -f c.yaml --sandbox --yes -o " + format)
			apply.Stdout = writer
			sh.must(apply.Start())
			sh.must(writer.Close())
			_, err = bufio.NewReader(reader).ReadString('\n')
			sh.must(err)
			sh.must(reader.Close())
			sh.awaitInstall()
			// A look at instant speed ends the install.
			sh.resources()
			sh.must(apply.Wait())
			sh.hasOneCluster(before)
		})
	}
}
