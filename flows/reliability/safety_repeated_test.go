package reliability

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision/sandbox"
	"github.com/shiftwiz/shiftwiz/state"
)

// longerThanTheGracePeriod is a lag that makes a run repeat a create, and then reveals the first resource before the second.
const longerThanTheGracePeriod = 25 * time.Second

// repeatedCreate is a create that produces a duplicate when it is sent again, and the list action that finds its resources.
type repeatedCreate struct {
	resourceType, create, list string
	spec                       spec.Spec
}

func repeatedCreates() []repeatedCreate {
	network := onHCP.spec("network: {zones: [us-east-2a]}\n")
	return []repeatedCreate{
		{"oidc-config", "CreateOIDCConfig", "ListOIDCConfigs", onRoleConfig.spec("")},
		{"access-key", "CreateAccessKey", "ListAccessKeys", onCCS.cheapSpec("")},
		{"vpc", "CreateVpc", "DescribeVpcs", network},
		{"internet-gateway", "CreateInternetGateway", "DescribeInternetGateways", network},
		{"elastic-ip", "AllocateAddress", "DescribeAddresses", network},
	}
}

func (w *world) loseReplies(c repeatedCreate, times int) {
	w.pollSlowly(20 * time.Second)
	w.fault(sandbox.Fault{Action: c.list, Seconds: longerThanTheGracePeriod.Seconds()}, "stale")
	w.fault(sandbox.Fault{Action: c.create, Times: times}, "lose-reply")
}

// adoptingAll repeats a command as long as it asks about ownership, and adopts every resource in each question.
func (w *world) adoptingAll(last commandEnd, command func() commandEnd) commandEnd {
	for range 5 {
		var ids []string
		for _, match := range adoptCandidate.FindAllStringSubmatch(last.message, -1) {
			ids = append(ids, match[1])
		}
		if len(ids) == 0 {
			break
		}
		w.Adopt = strings.Join(ids, ",")
		last = command()
	}
	w.Adopt = ""
	return last
}

func (w *world) wantsCreates(c repeatedCreate, atLeast int) {
	w.Helper()
	if sent := len(w.requests(func(r sandbox.Request) bool { return r.Action == c.create })); sent < atLeast {
		w.Fatalf("%s was sent %d times, want at least %d", c.create, sent, atLeast)
	}
}

func (w *world) createdExactlyOne(c repeatedCreate) {
	w.Helper()
	made := slices.DeleteFunc(flowtest.Without(w.Inventory(), w.Before), func(line string) bool {
		return !strings.HasPrefix(line, c.resourceType+" ")
	})
	if len(made) != 1 {
		w.Errorf("want one new %s, got %v", c.resourceType, made)
	}
}

func TestTwoLostRepliesLeaveNoDuplicateThatAStaleListingHides(t *testing.T) {
	t.Parallel()
	for _, c := range repeatedCreates() {
		simulated(t, c.resourceType+"/apply", func(t *testing.T) {
			w := newWorld(t)
			w.loseReplies(c, 2)
			w.wants(w.adoptingAll(w.tryApply(c.spec), w.tryResume), state.PhaseReady)
			w.wantsCreates(c, 2)
			w.createdExactlyOne(c)
		})
		// The run is stopped after the second create. The next command begins before or after the listing shows the first.
		for _, wait := range []time.Duration{0, 5 * time.Second} {
			stopped := func(t *testing.T) *world {
				w := newWorld(t)
				w.loseReplies(c, 2)
				w.within(longerThanTheGracePeriod-time.Second, w.Plan(c.spec))
				w.wantsCreates(c, 2)
				time.Sleep(wait)
				return w
			}
			simulated(t, fmt.Sprint(c.resourceType, "/resume after ", wait), func(t *testing.T) {
				w := stopped(t)
				w.wants(w.adoptingAll(w.tryResume(), w.tryResume), state.PhaseReady)
				w.createdExactlyOne(c)
			})
			simulated(t, fmt.Sprint(c.resourceType, "/destroy after ", wait), func(t *testing.T) {
				w := stopped(t)
				w.wants(w.adoptingAll(w.tryDestroy(), w.tryDestroy), state.PhaseDestroyed)
				w.Holds(w.Before)
			})
		}
	}
}

