//go:build unix

package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/shiftwiz/shiftwiz/provision/sandbox"
)

const (
	teamURL    = "s3://team/prod"
	teamRunKey = "prod/runs/c.jsonl"
	teamSpec   = "{apiVersion: shiftwiz/v1, kind: Cluster, name: c, product: rosa-hcp, region: us-east-2, " +
		"network: {subnets: [subnet-0a000000000000001, subnet-0b000000000000001]}, " +
		"pools: [{name: base, replicas: 2}%s], identityProviders: [{name: local, htpasswd: {users: [{name: admin}%s]}}]}"
)

// team is a shell whose every command has an empty state directory, and reaches a bucket in the served sandbox over the real path.
type team struct {
	shell
	// host has the sandbox's state directory.
	host shell
	box  *sandbox.Sandbox

	mu sync.Mutex
	// trap is called between the effect of each write and its reply, until it returns true.
	trap func(sandbox.Request) bool
}

func newTeam(t *testing.T) *team {
	tm := &team{host: newShell(t)}
	tm.box = tm.host.cloud()
	tm.host.serve(sandbox.Options{Around: func(r sandbox.Request, answer func()) {
		tm.mu.Lock()
		defer tm.mu.Unlock()
		if answer(); r.Mutating && tm.trap != nil && tm.trap(r) {
			tm.trap = nil
		}
	}})
	served, err := sandbox.Env(tm.host.path("state/sandbox/cloud"))
	tm.host.must(err)
	tm.shell = tm.host.with(append(served, stateVariable+"="+teamURL)...)
	tm.alter = func(c *exec.Cmd) { c.Env = append(slices.Clip(c.Env), "SHIFTWIZ_HOME="+t.TempDir()) }
	tm.run(exitDone, "state init "+teamURL)
	return tm
}

// job is a command in the background.
type job struct {
	*exec.Cmd
	output strings.Builder
}

// interrupt starts a command, and returns once it has called do between the first matching write and its reply.
func (tm *team) interrupt(line string, at func(sandbox.Request) bool, do func(*job) error) *job {
	tm.Helper()
	j, done := &job{Cmd: tm.command(line)}, make(chan error, 1)
	j.Stdout, j.Stderr = &j.output, &j.output
	tm.mu.Lock()
	tm.trap = func(r sandbox.Request) bool {
		matches := at(r)
		if matches {
			done <- do(j)
		}
		return matches
	}
	err := j.Start()
	tm.mu.Unlock()
	if tm.must(err); !eventually(func() bool { return len(done) > 0 }) {
		tm.Fatalf("%s never sent the write: %v, %v:\n%s", line, j.Process.Kill(), j.Wait(), &j.output)
	}
	tm.must(<-done)
	return j
}

// stop returns once every thread has stopped.
func (j *job) stop() error {
	err := j.Process.Signal(syscall.SIGSTOP)
	for again := err == nil; again; again = err == syscall.EINTR { //nolint:errorlint // The error is a bare errno.
		_, err = syscall.Wait4(j.Process.Pid, nil, syscall.WUNTRACED, nil)
	}
	return err
}

func (j *job) kill() error {
	err := j.Process.Kill()
	_ = j.Wait() // It can only report the signal.
	return err
}

func (tm *team) awaitExit(j *job, want exitCode, text string) {
	tm.Helper()
	if err := j.Wait(); j.ProcessState.ExitCode() != int(want) || !strings.Contains(j.output.String(), text) {
		tm.Fatalf("%v: %v, want %v and %q:\n%s", j.Args, err, want, text, &j.output)
	}
}

// refusedFor expects a command to name the job that holds the lease. The lease cannot lapse meanwhile, however slow the machine is.
func (tm *team) refusedFor(holder *job, line string) {
	tm.Helper()
	tm.must(tm.box.AgeObjects(-time.Hour))
	tm.run(exitBadInput, line, fmt.Sprintf("(pid %d) since ", holder.Process.Pid))
	tm.must(tm.box.AgeObjects(time.Hour))
}

func (tm *team) lapse() { tm.must(tm.box.AgeObjects(time.Minute)) }

// versions returns the objects under a prefix, with the versions of each from newest to oldest.
func (tm *team) versions(prefix string) []sandbox.ObjectVersion {
	all, err := tm.box.ObjectVersions(prefix)
	if err != nil {
		tm.Error(err)
	}
	return all
}

func (tm *team) cloudWrites(action string) int {
	other := func(r sandbox.Request) bool { return r.Service == "s3" || !strings.HasPrefix(r.Action, action) }
	return len(slices.DeleteFunc(tm.host.writes(), other))
}

