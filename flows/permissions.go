package flows

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/shiftwiz/shiftwiz/provision"
)

// A preview that is otherwise finished waits for a simulation for as long as the preview took, within these bounds.
const minSimulationWait, maxSimulationWait = time.Second, 2 * time.Second

// Simulate asks a cloud which of the permissions the caller lacks. The result has an entry for each, which is nil if it is not denied.
type Simulate func(context.Context, []provision.Permission) ([]*provision.Denial, error)

// Simulation finds the permissions that an operation needs and the caller seems to lack. It starts with those that can be predicted,
// so that it runs during the preview's own reads. A nil Simulation does nothing.
type Simulation struct {
	simulate Simulate
	began    time.Time
	ctx      context.Context
	cancel   context.CancelFunc
	running  sync.WaitGroup
	// asked has the result of each permission that has been asked about, by its text.
	asked map[string]simulated
}

// simulated is one permission's place in a round of questions.
type simulated struct {
	round *simulationRound
	at    int
}

// simulationRound is one call of Simulate. The other fields are set before done is closed.
type simulationRound struct {
	done    chan struct{}
	denials []*provision.Denial
	err     error
}

// await reports whether the round has ended, at the latest when the context does.
func (r *simulationRound) await(ctx context.Context) bool {
	select {
	case <-r.done:
	case <-ctx.Done():
	}
	select {
	case <-r.done:
		return true
	default:
		return false
	}
}

// NewSimulation returns a Simulation for a PreflightResult. It sends nothing until it is given permissions.
func NewSimulation(ctx context.Context, simulate Simulate) *Simulation {
	s := &Simulation{simulate: simulate, began: time.Now(), asked: map[string]simulated{}}
	s.ctx, s.cancel = context.WithCancel(ctx)
	return s
}

// Start asks, in the background, about the permissions that have not been asked about yet.
func (s *Simulation) Start(permissions []provision.Permission) {
	if s == nil {
		return
	}
	round := &simulationRound{done: make(chan struct{})}
	var fresh []provision.Permission
	for _, p := range permissions {
		if key := fmt.Sprint(p); s.asked[key].round == nil {
			s.asked[key], fresh = simulated{round, len(fresh)}, append(fresh, p)
		}
	}
	if len(fresh) > 0 {
		s.running.Go(func() {
			defer close(round.done)
			round.denials, round.err = s.simulate(s.ctx, fresh)
		})
	}
}

// stop abandons what is still in progress, so that no request outlives the preview.
func (s *Simulation) stop() {
	if s != nil {
		s.cancel()
		s.running.Wait()
	}
}

// warn adds a check to the preview if the caller seems to lack any of the permissions, or if the simulation has failed. Otherwise it adds
// none, because a simulation cannot promise that a request will be allowed. An answer that is too slow is dropped.
func (s *Simulation) warn(p *Preview, needed []provision.Permission) {
	if s == nil || len(p.Problems()) > 0 {
		return
	}
	s.Start(needed)
	patience, stop := context.WithTimeout(s.ctx, min(max(time.Since(s.began), minSimulationWait), maxSimulationWait))
	defer stop()
	check := Check{Name: "Permissions"}
	var denials []provision.Denial
	var failure error
	for _, permission := range needed {
		result := s.asked[fmt.Sprint(permission)]
		if !result.round.await(patience) {
			continue
		}
		if result.round.err != nil {
			failure = result.round.err
		} else if denial := result.round.denials[result.at]; denial != nil {
			denials = append(denials, *denial)
		}
	}
	for _, line := range p.describeSimulated(denials) {
		check.Warn(line)
	}
	if denial := provision.DenialOf(failure); denial != nil {
		check.Warn("could not check your permissions, because you were denied " + denial.Action)
	} else if failure != nil {
		check.Warn("could not check your permissions: " + failure.Error())
	}
	if check.Warning != "" {
		p.Checks = append(p.Checks, check)
	}
}

// DestroyPermissions lists the permissions that a destroy needs for the stored run's resources of these kinds.
// Start a Simulation with them in Teardown, so that it runs during the sign-in.
func (req Request) DestroyPermissions(kinds []provision.Driver) []provision.Permission {
	engine := provision.Engine{RunID: req.RunID, Name: req.Typed.Name, Manual: manualAreas(req.Typed),
		Kinds: provision.Registry{provision.MainScope: kinds}}
	return engine.DeletePermissions(req.Run.LiveNodes())
}
