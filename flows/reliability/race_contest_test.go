package reliability

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/sandbox"
	"github.com/shiftwiz/shiftwiz/state"
)

// editMark is in the second of two rival specs only.
const editMark = "edited"

// rivals are two versions of a spec, and the users with generated passwords in each.
type rivals struct {
	specs [2]spec.Spec
	users [2][]string
}

const hcpWithUsers = hcpInOhio + preparedSubnets + "roles: {oidc: {type: Managed}}\n" +
	"identityProviders: [{name: local, htpasswd: {users: [{name: admin}%s]}}]\npools: [{name: base, replicas: 2}%s]"

var (
	hcpRivals = rivals{users: [2][]string{{"admin"}, {"admin", editMark}}, specs: [2]spec.Spec{parse(fmt.Sprintf(hcpWithUsers, "", "")),
		parse(fmt.Sprintf(hcpWithUsers, ", {name: edited}", ", {name: edited, replicas: 1}"))}}
	aroRivals = rivals{specs: [2]spec.Spec{parse("product: aro\nregion: eastus\ntags: {team: first}"),
		parse("product: aro\nregion: eastus\ntags: {team: edited}")}}
)

// contest is a race of three people who apply, edit and destroy one run.
// A seed fixes the random choices, but not the order of concurrent requests.
type contest struct {
	referee
	at state.Location
	// tamper, if set, changes each request on its way.
	tamper   func(*http.Request)
	running  sync.WaitGroup
	received atomic.Pointer[sandbox.Request]

	// turn guards the referee and the rest. A mutex would stop the simulated clock.
	turn              chan struct{}
	dice              *rand.Rand
	commands, started int
	mishaps           map[mishap]int
}

func (r *contest) takeTurn() (done func()) {
	r.turn <- struct{}{}
	return func() { <-r.turn }
}

func (r *contest) between(least, most time.Duration) time.Duration {
	return least + time.Duration(r.dice.Int64N(int64(most-least)))
}

func (r *contest) wait(most time.Duration) {
	done := r.takeTurn()
	pause := r.between(0, most)
	done()
	time.Sleep(pause)
}

// newReferee learns the inventories from an undisturbed run in a state directory.
func newReferee(t *testing.T, specs rivals, at state.Location) (r referee) {
	simulate(t, func(t *testing.T) {
		w := newWorld(t)
		flowtest.Must(0, w.bucketAt(at).Init(t.Context(), func(string) {}))
		r = referee{rivals: specs, empty: w.shape()}
		for i, s := range specs.specs {
			w.Expect(w.Apply(s), state.PhaseReady)
			r.wholes[i] = w.shape()
		}
	})
	return r
}

func newContest(t *testing.T, checker referee, at state.Location, seed uint64) *contest {
	r := &contest{referee: checker, at: at, turn: make(chan struct{}, 1), dice: rand.New(rand.NewPCG(seed, 19)), mishaps: map[mishap]int{}}
	// At the second speed, an install outlasts a lease.
	speed := []sandbox.Speed{instant, 10}[seed%2]
	r.world = openWorld(t, t.TempDir(), sandbox.Options{Speed: speed, Around: func(request sandbox.Request, answer func()) {
		if request.Service != "kube" {
			r.received.Store(&request)
		}
		answer()
	}})
	r.Timing.MinPoll = 4 * time.Second
	flowtest.Must(0, r.bucketAt(at).Init(t.Context(), func(string) {}))
	for _, service := range []string{"s3", "blob"} {
		r.fault(sandbox.Fault{Service: service, Rate: 0.05, Seed: seed}, "throttle", "error", "html", "empty")
	}
	return r
}

// spawn returns a new process, and its runner.
func (r *contest) spawn(person string, luck float64) (*process, *flows.Runner) {
	defer r.takeTurn()()
	r.commands++
	p, runner := &process{race: r, name: fmt.Sprint(person, r.commands), luck: luck}, *r.Runner
	p.alive, p.kill = context.WithCancel(r.Context())
	runner.Home, runner.Products = state.Shared(p.alive, r.TempDir(), r.at, r.bucketOver(p, r.at)), r.productsOver(p)
	return p, &runner
}

