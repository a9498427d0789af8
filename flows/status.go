package flows

import (
	"encoding/json"
	"errors"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
)

// Status is a run as its journal has it, and the JSON of `status` and `list`.
type Status struct {
	Name      string            `json:"name"`
	Product   string            `json:"product"`
	Target    state.Target      `json:"target"`
	Operation state.Operation   `json:"operation,omitzero"`
	Phase     state.Phase       `json:"phase"`
	Steps     []provision.Step  `json:"steps"`
	Outputs   provision.Outputs `json:"outputs"`
	Next      *state.Next       `json:"next,omitzero"`
	// Holder says who holds the run's lease on shared state, on which host and since when.
	Holder string `json:"holder,omitzero"`
	// Awaiting is what another team has been asked to do, and shiftwiz has not seen yet.
	Awaiting []provision.TeamRequest `json:"awaiting,omitempty"`
	// Imported means that shiftwiz did not create the cluster, and so refuses to destroy it.
	Imported bool `json:"imported,omitzero"`
	// Exported is the format of the export that has handed the resources to another tool, if there was one.
	Exported string `json:"exported,omitzero"`
	// ExpiresAt is zero for a run without an expiry. Expired means that the time had passed when the status was read.
	ExpiresAt time.Time `json:"expiresAt,omitzero"`
	Expired   bool      `json:"expired,omitzero"`
	// Cluster is what the journal and the last Health say. It is nil unless the service is known to have accepted a cluster.
	Cluster *ClusterSummary `json:"cluster,omitzero"`
	// Health is set only in a status that was read from a service.
	Health *Health `json:"health,omitzero"`
	// Resolved is the spec of the last operation. It is not escaped, and is zero for a draft.
	Resolved spec.Spec `json:"-"`
	// Seq is that of the journal, so it changes with every record.
	Seq int `json:"-"`
}

// Unfinished reports whether the run has stopped short of its goal.
func (s Status) Unfinished() bool {
	return s.Phase == state.PhaseInterrupted || s.Phase == state.PhaseWaiting || s.Phase == state.PhaseFailed
}

// Busy reports whether a process was working on the run when the status was read.
func (s Status) Busy() bool { return s.Phase == state.PhaseRunning || s.Phase == state.PhaseDestroying }

// HeldBy is the end of a sentence about the process that is working on the run. It is empty if only that much is known.
func (s Status) HeldBy() string {
	if s.Holder == "" {
		return ""
	}
	return ": " + s.Holder
}

// Exists reports whether the run has begun and is not destroyed.
func (s Status) Exists() bool { return s.Phase != state.PhaseDraft && s.Phase != state.PhaseDestroyed }

// Event is the Finished event of an operation that ends in this status.
func (s Status) Event() provision.Event {
	return provision.Event{Time: time.Now().UTC(), Type: provision.Finished, Name: s.Name, Operation: s.Operation,
		Target: &s.Target, Phase: s.Phase, Outputs: &s.Outputs, Next: s.Next, Awaiting: s.Awaiting}
}

// Status reads a run, or else a draft. It asks no service, and works while another process writes.
func (r *Runner) Status(name string) (Status, error) {
	r = r.in(r.Home.Snapshot())
	return r.statusBy(r.Home.Read, name)
}

func (r *Runner) statusBy(read func(string) (*state.Run, error), name string) (Status, error) {
	held := r.Home.CheckFree(name)
	run, err := read(name)
	if err != nil && !isNew(err) {
		return Status{}, err
	}
	draft, err := r.Home.Draft(name)
	// A destroyed run's name is free, so a draft may have taken it.
	if run != nil && (err != nil || !run.Ended(state.PhaseDestroyed)) {
		// Busy is checked before and after the read, because a writer may have started or finished during it.
		s := r.status(run, held != nil || run.End == nil && r.Home.Busy(name))
		if lease, ok := errors.AsType[*state.BusyError](held); ok {
			s.Holder = lease.Holder
		}
		return s, nil
	}
	if err != nil {
		return Status{}, err
	}
	if strings.EqualFold(draft.Name, name) {
		name = draft.Name
	}
	return Status{Name: name, Product: provision.Printable(draft.Product), Target: state.Target{Sandbox: r.Sandbox}, Operation: state.Apply,
		Phase: state.PhaseDraft, Steps: []provision.Step{},
		Next: &state.Next{Reason: "the wizard was closed before anything was created", Command: r.Suggest("shiftwiz resume " + name)}}, nil
}

// Contents is much faster than List, and shows whether a list may be out of date.
func (r *Runner) Contents() state.Contents { return r.Home.Contents() }

// Detail says how much of each journal List decodes.
type Detail int

const (
	// Summary may lack the steps, and the outputs other than the cluster's id and URLs. It is over twice as fast as Full.
	Summary Detail = iota
	// Full also has the steps and the outputs.
	Full
)

