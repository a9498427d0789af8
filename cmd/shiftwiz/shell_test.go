//go:build unix

package main

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/provision/sandbox"
	"github.com/shiftwiz/shiftwiz/state"
)

// shell runs the binary without a terminal, in a folder of its own. It looks into the sandbox
// from the test's process, which costs far less than a command does.
type shell struct {
	testing.TB
	dir string
	env []string
	// alter, if set, changes each command before it starts.
	alter func(*exec.Cmd)
	// shared means that the runs are in frozenState.
	shared bool
}

func newShell(t testing.TB) shell {
	dir := t.TempDir()
	return shell{TB: t, dir: dir, env: isolated(dir, "instant")}
}

func (sh shell) must(err error) {
	sh.Helper()
	if err != nil {
		sh.Fatal(err)
	}
}

func (sh shell) path(name string) string { return filepath.Join(sh.dir, filepath.FromSlash(name)) }

func (sh shell) read(name string) []byte {
	sh.Helper()
	text, err := os.ReadFile(sh.path(name))
	sh.must(err)
	return text
}

func (sh shell) write(name string, text []byte) {
	sh.Helper()
	sh.must(errors.Join(os.MkdirAll(filepath.Dir(sh.path(name)), 0o700), os.WriteFile(sh.path(name), text, 0o600)))
}

// with is the same shell with more in its environment.
func (sh shell) with(variables ...string) shell {
	sh.env = slices.Concat(sh.env, variables)
	return sh
}

func (sh shell) command(line string) *exec.Cmd {
	command := exec.CommandContext(sh.Context(), binary, strings.Fields(line)...)
	command.Dir, command.Env = sh.dir, sh.env
	if sh.alter != nil {
		sh.alter(command)
	}
	return command
}

// run expects the exit code, and each of the texts on stderr. It returns stdout.
func (sh shell) run(want exitCode, line string, texts ...string) string {
	sh.Helper()
	var stdout, stderr strings.Builder
	command := sh.command(line)
	command.Stdout, command.Stderr = &stdout, &stderr
	if err := command.Run(); command.ProcessState.ExitCode() != int(want) {
		sh.Fatalf("%s: %v, want %v:\n%s%s", line, err, want, &stdout, &stderr)
	}
	for _, text := range texts {
		if !strings.Contains(stderr.String(), text) {
			sh.Fatalf("%s does not say %q:\n%s", line, text, &stderr)
		}
	}
	return stdout.String()
}

var candidate = regexp.MustCompile(`(\w+) \(created at `)

// runAdopting expects exit 0. If the command asks whose a resource is, it answers that the run created it: no one else uses this sandbox.
func (sh shell) runAdopting(line string) string {
	sh.Helper()
	command := sh.command(line)
	output, err := command.CombinedOutput()
	if id := candidate.FindSubmatch(output); id != nil && command.ProcessState.ExitCode() == int(exitWaiting) {
		return sh.run(exitDone, line+" --adopt "+string(id[1]))
	} else if err != nil {
		sh.Fatalf("%s: %v:\n%s", line, err, output)
	}
	return string(output)
}

func (sh shell) status(name string) (status flows.Status) {
	sh.Helper()
	sh.must(json.Unmarshal([]byte(sh.run(exitDone, "status -o json "+name)), &status))
	return status
}

// journal is a sandbox run so far, or the zero Run.
func (sh shell) journal(name string) *state.Run {
	sh.Helper()
	home := state.InDirectory(sh.path("state/sandbox"))
	if sh.shared {
		home = state.Shared(sh.Context(), home.Dir(), frozenState, sh.storage())
	}
	run, err := home.Read(name)
	if errors.Is(err, state.ErrNotFound) {
		return &state.Run{}
	}
	sh.must(err)
	return run
}

func (sh shell) cloud() *sandbox.Sandbox { return sh.cloudWith(sandbox.Options{}) }

func (sh shell) cloudWith(options sandbox.Options) *sandbox.Sandbox {
	sh.Helper()
	options.Dir, options.Speed = sh.path("state/sandbox/cloud"), sandbox.Speed(math.Inf(1))
	box, err := sandbox.Open(options)
	sh.must(err)
	return box
}

// serve hosts the sandbox from the test's process, out of reach of what is done to the commands.
func (sh shell) serve(options sandbox.Options) (stop func()) {
	sh.Helper()
	ctx, cancel := context.WithCancel(sh.Context())
	box, ready, stopped := sh.cloudWith(options), make(chan struct{}), make(chan struct{})
	var err error
	go func() {
		defer close(stopped)
		err = box.Serve(ctx, func(string) { close(ready) })
	}()
	select {
	case <-ready:
	case <-stopped:
		sh.must(err)
	}
	stop = func() { cancel(); <-stopped }
	sh.Cleanup(stop)
	return stop
}

// resources counts those of each type in the sandbox.
func (sh shell) resources() map[string]int {
	sh.Helper()
	all, err := sh.cloud().Inventory()
	sh.must(err)
	counts := map[string]int{}
	for _, r := range all {
		counts[r.Type]++
	}
	return counts
}

func (sh shell) holds(want map[string]int) {
	sh.Helper()
	if got := sh.resources(); !maps.Equal(got, want) {
		sh.Fatalf("the sandbox holds %v, want %v", got, want)
	}
}

// writes are the requests for a change that the sandbox has had.
func (sh shell) writes() []sandbox.Request {
	sh.Helper()
	all, err := sh.cloud().Requests()
	sh.must(err)
	return slices.DeleteFunc(all, func(r sandbox.Request) bool { return !r.Mutating })
}
