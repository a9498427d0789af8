//go:build unix

package main

import (
	"syscall"
	"testing"

	"github.com/shiftwiz/shiftwiz/state"
)

// closings are the ways in which a process can be attached to its terminal. A process that has been
// disowned, or that does not control the terminal, gets no SIGHUP when the terminal closes.
var closings = map[string]syscall.SysProcAttr{"with SIGHUP": {Setsid: true, Setctty: true}, "with no signal": {Setsid: true}}

// closeAndWait closes the terminal, and expects the process to exit by itself as interrupted.
func (term *terminal) closeAndWait() {
	term.Helper()
	if err := term.keys.Close(); err != nil {
		term.Fatal(err)
	}
	ended := make(chan error, 1)
	go func() { ended <- term.command.Wait() }()
	if !eventually(func() bool { return len(ended) > 0 }) {
		term.Errorf("the process has outlived its terminal")
		_ = term.command.Process.Kill()
	}
	if err := <-ended; term.command.ProcessState.ExitCode() != int(exitInterrupted) {
		term.Fatalf("%v, want %v", err, exitInterrupted)
	}
}

func TestClosingTheTerminalOfTheLiveViewInterruptsTheRun(t *testing.T) {
	t.Parallel()
	for title, attributes := range closings {
		t.Run(title, func(t *testing.T) {
			t.Parallel()
			sh, before := smallRun(t)
			term := startAs(t, attributes, sh.slowly().env, "apply", "-f", sh.path("c.yaml"), "--sandbox", "--yes")
			term.press("", "ctrl.c detach")
			sh.awaitInstall()
			term.closeAndWait()
			sh.resumesToOneCluster(before)
		})
	}
}

func TestClosingTheTerminalOfTheWizardKeepsTheDraft(t *testing.T) {
	t.Parallel()
	for title, attributes := range closings {
		t.Run(title, func(t *testing.T) {
			t.Parallel()
			sh := newShell(t)
			term := startAs(t, attributes, sh.env, "--sandbox")
			term.press("", "What do you want to create")
			term.press(enter, "┃ Name")
			term.press(ctrlU+"payments", "payments")
			term.closeAndWait()
			if status := sh.status("payments"); status.Phase != state.PhaseDraft {
				t.Errorf("the status is %+v", status)
			}
		})
	}
}
