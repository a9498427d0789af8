package reliability

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing/synctest"
	"time"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
)

// command runs a command with newly drawn faults, and repeats it with an answer as long as it asks a
// new question. It checks the invariants after each attempt.
func (s *story) command(title string, attempt func(context.Context) (outcome, question string)) {
	faults := s.drawFaults()
	s.logStep(title + s.describeFaults(faults))
	for again := true; again && len(s.violations) == 0; {
		s.tally["commands"]++
		s.restart()
		s.fetchKubeconfig()
		ctx, stop := context.WithCancelCause(s.Context())
		ctx, cancel := context.WithTimeout(ctx, 3*time.Hour)
		s.stop = stop
		s.setFaults(faults...)
		outcome, question := attempt(ctx)
		cancel()
		stop(nil)
		// Requests that were in flight when the command ended still arrive.
		synctest.Wait()
		faults = s.setFaults()
		s.logStep("  -> " + strings.ReplaceAll(outcome[:min(len(outcome), 500)], "\n", " | "))
		s.inspect()
		again = s.answer(question)
	}
	s.Adopt, s.Prune, s.pruneAnswer = "", nil, nil
}

// fetchKubeconfig saves the kubeconfig, as a user of ROSA or OSD does when the cluster is ready.
func (s *story) fetchKubeconfig() (fetched bool) {
	config, err := s.other.box.Kubeconfig("c")
	cluster := s.other.snapshot().named("c", "cluster")
	path := filepath.Join(s.dir, "kubeconfig-"+cluster.ID)
	if err != nil || !hasRunTag(cluster) || s.Kubeconfig == path {
		return false
	}
	s.Kubeconfig = path
	flowtest.Must(0, os.WriteFile(s.Kubeconfig, config, 0o600))
	return true
}

// answer replies truthfully to a question, and reports whether the answer is new.
func (s *story) answer(question string) (answered bool) {
	if strings.Contains(question, "--adopt") {
		if adopt := cmp.Or(strings.Join(s.ownIDsIn(question), ","), provision.AdoptNone); adopt != s.Adopt || question != s.answered {
			s.Adopt, s.answered, answered = adopt, question, true
			s.tally["answers to --adopt"]++
			s.logStep("  --adopt " + adopt)
		}
	}
	if strings.Contains(question, "--prune") && s.pruneAnswer == nil {
		s.prune(s.chance(2))
		answered = true
	}
	return strings.Contains(question, "--kubeconfig") && s.fetchKubeconfig() || answered
}

// askedStep matches the step id in a question about a resource that has neither tags nor its own id.
var askedStep = regexp.MustCompile(`--adopt ([\w-]+/[\w./*-]*\w)`)

// ownIDsIn lists the untagged resources in the question that the run created.
func (s *story) ownIDsIn(question string) (ids []string) {
	now := s.other.snapshot()
	for key, r := range now {
		id := lastSegment(r.ID)
		if s.createdByRun(key, r) && len(id) >= 20 && strings.Contains(question, id) && !hasRunTag(r) {
			ids = append(ids, id)
		}
	}
	for _, match := range askedStep.FindAllStringSubmatch(question, -1) {
		if !s.isActorsStep(now, match[1]) {
			ids = append(ids, match[1])
		}
	}
	return slices.Compact(inOrder(ids))
}

func (s *story) isActorsStep(now resourceSet, step string) bool {
	for key, r := range now {
		if !s.theirs.has(key) && !s.released.has(key) {
			continue
		}
		isEntry := entryOf(r) != "" && strings.HasPrefix(step, r.Type+"/") && strings.Contains(step+"/", "/"+r.Name+"/")
		if isEntry || r.Type == "vnet-subnet" && step == "subnet/"+r.Name {
			return true
		}
		if r.Type == "role-assignment" && strings.HasPrefix(step, "role/provider/") &&
			flowtest.Field(s.other.arm(http.MethodGet, r.ID, ""), "principalId") == s.other.graphID("servicePrincipals", aroClientID) {
			return true
		}
	}
	return false
}

func (s *story) prune(yes bool) {
	s.logStep("  --prune=" + strconv.FormatBool(yes))
	s.tally["uses of --prune"]++
	s.Prune, s.pruneAnswer = &yes, &yes
	maps.Copy(s.excused, s.undecided)
	if yes {
		s.release(func(key string) bool { return s.parentIsOurs[key] })
	}
}

// operate previews and runs an operation. It returns the last status, which is zero if the operation never started.
func (s *story) operate(title string, started func(), preview func(context.Context) (*flows.Preview, error)) (status flows.Status) {
	s.command(title, func(ctx context.Context) (outcome, question string) {
		p, err := preview(ctx)
		if err != nil {
			return "refused: " + err.Error(), ""
		}
		if rejection := p.Rejection(); rejection != nil {
			return "rejected: " + rejection.Error(), rejection.Error()
		}
		operation, err := s.Start(p)
		if err != nil {
			return "refused: " + err.Error(), ""
		}
		started()
		events := provision.NewStream()
		status = operation.Run(ctx, events)
		for range events.Events() {
			s.tally["events"]++
		}
		s.tally["ended "+string(status.Phase)]++
		if status.Next == nil {
			return string(status.Phase), ""
		}
		return string(status.Phase) + ": " + status.Next.Reason, status.Next.Reason + " " + status.Next.Command
	})
	return status
}

// noteFile records the entries of the file that the next command uses.
func (s *story) noteFile() {
	for entry, variant := range s.file {
		if variant > 0 {
			s.everInFile[entry] = true
			// If a recovery did not claim an entry, a later file treats it as an existing resource.
			s.excused[entry] = s.excused[entry] || s.undecided[entry]
		}
	}
}

func (s *story) apply() (ready bool) {
	s.noteFile()
	if !s.noFaults && s.chance(8) {
		s.prune(true)
	}
	return s.converge("apply "+s.file.String(), maps.Clone(s.file), func(ctx context.Context) (*flows.Preview, error) {
		return s.Preview(ctx, s.file.spec(s.actorSubject, s.secrets))
	})
}

func (s *story) resume() (ready bool) {
	return s.converge("resume "+s.stored.String(), s.stored, func(ctx context.Context) (*flows.Preview, error) {
		return s.PreviewResume(ctx, "c")
	})
}

func (s *story) converge(title string, file storyFile, preview func(context.Context) (*flows.Preview, error)) (ready bool) {
	pruned := false
	status := s.operate(title, func() { s.stored, pruned = file, s.pruning() }, preview)
	if ready = status.Phase == state.PhaseReady; ready && len(s.violations) == 0 {
		s.checkReady(file, pruned)
	}
	return ready
}

func (s *story) destroy() (destroyed bool) {
	status := s.operate("destroy", func() {
		s.turn.Lock()
		defer s.turn.Unlock()
		// IAM cannot delete a role until all its policies are detached.
		s.release(func(key string) bool { return s.parentIsOurs[key] && s.theirs[key].Type == "attachment" })
		s.destroyBegun = true
	}, func(ctx context.Context) (*flows.Preview, error) { return s.PreviewDestroy(ctx, "c") })
	if destroyed = status.Phase == state.PhaseDestroyed; destroyed && len(s.violations) == 0 {
		s.checkDestroyed(status)
	}
	return destroyed
}