// List returns the status of every run and draft that can be read, and the errors of the others.
func (r *Runner) List(detail Detail) ([]Status, error) {
	home, runs, runsErr := r.Home.ReadAll()
	if r = r.in(home); state.FromStorage(runsErr) {
		// A draft's status depends on the run of its name too.
		return nil, runsErr
	}
	read := r.readSummary
	if detail == Full {
		read = r.Home.Read
	}
	drafts, draftsErr := r.Home.DraftNames()
	names := slices.Compact(slices.Sorted(slices.Values(append(runs, drafts...))))
	statuses, errs := make([]Status, len(names)), make([]error, len(names))
	var readers errgroup.Group
	readers.SetLimit(runtime.GOMAXPROCS(0))
	for i, name := range names {
		readers.Go(func() error {
			if statuses[i], errs[i] = r.statusBy(read, name); errors.Is(errs[i], state.ErrNotFound) {
				errs[i] = nil
			}
			return nil
		})
	}
	err := errors.Join(runsErr, draftsErr, readers.Wait(), errors.Join(errs...))
	return slices.DeleteFunc(statuses, func(s Status) bool { return s.Phase == "" }), err
}

// readSummary reads all of an unfinished run, because only its nodes show how much of its spec has been applied.
func (r *Runner) readSummary(name string) (*state.Run, error) {
	run, err := r.Home.ReadSummary(name)
	if err != nil {
		return nil, err
	}
	if Active(run) && !run.Ended(state.PhaseReady) {
		return r.Home.Read(name)
	}
	run.Steps = nil
	return run, nil
}

// resolvedSpec is zero if the spec cannot be read. The commands that need the spec report that.
func resolvedSpec(run *state.Run) (resolved spec.Spec) {
	if json.Unmarshal(run.Resolved, &resolved) != nil {
		return spec.Spec{}
	}
	return resolved
}

func (r *Runner) status(run *state.Run, busy bool) Status {
	end := run.End
	switch {
	case end != nil:
	case busy && run.Operation == state.Destroy:
		end = &state.End{Phase: state.PhaseDestroying}
	case busy:
		end = &state.End{Phase: state.PhaseRunning}
	default:
		end = new(conclude(run.Begin, ErrInterrupted))
	}
	s := Status{Name: run.Name, Imported: run.Imported(), Product: run.Product, Target: run.Target, Operation: run.Operation,
		Phase: end.Phase, Seq: run.Seq, Steps: make([]provision.Step, len(run.Steps))}
	s.ExpiresAt, s.Expired = run.Expiry.At, run.Expiry.Passed(time.Now())
	if Active(run) {
		// An operation reads the mark again, and stops if it cannot.
		s.Exported, _ = r.Home.Exported(run)
	}
	resolved := resolvedSpec(run)
	if product, err := r.Products.For(spec.Product(run.Product)); err == nil {
		if s.Outputs = product.Outputs(run); s.Outputs.ClusterID != "" && Active(run) {
			s.Cluster = new(r.lastKnown(run, s.Outputs.ClusterID, product.Summary(run, resolved)).normalized(resolved))
		}
	}
	if end.Next != nil {
		s.Next = &state.Next{Reason: end.Next.Reason, Command: r.Suggest(end.Next.Command)}
	}
	for i, step := range run.Steps {
		n := run.Nodes[step.ID]
		s.Steps[i] = pendingStep(step)
		s.Steps[i].State, s.Steps[i].Detail = stepState(n, step, run.Operation, end.Phase), n.Note
		if slices.Contains(end.Failed, step.ID) {
			s.Steps[i].State = provision.StepFailed
		}
		if n.Stage == state.Kept && s.Phase == state.PhaseDestroyed {
			s.Next = &state.Next{Reason: "some resources were kept; you can delete them once nothing else uses them",
				Command: r.Suggest("shiftwiz destroy " + run.Name)}
		} else if n.Stage == state.Intended && s.Phase == state.PhaseDestroyed && s.Next == nil {
			s.Next = &state.Next{Reason: step.ID + ": " + n.Note, Command: r.Suggest("shiftwiz destroy " + run.Name)}
		}
	}
	r.addRequests(&s, run)
	s = provision.Escaped(s)
	s.Resolved = resolved
	return s
}

func pendingStep(step state.Step) provision.Step {
	return provision.Step{ID: step.ID, Group: step.Group, Action: provision.Action(step.Action), State: provision.StepPending}
}

func stepState(n state.Node, step state.Step, operation state.Operation, phase state.Phase) provision.StepState {
	switch {
	case n.Note != "":
		return provision.StepKept
	case step.Action == string(provision.Delete) && phase == state.PhaseReady:
		// A pruned resource has no node.
		return provision.StepDone
	case n.Stage != "" && n.Handle != nil && n.Owner == "":
		return provision.StepExisting
	case n.Stage == state.Deleting, n.Stage == state.Intended && operation == state.Apply:
		return provision.StepRunning
	case n.Stage == state.Created && operation == state.Apply:
		return provision.StepWaiting
	case n.Stage == state.Done && operation == state.Apply,
		n.Stage == state.Gone && (operation == state.Destroy || phase == state.PhaseReady):
		return provision.StepDone
	default:
		return provision.StepPending
	}
}