// perform runs a command in a new process. It returns when that has ended or was killed, with the phase if it has reported one.
func (r *contest) perform(person, command string, luck float64) state.Phase {
	p, runner := r.spawn(person, luck)
	reported := make(chan state.Phase, 1)
	r.running.Go(func() {
		status, err := p.execute(runner, command)
		defer r.takeTurn()()
		if reported <- status.Phase; p.alive.Err() != nil {
			return
		}
		r.note(p, "%s: %s %v %v", command, status.Phase, status.Next, err)
		if (status.Phase == state.PhaseReady || status.Phase == state.PhaseDestroyed) && p.ended != status.Phase {
			r.foul(p, "a false %s: the storage has no such record", status.Phase)
		}
		if _, conflict := errors.AsType[*flows.Conflict](err); err != nil && !conflict && !isPassing(err) {
			r.foul(p, "an error that does not pass: %v", err)
		}
	})
	select {
	case phase := <-reported:
		return phase
	case <-p.alive.Done():
		return ""
	}
}

// isPassing reports whether an error only says to try again, or that there is no run.
func isPassing(err error) bool {
	if rejection, rejected := errors.AsType[*flows.Rejection](err); rejected {
		return rejection.Outage
	}
	return slices.ContainsFunc([]error{state.ErrBusy, state.ErrLeaseLost, state.ErrUnreachable, state.ErrNotFound},
		func(passing error) bool { return errors.Is(err, passing) })
}

func (p *process) execute(runner *flows.Runner, command string) (_ flows.Status, err error) {
	r := p.race
	// Nobody else uses the account, so the run has created whatever it asks about.
	if status, err := runner.Status("c"); err == nil && status.Phase == state.PhaseWaiting {
		for _, match := range adoptCandidate.FindAllStringSubmatch(status.Next.Reason, -1) {
			runner.Adopt += match[1] + ","
		}
	}
	var preview *flows.Preview
	switch command {
	case "apply":
		preview, err = runner.Preview(p.alive, r.specs[0])
	case "edit":
		preview, err = runner.Preview(p.alive, r.specs[1])
	case "resume":
		preview, err = runner.PreviewResume(p.alive, "c")
	case "destroy":
		preview, err = runner.PreviewDestroy(p.alive, "c")
	}
	if err != nil {
		return flows.Status{}, err
	}
	// The person reads the plan.
	r.wait(3 * time.Second)
	operation, err := runner.Start(preview)
	if err != nil {
		return flows.Status{}, err
	}
	done := r.takeTurn()
	r.started++
	done()
	ctx, cancel := flows.WithTimeout(p.alive, time.Hour)
	defer cancel()
	events := provision.NewStream()
	status := operation.Run(ctx, events)
	for event := range events.Events() {
		if event.Type == provision.Finished && event.Phase != status.Phase {
			r.Errorf("the last event says %s, but the status is %s", event.Phase, status.Phase)
		}
	}
	return status, nil
}

// play lets the people work until they have started that many operations, and waits for all that they have left behind.
func (r *contest) play(operations int) {
	commands, lucks := []string{"apply", "apply", "edit", "edit", "resume", "destroy", "destroy"}, []float64{0.3, 1, 3}
	for _, person := range []string{"ana", "ben", "cy"} {
		r.running.Go(func() {
			for {
				done := r.takeTurn()
				over := r.started >= operations || r.commands > 30*operations || len(r.fouls) > 0
				command, luck := commands[r.dice.IntN(len(commands))], lucks[r.dice.IntN(len(lucks))]
				if done(); over {
					return
				}
				r.perform(person, command, luck)
				r.wait(time.Minute)
			}
		})
	}
	r.running.Wait()
}

// finish checks that someone who is left in peace can bring the run to ready, log in, and destroy it.
func (r *contest) finish() {
	r.clearFaults()
	time.Sleep(leaseLapses)
	reach := func(command string, phase state.Phase) {
		// The first attempt may ask a question.
		for range 2 {
			if r.perform("dee", command, 0) == phase {
				return
			}
		}
		r.foul(r.writer, "the %s does not end in %s", command, phase)
	}
	if strings.Contains(r.run.lastLine("begin"), `"operation":"destroy"`) {
		reach("resume", state.PhaseDestroyed)
	}
	reach("edit", state.PhaseReady)
	p, runner := r.spawn("dee", 0)
	if len(r.users[1]) > 0 && len(r.fouls) == 0 {
		logins := flowtest.Must(runner.Products[spec.CloudAWS].Logins(p.alive, runner.Home, flowtest.Must(runner.Home.Read("c"))))
		refused := func(l flows.Login) bool { return !r.accepts(l.User, l.Password.Reveal()) }
		if len(logins) != len(r.users[1]) || slices.ContainsFunc(logins, refused) {
			r.foul(p, "the credentials do not work: %v", logins)
		}
	}
	// No write is on its way any more, so this destroy has no excuse.
	r.lateSecrets = nil
	reach("destroy", state.PhaseDestroyed)
	r.running.Wait()
}