func TestReplyToARepeatedCreateAvoidsWaitingForTheReadLag(t *testing.T) {
	t.Parallel()
	for _, c := range repeatedCreates() {
		simulated(t, c.resourceType, func(t *testing.T) {
			w := newWorld(t)
			began := time.Now()
			w.loseReplies(c, 1)
			w.wants(w.adoptingAll(w.tryApply(c.spec), w.tryResume), state.PhaseReady)
			w.wantsCreates(c, 2)
			w.createdExactlyOne(c)
			if took := time.Since(began); took >= w.Timing.ReadLag {
				t.Errorf("the operation took %s", took)
			}
		})
	}
}

// askedAboutTheFirstOfTwo stops at a question about someone else's OIDC config, while the listing still hides a newer config. The
// newer config belongs to the run if the fault is a lost reply, and to someone else if it is a lost request.
func (w *world) askedAboutTheFirstOfTwo(fault string) (theirs []string) {
	c := repeatedCreates()[0]
	createTheirs := func() {
		theirs = append(theirs, w.createOIDCConfig())
	}
	w.fault(sandbox.Fault{Action: c.list, Seconds: longerThanTheGracePeriod.Seconds()}, "stale")
	createTheirs()
	time.Sleep(longerThanTheGracePeriod - 5*time.Second)
	if fault == "lose-request" {
		createTheirs()
	}
	w.fault(sandbox.Fault{Action: c.create, Times: 1}, fault)
	asked := w.tryApply(c.spec)
	if w.wants(asked, state.PhaseWaiting, theirs[0]); len(adoptCandidate.FindAllString(asked.message, -1)) != 1 {
		w.Fatalf("the second config should still be hidden: %s", asked.message)
	}
	return theirs
}

func TestAdoptAnswerCoversOnlyTheResourcesInTheQuestion(t *testing.T) {
	t.Parallel()
	for name, command := range map[string]func(*world) commandEnd{"resume": (*world).tryResume, "destroy": (*world).tryDestroy} {
		for _, wait := range []time.Duration{0, time.Minute} {
			simulated(t, fmt.Sprint(name, " after ", wait, "/the hidden one is the run's"), func(t *testing.T) {
				w := newWorld(t)
				theirs := w.askedAboutTheFirstOfTwo("lose-reply")[0]
				time.Sleep(wait)
				w.Adopt = "none"
				asked := command(w)
				w.wants(asked, state.PhaseWaiting, "--adopt")
				asked.message = strings.ReplaceAll(asked.message, theirs, "")
				w.adoptingAll(asked, func() commandEnd { return command(w) })
				w.wants(w.tryDestroy(), state.PhaseDestroyed)
				w.hasOnly(theirs)
			})
			simulated(t, fmt.Sprint(name, " after ", wait, "/the hidden one is someone else's"), func(t *testing.T) {
				w := newWorld(t)
				theirs := w.askedAboutTheFirstOfTwo("lose-request")
				time.Sleep(wait)
				w.Adopt = "none"
				w.wants(command(w), state.PhaseWaiting, theirs[1])
				time.Sleep(time.Second)
				if last := command(w); last.phase != state.PhaseReady && last.phase != state.PhaseDestroyed {
					t.Fatalf("the same answer to the new question was not accepted: %v", last)
				}
				w.wants(w.tryDestroy(), state.PhaseDestroyed)
				if left := flowtest.Without(w.Inventory(), w.Before); len(left) != len(theirs) {
					t.Errorf("want only %v to be left, got %v", theirs, left)
				}
				w.Mentions(fmt.Sprint(w.Inventory()), theirs...)
			})
		}
	}
}
