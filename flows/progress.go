package flows

import (
	"cmp"
	"slices"
	"time"

	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
)

// Progress is how far an operation has come, by the time that its work usually takes.
type Progress struct {
	// Percent never decreases during an operation, and is 100 only once the operation has succeeded.
	Percent int
	// Doing is one word: creating, installing, reinstalling, upgrading, changing or destroying.
	Doing string
	// Goal is Doing for the operation as a whole, so it stays creating during the install.
	Goal string
	// Left is the time that the rest should take. Overdue means that a step is so late that Left says little.
	Left    time.Duration
	Overdue bool
}

// Progress reads the progress of a run's last operation. It asks no service, and works while another process writes.
func (r *Runner) Progress(name string) (Progress, error) {
	run, err := r.Home.Recent().Read(name)
	if err != nil {
		return Progress{}, err
	}
	return provision.Escaped(progressOf(run, time.Now())), nil
}

// Progress may be called at any time, also while Run is working and after it has returned.
func (o *Operation) Progress() Progress {
	return provision.Escaped(progressOf(o.journal.Run(), time.Now()))
}

func progressOf(run *state.Run, now time.Time) Progress {
	s := run.Schedule
	p := Progress{Goal: cmp.Or(s.Goal, "changing")}
	if run.Operation == state.Destroy {
		p.Goal = "destroying"
	}
	if p.Doing = p.Goal; succeeded(run) {
		p.Percent = 100
		return p
	}
	for _, w := range s.Work {
		began, done := stateOf(w, run.Nodes[w.Node], s.Planned)
		if w.Install && p.Goal == "creating" && (done || !began.IsZero()) {
			p.Doing = "installing"
		}
		if done {
			continue
		}
		var spent time.Duration
		if !began.IsZero() {
			spent = max(0, now.Sub(began))
		}
		p.Left = max(p.Left, remaining(w.Takes, spent)+w.Then)
		p.Overdue = p.Overdue || spent-w.Takes > max(s.Takes/10, 10*time.Second)
	}
	if s.Takes > 0 {
		p.Percent = max(0, min(int(100*(s.Takes-p.Left)/s.Takes), 99))
	}
	return p
}

// remaining follows the clock for nine tenths of the usual time. It then slows down and never reaches zero,
// because only the service can say that the work is done.
func remaining(usual, spent time.Duration) time.Duration {
	tenth := usual / 10
	if spent <= usual-tenth {
		return usual - spent
	}
	return time.Duration(float64(tenth) * float64(tenth) / float64(spent-usual+2*tenth))
}

// stateOf reads from a node's record whether its work is done, or else when the service accepted it, if it has.
// The time before that does not count, because a refused request starts again.
func stateOf(w state.Work, n state.Node, planned time.Time) (began time.Time, done bool) {
	created := latest(n.Sent, n.Found)
	switch provision.Action(w.Action) {
	case provision.Delete:
		if w.From == "" {
			// A pruned resource has no live node.
			return began, !n.Deleted.Before(planned)
		}
		if n.Stage == state.Deleting && n.Accepted.After(latest(created, n.Updated)) {
			began = n.Accepted
		}
		recreated := n.Stage != state.Deleting && !created.Before(planned)
		return began, !n.Live() || recreated || n.Stage == state.Kept && w.From != state.Kept
	case provision.Update:
		if !n.Accepted.Before(planned) {
			began = n.Accepted
		}
	case provision.Create:
		if n.Stage != state.Intended && n.Live() && !created.Before(planned) {
			began = created
		}
	default:
		began = latest(created, n.Accepted)
	}
	return began, n.Stage == state.Done && (w.From != state.Done || !began.IsZero())
}

func latest(times ...time.Time) time.Time { return slices.MaxFunc(times, time.Time.Compare) }

// Tally counts the plan's changes that are finished. Steps that are only checked do not count.
type Tally struct {
	// settled has an entry for each change.
	settled map[string]bool
}

// Add takes note of an event.
func (t *Tally) Add(event provision.Event) {
	switch event.Type {
	case provision.Started:
		t.settled = map[string]bool{}
		for _, step := range event.Steps {
			if step.Action != "" {
				t.settled[step.ID] = false
			}
		}
	case provision.StepChanged:
		if _, planned := t.settled[event.Step.ID]; planned {
			t.settled[event.Step.ID] = event.Step.State.Settled()
		}
	}
}

// Count returns how many changes are finished, and how many the plan has.
func (t *Tally) Count() (finished, planned int) {
	for _, settled := range t.settled {
		if settled {
			finished++
		}
	}
	return finished, len(t.settled)
}