// holders lists the processes that have written the run, from last to first.
func (tm *team) holders() (pids []int) {
	for _, v := range tm.versions(teamRunKey) {
		var header struct{ Holder struct{ PID int } }
		if tm.must(json.NewDecoder(bytes.NewReader(v.Body)).Decode(&header)); header.Holder.PID != 0 {
			pids = append(pids, header.Holder.PID)
		}
	}
	return slices.Compact(pids)
}

func (tm *team) checkLogins(users ...string) {
	tm.Helper()
	var credentials struct{ Users []login }
	tm.must(json.Unmarshal([]byte(tm.run(exitDone, "credentials c -o json")), &credentials))
	var accepted []string
	for _, user := range credentials.Users {
		works, err := tm.box.CanLogIn("c", user.Username, user.Password)
		if tm.must(err); works {
			accepted = append(accepted, user.Username)
		}
	}
	if slices.Sort(accepted); !slices.Equal(accepted, users) {
		tm.Errorf("the passwords of %v work, want %v", accepted, users)
	}
}

// The seeded race is in flows/reliability. This shows that real processes and signals behave as that one assumes.
func TestThreeProcessesRaceOnSharedState(t *testing.T) {
	t.Parallel()
	tm := newTeam(t)
	before := tm.host.resources()
	const pool, user = ", {name: extra, replicas: 1}", ", {name: second}"
	tm.write("first.yaml", fmt.Appendf(nil, teamSpec, "", ""))
	tm.write("pool.yaml", fmt.Appendf(nil, teamSpec, pool, ""))
	tm.write("user.yaml", fmt.Appendf(nil, teamSpec, pool, user))
	writesRun := func(r sandbox.Request) bool { return strings.HasSuffix(r.Path, teamRunKey) }

	// A request is always sent twice before its command gives up, so one fault cannot stop a command.
	tm.host.run(exitDone, "sandbox fault lose-reply --service s3 --action PutObject --times 1")
	tm.race("apply -f first.yaml", "apply -f first.yaml", "apply -f first.yaml")
	tm.checkLogins("admin")

	// Ana is stopped when her intent to create the pool is durable, so only the check of her lease can keep her from sending it.
	intent := regexp.MustCompile(`"node":\{"id":"[^"]*extra.*"stage":"intended"`)
	ana := tm.interrupt("apply -f pool.yaml --yes", func(r sandbox.Request) bool {
		return writesRun(r) && intent.Match(tm.versions(teamRunKey)[0].Body)
	}, (*job).stop)
	// The sandbox cannot age her own clock, by which she trusts her lease for 30 s. The others work in the meantime.
	distrusts := time.After(31 * time.Second)
	tm.refusedFor(ana, "destroy c --yes")
	tm.lapse()

	tm.host.run(exitDone, "sandbox fault late-error --service s3 --action PutObject --skip 2 --times 1")
	ben := tm.interrupt("apply -f user.yaml --yes", func(r sandbox.Request) bool {
		return strings.Contains(r.Path, "/htpasswd_users")
	}, (*job).kill)
	tm.refusedFor(ben, "resume c --yes")
	tm.lapse()

	// Nobody takes over while Cy is stopped, so he goes on.
	cy := tm.interrupt("resume c --yes", writesRun, (*job).stop)
	tm.refusedFor(cy, "apply -f first.yaml --yes")
	tm.must(cy.Process.Signal(syscall.SIGCONT))
	tm.awaitExit(cy, exitDone, "ready")
	tm.checkLogins("admin", "second")
	tm.run(exitDone, "plan -f user.yaml --exit-code")

	destroy := tm.interrupt("destroy c --yes", func(r sandbox.Request) bool { return r.Action == "DeleteCluster" }, func(*job) error {
		return tm.host.command("sandbox fault deny --service s3 --writes").Run()
	})
	tm.awaitExit(destroy, exitFailed, "shiftwiz resume c")
	tm.host.run(exitDone, "sandbox fault clear")
	tm.lapse()
	tm.race("destroy c", "destroy c", "destroy c")

	sent := tm.cloudWrites("")
	<-distrusts
	tm.must(ana.Process.Signal(syscall.SIGCONT))
	tm.awaitExit(ana, exitFailed, "has taken over")
	if late := tm.cloudWrites("") - sent; late > 0 {
		t.Errorf("Ana has sent %d writes without the lease", late)
	}
	if holders := tm.holders(); len(holders) < 6 || len(slices.Compact(slices.Sorted(slices.Values(holders)))) != len(holders) {
		t.Errorf("the run was written by these processes: %v", holders)
	}
	if creates, secrets := tm.cloudWrites("CreateCluster"), tm.versions("prod/secrets/"); creates != 1 || len(secrets) > 0 {
		t.Errorf("%d clusters were created, and %d versions of secrets are left", creates, len(secrets))
	}
	tm.host.holds(before)
}
