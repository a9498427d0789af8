package main

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
)

// The exit codes of shiftwiz that a step may expect.
const (
	exitDone     = 0
	exitBadInput = 2
	exitDiffers  = 4
)

// tester runs the binary.
type tester struct {
	options
	log *requestLog
	// folder holds the specs.
	folder string
}

// test destroys whatever its steps have created, however they end.
func (t tester) test(ctx context.Context, p product) error {
	// With a random name, the destroy cannot reach any other run.
	name := "live-" + strings.ToLower(rand.Text()[:8])
	destroy := []string{"destroy", name, "--yes"}
	fmt.Printf("Testing %s as %s. If this test is killed, run: %s\n", p.name, name, strings.Join(t.command(destroy), " "))
	err := t.applyAndChange(ctx, p, name)
	ctx = context.WithoutCancel(ctx)
	if err != nil && t.shiftwiz(ctx, exitBadInput, "status", name) == nil {
		// Preflight refused it, so there is no run.
		return err
	}
	if left := t.shiftwiz(ctx, exitDone, destroy...); left != nil {
		return errors.Join(err, fmt.Errorf("%w; resources may be left, so run that command again", left))
	}
	// A second destroy searches the account for the run's tags.
	return errors.Join(err, t.shiftwiz(ctx, exitDone, destroy...))
}

func (t tester) applyAndChange(ctx context.Context, p product, name string) error {
	file := filepath.Join(t.folder, name+".yaml")
	plan, apply := []string{"plan", "-f", file, "--exit-code"}, []string{"apply", "-f", file, "--yes"}
	for _, setting := range []string{p.before, p.after} {
		text := p.spec(t.options, name, setting)
		t.log.write(text)
		if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
			return err
		}
		if err := t.shiftwiz(ctx, exitDiffers, plan...); err != nil {
			return err
		}
		if err := t.shiftwiz(ctx, exitDone, apply...); err != nil {
			return err
		}
		if err := t.shiftwiz(ctx, exitDone, plan...); err != nil {
			return err
		}
	}
	return nil
}

func (t tester) command(args []string) []string {
	return append(append([]string{t.binary}, args...), "--sandbox="+strconv.FormatBool(t.sandbox))
}

// shiftwiz runs one command and checks its exit code. It logs all output, and prints everything except the requests.
func (t tester) shiftwiz(ctx context.Context, want int, args ...string) error {
	words := t.command(args)
	line := strings.Join(words, " ")
	fmt.Println("$", line)
	t.log.write("$ " + line)
	c := exec.CommandContext(ctx, words[0], append(words[1:], "--debug")...) //nolint:gosec // The user names the binary.
	// An interrupt lets shiftwiz record the requests in flight, which a kill would not.
	c.Cancel = func() error { return c.Process.Signal(os.Interrupt) }
	output, err := c.StdoutPipe()
	if err != nil {
		return err
	}
	c.Stderr = c.Stdout
	if err := c.Start(); err != nil {
		return err
	}
	for lines := bufio.NewReader(output); err == nil; {
		var text string
		text, err = lines.ReadString('\n')
		if t.log.write(text); !strings.Contains(text, " level=DEBUG ") {
			fmt.Print(text)
		}
	}
	// The exit code below reports the failure.
	_ = c.Wait()
	got := c.ProcessState.ExitCode()
	t.log.write(fmt.Sprint("exit code ", got))
	if got != want {
		return fmt.Errorf("`%s` exited %d, not %d", line, got, want)
	}
	return nil
}
