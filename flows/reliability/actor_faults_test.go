package reliability

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/provision/sandbox"
)

// traffic records shiftwiz's requests, and the disruptions that are planned for them.
type traffic struct {
	// reads has the actions seen so far, for a fault to choose from.
	reads     map[string]bool
	lastWrite string
	// interruptIn counts down the writes until the command is stopped.
	interruptIn int
	stop        context.CancelCauseFunc
	race        *race
}

// race makes the actor create a resource just before shiftwiz's create of the same type arrives.
type race struct {
	// action may have wildcards.
	action string
	create func()
}

// keepHistory matches no read, but makes the sandbox keep the history that later stale reads need.
var keepHistory = sandbox.Fault{Kinds: []string{"stale"}, Action: "DeleteCluster", Seconds: 600}

// setFaults replaces the fault rules, and returns the earlier rules with their counts.
func (s *story) setFaults(rules ...sandbox.Fault) (earlier []sandbox.Fault) {
	if earlier = flowtest.Must(s.box.Faults()); len(earlier) == 1 && len(rules) == 0 {
		return nil
	}
	// ClearFaults would also discard the history.
	if err := os.Remove(filepath.Join(s.dir, "cloud", "faults", "store.json")); !errors.Is(err, fs.ErrNotExist) {
		flowtest.Must(0, err)
	}
	for _, rule := range append([]sandbox.Fault{keepHistory}, rules...) {
		flowtest.Must(0, s.box.AddFault(rule))
	}
	return earlier[min(len(earlier), 1):]
}

// drawFaults chooses the faults, the race and the interruption for the next command.
func (s *story) drawFaults() (faults []sandbox.Fault) {
	if s.interruptIn, s.race = 0, nil; s.noFaults {
		return nil
	}
	if s.chance(4) {
		s.interruptIn = 1 + s.random.IntN(oneOf(s.random, 3, 12, 40))
	}
	// Stale reads would hide the actor's move, so a command gets either a race or stale reads.
	if races := s.races(); len(races) > 0 && s.chance(4) {
		s.race = &races[s.random.IntN(len(races))]
		if !s.chance(3) {
			kind := oneOf(s.random, "lose-request", "lose-request", "lose-reply")
			faults = append(faults, sandbox.Fault{Kinds: []string{kind}, Action: s.race.action, Writes: true, Times: 1})
		}
	} else if !s.chance(3) {
		faults = s.drawStaleness()
	}
	if s.chance(3) {
		faults = append(faults,
			sandbox.Fault{Kinds: []string{"lose-request", "lose-reply"}, Writes: true, Rate: 0.2, Seed: s.random.Uint64()})
	}
	return faults
}

func (s *story) drawStaleness() (faults []sandbox.Fault) {
	for range 1 + s.random.IntN(2) {
		lag := oneOf(s.random, 30*time.Second, 3*time.Minute, 10*time.Minute, 10*time.Minute)
		lag = min(lag, time.Since(s.oldestRead).Truncate(time.Second))
		f := sandbox.Fault{Kinds: []string{"stale"}, Seconds: lag.Seconds(), Rate: oneOf(s.random, 0, 0, 0.5), Seed: s.random.Uint64()}
		// Exactly one number is drawn, so that the rest of the story does not depend on how many actions were seen.
		which, seen := int(s.random.Uint32()>>1), append(slices.Sorted(maps.Keys(s.reads)), "GetCluster")
		switch s.random.IntN(4) {
		case 0:
			f.Action, f.Times = seen[which%len(seen)], oneOf(s.random, 0, 1)
		case 1:
			f.Action, f.Times = oneOf(s.random, "GetCluster", "Get*", "List*", "*"), oneOf(s.random, 0, 0, 1)
		default:
			f.Service = oneOf(s.random, strings.Fields(s.services)...)
		}
		if lag > 0 {
			faults = append(faults, f)
		}
	}
	return faults
}

func (s *story) describeFaults(faults []sandbox.Fault) (text string) {
	for _, f := range faults {
		text += fmt.Sprintf("\n%17s%v %s%s", "with ", f.Kinds, f.Service, f.Action)
		if f.Seconds > 0 {
			text += fmt.Sprintf(" for %gs", f.Seconds)
		}
		if f.Rate > 0 {
			text += fmt.Sprint(" at rate ", f.Rate)
		}
		if f.Times > 0 {
			text += " once"
		}
	}
	if s.interruptIn > 0 {
		text += fmt.Sprintf("\n%17san interruption at write %d", "with ", s.interruptIn)
	}
	return text
}

// around wraps each request from shiftwiz. Checking after every write catches a resource that is deleted and
// then created again with the same name, and identifies the request that deleted it.
func (s *story) around(request sandbox.Request, answer func()) {
	s.turn.Lock()
	defer s.turn.Unlock()
	if !request.Mutating {
		s.reads[request.Action] = true
		answer()
		return
	}
	if race := s.race; race != nil && flowtest.Must(path.Match(race.action, request.Action)) {
		s.race = nil
		faults := s.setFaults()
		s.logStep("  just before " + request.Action + " arrives:")
		s.inspect()
		race.create()
		s.setFaults(faults...)
	}
	if s.interruptIn--; s.interruptIn == 0 {
		s.stop(flows.ErrInterrupted)
	}
	answer()
	s.lastWrite = request.Action + " " + request.Path
	s.checkLosses(s.other.snapshot(), false)
}
