package reliability

import (
	"context"
	"fmt"
	"hash/crc32"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision/sandbox"
	"github.com/shiftwiz/shiftwiz/state"
)

// story is the life of one run, named c. The seed fixes its dice; requests that are sent together still arrive in any order.
type story struct {
	*world
	actorSubject
	ledger
	// other is how the actor and the checks reach the services.
	other   bystander
	dice    *rand.Rand
	secrets [2]spec.Path
	// calm leaves out the faults and the cuts. In a slow story the services take as long as in life.
	calm, slow bool

	// file is the user's, and stored is the one that the state has. everInFile has each entry that any version had.
	file, stored storyFile
	everInFile   map[string]bool
	backups      []backup
	// destroys counts those that have finished on this state. After two, only an old copy has anything left to try.
	destroys int
	// answered is the last question that got an --adopt.
	answered string
	// horizon is the earliest moment that a stale read may show.
	horizon time.Time

	// turn admits one request, or one move of the actor's, at a time.
	turn sync.Mutex
	traffic

	steps, violations []string
	tally             map[string]int
}

// backup is a copy of the state directory.
type backup struct {
	dir    string
	stored storyFile
	step   int
}

func newStory(t *testing.T, subject actorSubject, secrets [2]spec.Path, seed uint64) *story {
	s := &story{actorSubject: subject, secrets: secrets, file: firstFile(subject), everInFile: map[string]bool{}, tally: map[string]int{"stories": 1},
		dice: rand.New(rand.NewPCG(seed, uint64(crc32.ChecksumIEEE([]byte(subject.name)))))}
	dir, speed := t.TempDir(), instant
	if s.slow = s.dice.IntN(3) == 0; s.slow {
		speed = 1
	}
	s.other = bystander{outsider{openWorld(t, dir, sandbox.Options{Speed: speed})}}
	s.world = openWorld(t, dir, sandbox.Options{Speed: speed, Around: s.around})
	s.ledger, s.reads = newLedger(s.other.survey()), map[string]bool{}
	s.setFaults()
	return s
}

func (s *story) say(text string) {
	s.steps = append(s.steps, fmt.Sprintf("%3d %9s  %s", len(s.steps)+1, time.Since(dawn).Round(time.Second), text))
}

func (s *story) violate(kind, detail string) {
	if s.violations = append(s.violations, kind+": "+detail); len(s.violations) == 1 {
		s.say("VIOLATION " + kind)
		s.tally["failed first with "+kind]++
	}
}

func (s *story) chance(in int) bool { return s.dice.IntN(in) == 0 }

// disturb is what happens between two commands.
func (s *story) disturb() {
	started := s.Home.Has("c")
	if started && s.chance(2) {
		s.file.edit(s.dice)
	}
	if started && s.chance(3) || s.chance(8) {
		s.actorsTurn()
	}
	switch {
	case len(s.backups) > 1 && s.chance(8), len(s.backups) > 1 && s.destroys > 1:
		old := s.backups[s.dice.IntN(len(s.backups)-1)]
		s.destroys = 0
		s.say(fmt.Sprint("the state is replaced by its copy from step ", old.step))
		s.tally["old copies used"]++
		s.restore(old)
		s.forgetState(true)
	case started && s.chance(7):
		s.loseAndRecover()
	}
	time.Sleep(oneOf(s.dice, time.Second, 16*time.Second, 16*time.Second, 2*time.Minute, 11*time.Minute))
}

// nextCommand picks one that the state allows. The run keeps its id, so nothing is applied after a destroy but from an old copy.
func (s *story) nextCommand() {
	status, err := s.Status("c")
	switch {
	case len(s.violations) > 0:
		return
	case err != nil:
		s.apply()
	case status.Operation == state.Destroy, s.chance(3) && len(s.backups) > 3, s.chance(15):
		if s.destroy() {
			s.destroys++
		}
	case s.chance(5):
		s.resume()
	default:
		s.apply()
	}
	if s.Home.Has("c") {
		s.backups = append(s.backups, s.backUp())
	}
}

func (s *story) backUp() backup {
	b := backup{filepath.Join(s.TempDir(), "home"), maps.Clone(s.stored), len(s.steps)}
	flowtest.Must(0, os.CopyFS(b.dir, os.DirFS(string(s.Home))))
	return b
}

func (s *story) restore(b backup) {
	flowtest.Must(0, os.RemoveAll(string(s.Home)))
	flowtest.Must(0, os.CopyFS(string(s.Home), os.DirFS(b.dir)))
	s.stored = b.stored
}

// loseAndRecover reports whether the recover worked. A refusal breaks no rule, and then the user finds the folder again.
func (s *story) loseAndRecover() bool {
	lost, recovered := s.backUp(), false
	s.say("the run's folder is lost")
	s.Lose("c")
	s.horizon = time.Now()
	s.noteFile()
	time.Sleep(oneOf(s.dice, time.Second, 11*time.Minute))
	s.command("recover "+s.file.String(), func(ctx context.Context) (outcome, question string) {
		adoption, err := s.PreviewRecover(ctx, s.file.spec(s.actorSubject, s.secrets), "")
		if err != nil {
			return "refused: " + err.Error(), ""
		}
		// A user who knows heeds a warning too.
		if said := fmt.Sprint(adoption.Checks); s.Adopt == "" && strings.Contains(said, "--adopt") {
			return "asks about --adopt", said
		}
		status, err := s.Record(adoption)
		if recovered = err == nil; !recovered {
			return "refused: " + err.Error(), ""
		}
		return string(status.Phase), ""
	})
	if !recovered {
		s.say("the folder turns up again")
		s.restore(lost)
		return false
	}
	s.tally["recovers"]++
	s.stored = maps.Clone(s.file)
	s.forgetState(false)
	return true
}

// finish wants a destroy to work once the faults are over and the actor's clusters are gone, and to keep nothing once all of the actor's is.
func (s *story) finish() {
	s.calm = true
	for _, leaving := range [][]string{clusterTypes, {"vnet-subnet", "virtual-network", "resource-group", "role", "policy"}} {
		if len(s.violations) > 0 || !s.Home.Has("c") {
			return
		}
		time.Sleep(time.Hour)
		s.inspect()
		for _, resourceType := range leaving {
			for _, r := range s.theirs.of(resourceType) {
				s.actorRemoves(r)
			}
		}
		time.Sleep(time.Hour)
		if len(s.violations) == 0 && !s.destroy() && len(s.violations) == 0 {
			s.violate("stuck", "with no fault left, a destroy did not finish")
		}
		time.Sleep(time.Hour)
		if len(s.leftovers(s.inspect())) == 0 {
			return
		}
	}
	if len(s.violations) == 0 {
		s.violate("stuck", "nothing else uses these, and the destroy still keeps them: "+describe(s.leftovers(s.inspect())))
	}
}
