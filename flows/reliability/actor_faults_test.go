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

// traffic is what the story knows of shiftwiz's requests, and has in store for them.
type traffic struct {
	// reads has the actions seen so far, for a fault to choose from.
	reads     map[string]bool
	lastWrite string
	// cutIn counts down the writes until the command is stopped.
	cutIn int
	stop  context.CancelCauseFunc
	race  *race
}

// race has the actor create something just before shiftwiz's create of that sort arrives.
type race struct {
	// action may have wildcards.
	action string
	create func()
}

// keepHistory matches no read. It has the sandbox keep its past.
var keepHistory = sandbox.Fault{Kinds: []string{"stale"}, Action: "DeleteCluster", Seconds: 600}

// setFaults replaces the rules, and gives the earlier ones with their counts.
func (s *story) setFaults(rules ...sandbox.Fault) (earlier []sandbox.Fault) {
	if earlier = flowtest.Must(s.box.Faults()); len(earlier) == 1 && len(rules) == 0 {
		return nil
	}
	// ClearFaults would drop the past too.
	if err := os.Remove(filepath.Join(s.dir, "cloud", "faults", "store.json")); !errors.Is(err, fs.ErrNotExist) {
		flowtest.Must(0, err)
	}
	for _, rule := range append([]sandbox.Fault{keepHistory}, rules...) {
		flowtest.Must(0, s.box.AddFault(rule))
	}
	return earlier[min(len(earlier), 1):]
}

// drawTrouble decides what the next command meets.
func (s *story) drawTrouble() (faults []sandbox.Fault) {
	if s.cutIn, s.race = 0, nil; s.calm {
		return nil
	}
	if s.chance(4) {
		s.cutIn = 1 + s.dice.IntN(oneOf(s.dice, 3, 12, 40))
	}
	// Stale reads would hide the actor's move, so a command has one or the other.
	if races := s.races(); len(races) > 0 && s.chance(4) {
		s.race = &races[s.dice.IntN(len(races))]
		if !s.chance(3) {
			faults = append(faults, sandbox.Fault{Kinds: []string{oneOf(s.dice, "lose-request", "lose-request", "lose-reply")}, Action: s.race.action, Writes: true, Times: 1})
		}
	} else if !s.chance(3) {
		faults = s.drawStaleness()
	}
	if s.chance(3) {
		faults = append(faults, sandbox.Fault{Kinds: []string{"lose-request", "lose-reply"}, Writes: true, Rate: 0.2, Seed: s.dice.Uint64()})
	}
	return faults
}

func (s *story) drawStaleness() (faults []sandbox.Fault) {
	for range 1 + s.dice.IntN(2) {
		lag := min(oneOf(s.dice, 30*time.Second, 3*time.Minute, 10*time.Minute, 10*time.Minute), time.Since(s.horizon).Truncate(time.Second))
		f := sandbox.Fault{Kinds: []string{"stale"}, Seconds: lag.Seconds(), Rate: oneOf(s.dice, 0, 0, 0.5), Seed: s.dice.Uint64()}
		// One draw serves however many actions there are, so that the rest of the story does not depend on them.
		which, seen := int(s.dice.Uint32()>>1), append(slices.Sorted(maps.Keys(s.reads)), "GetCluster")
		switch s.dice.IntN(4) {
		case 0:
			f.Action, f.Times = seen[which%len(seen)], oneOf(s.dice, 0, 1)
		case 1:
			f.Action, f.Times = oneOf(s.dice, "GetCluster", "Get*", "List*", "*"), oneOf(s.dice, 0, 0, 1)
		default:
			f.Service = oneOf(s.dice, strings.Fields(s.services)...)
		}
		if lag > 0 {
			faults = append(faults, f)
		}
	}
	return faults
}

func (s *story) describeTrouble(faults []sandbox.Fault) (text string) {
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
	if s.cutIn > 0 {
		text += fmt.Sprintf("\n%17sa cut at write %d", "with ", s.cutIn)
	}
	return text
}

// around stands around each request of shiftwiz's. Checking at every write catches
// what is deleted and then made again under its name, and tells which request did it.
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
		s.say("  just before " + request.Action + " arrives:")
		s.inspect()
		race.create()
		s.setFaults(faults...)
	}
	if s.cutIn--; s.cutIn == 0 {
		s.stop(flows.ErrInterrupted)
	}
	answer()
	s.lastWrite = request.Action + " " + request.Path
	s.checkLosses(s.other.glance(), false)
}
