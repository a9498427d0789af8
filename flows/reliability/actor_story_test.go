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

// story is a random sequence of commands on one run, named c. The seed determines the random choices,
// but concurrent requests still arrive in any order.
type story struct {
	*world
	actorSubject
	ledger
	// other is the client that the actor and the checks use.
	other   actorClient
	random  *rand.Rand
	secrets [2]spec.Path
	// noFaults turns off faults and interruptions. In a slow story, the services take as long as the real ones.
	noFaults, slow bool

	// file is the user's file, and stored is the version in the state. everInFile has every entry of every version.
	file, stored storyFile
	everInFile   map[string]bool
	backups      []backup
	// destroys counts the finished destroys on this state. After two, the story continues from an old copy.
	destroys int
	// answered is the last question that was answered with --adopt.
	answered string
	// oldestRead is the earliest moment that a stale read may show.
	oldestRead time.Time

	// turn allows only one request or one move by the actor at a time.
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
	s := &story{actorSubject: subject, secrets: secrets, file: firstFile(subject),
		everInFile: map[string]bool{}, tally: map[string]int{"stories": 1},
		random: rand.New(rand.NewPCG(seed, uint64(crc32.ChecksumIEEE([]byte(subject.name)))))}
	dir, speed := t.TempDir(), instant
	if s.slow = s.random.IntN(3) == 0; s.slow {
		speed = 1
	}
	s.other = actorClient{outsider{openWorld(t, dir, sandbox.Options{Speed: speed})}}
	s.world = openWorld(t, dir, sandbox.Options{Speed: speed, Around: s.around})
	s.ledger, s.reads = newLedger(s.other.fullSnapshot()), map[string]bool{}
	s.setFaults()
	return s
}

func (s *story) logStep(text string) {
	s.steps = append(s.steps, fmt.Sprintf("%3d %9s  %s", len(s.steps)+1, time.Since(simulationStart).Round(time.Second), text))
}

func (s *story) violate(kind, detail string) {
	if s.violations = append(s.violations, kind+": "+detail); len(s.violations) == 1 {
		s.logStep("VIOLATION " + kind)
		s.tally["failed first with "+kind]++
	}
}

func (s *story) chance(in int) bool { return s.random.IntN(in) == 0 }

// disturb makes the random changes between two commands.
func (s *story) disturb() {
	started := s.Home.Has("c")
	if started && s.chance(2) {
		s.file.edit(s.random)
	}
	if started && s.chance(3) || s.chance(8) {
		s.actorsTurn()
	}
	switch {
	case len(s.backups) > 1 && s.chance(8), len(s.backups) > 1 && s.destroys > 1:
		old := s.backups[s.random.IntN(len(s.backups)-1)]
		s.destroys = 0
		s.logStep(fmt.Sprint("the state is replaced by its copy from step ", old.step))
		s.tally["old copies used"]++
		s.restore(old)
		s.forgetState(true)
	case started && s.chance(7):
		s.loseAndRecover()
	}
	time.Sleep(oneOf(s.random, time.Second, 16*time.Second, 16*time.Second, 2*time.Minute, 11*time.Minute))
}

// nextCommand runs a random command that the state allows. The run keeps its id, so an apply after a destroy needs an old copy.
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
	flowtest.Must(0, os.CopyFS(b.dir, os.DirFS(s.Home.Dir())))
	return b
}

func (s *story) restore(b backup) {
	flowtest.Must(0, os.RemoveAll(s.Home.Dir()))
	flowtest.Must(0, os.CopyFS(s.Home.Dir(), os.DirFS(b.dir)))
	s.stored = b.stored
}

// loseAndRecover reports whether the recovery worked. A refusal is not a violation, and the story then restores the lost directory.
func (s *story) loseAndRecover() bool {
	lost, recovered := s.backUp(), false
	s.logStep("the run's directory is lost")
	s.Lose("c")
	s.oldestRead = time.Now()
	s.noteFile()
	time.Sleep(oneOf(s.random, time.Second, 11*time.Minute))
	s.command("recover "+s.file.String(), func(ctx context.Context) (outcome, question string) {
		adoption, err := s.PreviewRecover(ctx, s.file.spec(s.actorSubject, s.secrets), "")
		if err != nil {
			return "refused: " + err.Error(), ""
		}
		// A user who knows the answer also acts on a warning.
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
		s.logStep("the directory is restored")
		s.restore(lost)
		return false
	}
	s.tally["recovers"]++
	s.stored = maps.Clone(s.file)
	s.forgetState(false)
	return true
}

// finish checks that a destroy succeeds once the faults have stopped and the actor's clusters are deleted,
// and that it keeps nothing once the actor's other resources are deleted too.
func (s *story) finish() {
	s.noFaults = true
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
